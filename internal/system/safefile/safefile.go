// Package safefile writes files safely into a folder that may hold an attacker's symlinks.
package safefile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path with what write produces, or leaves it as it
// was. Missing folders are made. A symlink at path is replaced, not followed,
// and one on the way there from the working directory is an error. Devices
// such as /dev/stdout are written in place.
func Write(path string, write func(io.Writer) error) error {
	if err := replace(filepath.Clean(path), write); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func replace(path string, write func(io.Writer) error) error {
	folder := filepath.Dir(path)
	if folder == "/dev" || folder == "/dev/fd" {
		device, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		return cmp.Or(buffered(device, write), device.Close())
	}
	if err := refuseLinks(folder); err != nil {
		return err
	}
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		return errors.New("it is a folder")
	}
	if err := makeFolders(folder); err != nil {
		return err
	}
	draft, err := os.CreateTemp(folder, ".skillscan-*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	// CreateTemp makes a private file, but a later step of the job may run as another user.
	if err := cmp.Or(buffered(draft, write), draft.Chmod(0o644), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	inheritOwner(draft.Name())
	return os.Rename(draft.Name(), path)
}

// makeFolders is os.MkdirAll, except that each new folder gets the owner of its parent.
func makeFolders(folder string) error {
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) || folder == filepath.Dir(folder) {
		return err
	}
	if err := makeFolders(filepath.Dir(folder)); err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	inheritOwner(folder)
	return nil
}

func buffered(file *os.File, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(file, 64<<10)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

// refuseLinks checks the part of a folder's path that lies under the working
// directory. The rest, such as /tmp on macOS, is the user's own.
func refuseLinks(folder string) error {
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(here, folder)
	}
	if inner, err := filepath.Rel(here, folder); err == nil && filepath.IsLocal(inner) {
		for ; inner != "."; inner = filepath.Dir(inner) {
			if info, err := os.Lstat(inner); err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
				return fmt.Errorf("%s is a symlink, and could lead anywhere", inner)
			}
		}
	}
	return nil
}
