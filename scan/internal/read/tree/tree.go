// Package tree walks a file system and follows its symbolic links, but never to a place outside its root.
package tree

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/org/skillscan-action/internal/system/fspath"
)

// Disk is a folder on disk that no path or link can leave. Unlike os.Root's own
// file system, it never waits for a pipe, and it opens names that are not UTF-8.
type Disk struct{ *os.Root }

// Open implements fs.FS.
func (d Disk) Open(name string) (fs.File, error) {
	file, err := d.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// ReadLink implements fs.ReadLinkFS.
func (d Disk) ReadLink(name string) (string, error) {
	target, err := d.Readlink(name)
	return filepath.ToSlash(target), err
}

// Name returns what the root is called, if it is on disk or has a FolderName method.
func Name(fsys fs.FS) string {
	if named, ok := fsys.(interface{ FolderName() string }); ok {
		return named.FolderName()
	}
	if disk, ok := fsys.(Disk); ok {
		if whole, err := filepath.Abs(disk.Name()); err == nil {
			return filepath.Base(whole)
		}
	}
	return ""
}

// The ways in which Resolve fails, besides the file system's own.
var (
	ErrOutside = errors.New("it leads outside the scanned folder")
	ErrLoop    = errors.New("its links form a loop")
)

// Resolve follows the links in a relative path, starting from a folder whose own path has none.
// With an error other than ErrOutside, the path is where it would have led.
func Resolve(fsys fs.FS, dir, name string) (string, fs.FileInfo, error) {
	const mostLinks = 40
	var info fs.FileInfo
	for links, rest := 0, name; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		next := path.Join(dir, part)
		if next == ".." {
			return "", nil, ErrOutside
		}
		var err error
		if info = nil; part != "" && part != "." && part != ".." {
			if info, err = fs.Lstat(fsys, next); err != nil {
				if next = path.Join(next, rest); !fspath.Under(".", next) {
					return "", nil, ErrOutside
				}
				return next, nil, err
			}
		}
		if info == nil || info.Mode()&fs.ModeSymlink == 0 {
			dir = next
			continue
		}
		target, err := fs.ReadLink(fsys, next)
		switch links++; {
		case err != nil:
			return next, nil, err
		case links > mostLinks:
			return next, nil, ErrLoop
		case path.IsAbs(target) || strings.HasPrefix(target, "~") || len(target) > 1 && target[1] == ':':
			return "", nil, ErrOutside
		}
		rest, info = strings.TrimSuffix(target+"/"+rest, "/"), nil
	}
	if info != nil {
		return dir, info, nil
	}
	info, err := fs.Lstat(fsys, dir)
	return dir, info, err
}
