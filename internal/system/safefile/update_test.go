//go:build unix

package safefile

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func addByte(old []byte) ([]byte, error) { return append(bytes.Clone(old), 'x'), nil }

func onlyFileIn(t *testing.T, path string) []byte {
	t.Helper()
	entries, _ := os.ReadDir(filepath.Dir(path))
	content, err := os.ReadFile(path)
	if len(entries) != 1 || err != nil {
		t.Fatalf("the folder holds %v: %v", entries, err)
	}
	return content
}

func TestParallelUpdatesAreAllKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	var writers sync.WaitGroup
	for range 30 {
		writers.Go(func() {
			if err := Update(path, addByte); err != nil {
				t.Error(err)
			}
		})
	}
	if writers.Wait(); len(onlyFileIn(t, path)) != 30 {
		t.Errorf("the file holds %q, want 30 bytes", onlyFileIn(t, path))
	}
}

func TestUpdateKeepsTheModeAndSurvivesAFailedChange(t *testing.T) {
	path, refusal := filepath.Join(t.TempDir(), "file"), errors.New("damaged")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), Update(path, addByte)); err != nil {
		t.Fatal(err)
	}
	err := Update(path, func([]byte) ([]byte, error) { return []byte("other"), refusal })
	if info, _ := os.Stat(path); !errors.Is(err, refusal) || info.Mode() != 0o600 || string(onlyFileIn(t, path)) != "x" {
		t.Errorf("error %v, mode %v, content %q", err, info.Mode(), onlyFileIn(t, path))
	}
}

func TestUpdateRefusesWhatIsNotAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Mkdir("folder", 0o755), os.Symlink("folder", "link"), syscall.Mkfifo("pipe", 0o644)); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"folder", "link", "link/file", "pipe"} {
		if err := Update(path, addByte); err == nil || !strings.Contains(err.Error(), "symlink") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

// The test starts itself as a writer that never stops, and signals it while it has a temporary file.
func TestSignalLeavesNoTemporaryFile(t *testing.T) {
	const variable, size = "SAFEFILE_TEST_PATH", 4 << 20
	if path := os.Getenv(variable); path != "" {
		for b := byte(0); ; b++ {
			if err := Update(path, func([]byte) ([]byte, error) { return bytes.Repeat([]byte{b}, size), nil }); err != nil {
				return
			}
		}
	}
	path := filepath.Join(t.TempDir(), "file")
	writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	writer.Env = append(os.Environ(), variable+"="+path)
	if err := writer.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = writer.Wait() // it may end by the signal, or by the error that Update returns
		close(ended)
	}()
	for running := true; running; {
		select {
		case <-ended:
			running = false
		default:
			if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) == 2 {
				_ = writer.Process.Signal(syscall.SIGTERM)
			}
		}
	}
	if content := onlyFileIn(t, path); len(content) != size {
		t.Errorf("the file has %d bytes, want %d", len(content), size)
	}
}
