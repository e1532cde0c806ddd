//go:build unix

package tree

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

// skillOnDisk enters the folder "skill" of a new root. Beside that root is a folder that must not be read.
func skillOnDisk(t *testing.T) (Dir, []fs.DirEntry) {
	t.Helper()
	top := t.TempDir()
	in := func(name string) string { return filepath.Join(top, name) }
	for _, err := range []error{
		os.MkdirAll(in("root/skill/sub"), 0o755), os.Mkdir(in("outside"), 0o755),
		os.WriteFile(in("outside/secret"), []byte("secret"), 0o600), os.WriteFile(in("root/skill/notes"), []byte("notes"), 0o600),
		os.Symlink(in("outside/secret"), in("root/skill/file-link")), os.Symlink("../../outside", in("root/skill/folder-link")),
		unix.Mkfifo(in("root/skill/pipe"), 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	root, err := os.OpenRoot(in("root"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { root.Close() })
	dir, entries, err := Top(Disk{root}).Enter("skill", "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(dir.Close)
	return dir, entries
}

// A listing may be out of date, so an entry that was a file or a folder may now be anything.
func TestHeldFolderOpensNothingOutside(t *testing.T) {
	dir, _ := skillOnDisk(t)
	for _, name := range []string{"file-link", "folder-link/secret", "../../outside/secret"} {
		if _, err := dir.Open(name); err == nil {
			t.Errorf("opened %s", name)
		}
	}
	for _, name := range []string{"folder-link", "..", "../../outside", "pipe", "notes"} {
		if _, _, err := dir.Enter(name, ""); err == nil {
			t.Errorf("entered %s", name)
		}
	}
}

func TestHeldFolderReadsWithoutWaiting(t *testing.T) {
	dir, _ := skillOnDisk(t)
	for name, want := range map[string]string{"notes": "notes", "pipe": ""} {
		file, err := dir.Open(name)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(file); string(got) != want || err != nil {
			t.Errorf("%s holds %q, %v; want %q", name, got, err, want)
		}
		file.Close()
	}
}

func TestListingKeepsNamesAndTypes(t *testing.T) {
	_, entries := skillOnDisk(t)
	var got []string
	for _, e := range Pack(entries).unpack() {
		got = append(got, fs.FormatDirEntry(e))
	}
	if want := []string{"L file-link", "L folder-link", "- notes", "p pipe", "d sub/"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
