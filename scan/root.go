package scan

import (
	"io"
	"io/fs"
	"os"
	"syscall"
)

// OpenRoot returns a folder as a file system that no path or link can leave.
func OpenRoot(path string) (fs.FS, io.Closer, error) {
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, nil, err
	}
	return folder{root}, root, nil
}

// folder is os.Root's own file system, but for two things: it never waits for
// a pipe, and Sub holds its folder open, so that a file costs one system call
// to open however deep it lies. Close what Sub returns.
type folder struct{ root *os.Root }

func (f folder) Open(name string) (fs.File, error) {
	file, err := f.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (f folder) Stat(name string) (fs.FileInfo, error)  { return f.root.Stat(name) }
func (f folder) Lstat(name string) (fs.FileInfo, error) { return f.root.Lstat(name) }
func (f folder) ReadLink(name string) (string, error)   { return f.root.Readlink(name) }
