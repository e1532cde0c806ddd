package safefile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

// largestUpdated is far more than a baseline or a lock file holds.
const largestUpdated = 256 << 20

// Update replaces a file with what change makes of its content, which is nil if the file does not exist.
//
// Other calls to Update for the same file wait their turn, in any process, so none loses another's change.
// A reader sees the old file or the new one, and the file keeps its mode. If change fails, Update returns its
// error and leaves the file alone. Ctrl-C leaves no temporary file. A symlink is an error, as is one on the way
// from the working directory.
func Update(path string, change func(old []byte) ([]byte, error)) error {
	failed := func(err error) error { return fmt.Errorf("cannot update %s: %w", path, err) }
	clean := filepath.Clean(path)
	if err := refuseLinks(filepath.Dir(clean)); err != nil {
		return failed(err)
	}
	if err := makeFolders(filepath.Dir(clean)); err != nil {
		return failed(err)
	}
	held, err := lock(clean)
	if err != nil {
		return failed(err)
	}
	defer held.Close()
	old, mode, err := readRegular(clean)
	if err != nil {
		return failed(err)
	}
	content, err := change(old)
	if err != nil || bytes.Equal(content, old) {
		return err
	}
	if err := swap(clean, content, mode); err != nil {
		return failed(err)
	}
	return nil
}

// readRegular returns nil, and the mode for a new file, if there is no file.
func readRegular(path string) ([]byte, fs.FileMode, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, 0o644, nil
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular():
		return nil, 0, errors.New("it is a folder, a symlink or a device")
	case info.Size() > largestUpdated:
		return nil, 0, fmt.Errorf("it is larger than %d MiB", largestUpdated>>20)
	}
	content, err := os.ReadFile(path)
	return content, info.Mode().Perm(), err
}

// swap writes a temporary file and renames it. Meanwhile it catches the signals that would end the process.
func swap(path string, content []byte, mode fs.FileMode) error {
	caught := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
	defer signal.Stop(caught)
	draft, err := os.CreateTemp(filepath.Dir(path), ".skillscan-*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := cmp.Or(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	select {
	case s := <-caught:
		return fmt.Errorf("stopped by a signal (%v), and the file is as it was", s)
	default:
		inheritOwner(draft.Name())
		return os.Rename(draft.Name(), path)
	}
}
