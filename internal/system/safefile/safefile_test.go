package safefile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/org/skillscan-action/internal/system/safefile"
)

func put(path, text string) error {
	return safefile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// holds checks that a folder holds one file, with this text.
func holds(t *testing.T, path, want string) {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	if string(text) != want || len(entries) != 1 {
		t.Errorf("%s holds %q among %d files, want %q alone", path, text, len(entries), want)
	}
}

func TestReplacesWholeOrNotAtAll(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "report")
	must(t, put(path, "a long first version"))
	must(t, put(path, "second"))
	failure := errors.New("disk full")
	err := safefile.Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return failure
	})
	if !errors.Is(err, failure) {
		t.Errorf("got the error %v", err)
	}
	holds(t, path, "second")
	info, err := os.Stat(path)
	must(t, err)
	if runtime.GOOS != "windows" && info.Mode() != 0o644 {
		t.Errorf("the mode is %v", info.Mode())
	}
	if err := put(filepath.Dir(path), "x"); err == nil || !strings.Contains(err.Error(), "it is a folder") {
		t.Errorf("writing to a folder: %v", err)
	}
}

func TestNeverWritesThroughAPlantedLink(t *testing.T) {
	outside, workspace := t.TempDir(), t.TempDir()
	victim := filepath.Join(outside, "report")
	must(t, put(victim, "precious"))
	t.Chdir(workspace)
	must(t, os.Mkdir("real", 0o755))
	if err := os.Symlink(outside, "linked"); err != nil {
		t.Skip("cannot make symlinks here:", err)
	}
	must(t, os.Symlink(victim, "real/report"))

	must(t, put("real/report", "ours"))
	holds(t, "real/report", "ours")
	for _, path := range []string{"linked/report", "linked/deeper/report", filepath.Join(workspace, "linked", "report")} {
		if err := put(path, "ours"); err == nil || !strings.Contains(err.Error(), "linked is a symlink") {
			t.Errorf("%s: got the error %v", path, err)
		}
	}
	holds(t, victim, "precious")
}
