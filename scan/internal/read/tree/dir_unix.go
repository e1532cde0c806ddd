//go:build unix

package tree

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// The entries of a held folder are opened with openat, because os.Root would make twice as many
// system calls. No such call can leave the root: each opens a single name, and follows no link.

// hold opens a folder under this one. It returns nil if the root is not on disk.
// toList says that the caller will list the folder.
func (d Dir) hold(name string, toList bool) (*os.File, error) {
	if d.held != nil {
		fd, err := d.openEntry(name, unix.O_DIRECTORY)
		if err != nil {
			return nil, err
		}
		return os.NewFile(uintptr(fd), d.held.Name()+"/"+name), nil
	}
	disk, onDisk := d.fsys.(Disk)
	if !onDisk {
		return nil, nil
	}
	found, err := disk.OpenFile(name, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NONBLOCK, 0)
	if err != nil || !toList {
		return found, err
	}
	defer found.Close()
	// Listing a folder that os.Root has opened would stat each of its entries.
	return Dir{held: found}.hold(".", true)
}

// Open opens a file. Its name is given as for Enter.
func (d Dir) Open(name string) (io.ReadCloser, error) {
	if d.held == nil {
		return d.fsys.Open(path.Join(d.Path, name))
	}
	fd, err := d.openEntry(name, unix.O_NONBLOCK)
	if err != nil {
		return nil, err
	}
	return descriptor(fd), nil
}

func (d Dir) openEntry(name string, flags int) (int, error) {
	if name == ".." || path.Base(name) != name {
		return -1, fs.ErrInvalid
	}
	return uninterrupted(func() (int, error) {
		return unix.Openat(int(d.held.Fd()), name, flags|unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	})
}

// descriptor is an open file.
type descriptor int

func (fd descriptor) Read(buffer []byte) (int, error) {
	n, err := uninterrupted(func() (int, error) { return unix.Read(int(fd), buffer) })
	if n == 0 && len(buffer) > 0 {
		return 0, io.EOF
	}
	return max(n, 0), err
}

func (fd descriptor) Close() error { return unix.Close(int(fd)) }

// uninterrupted makes a system call again if a signal has cut it short.
func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}
