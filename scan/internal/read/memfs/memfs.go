// Package memfs is a file system of files and symbolic links in memory.
package memfs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"
)

// FS is safe for concurrent use once nothing more is added. It never follows a link.
type FS struct{ root node }

// node is a file, a link whose data is its target, or a folder.
type node struct {
	name     string
	mode     fs.FileMode
	data     []byte
	children map[string]*node
}

// New returns an empty file system.
func New() *FS { return &FS{node{name: ".", mode: fs.ModeDir, children: map[string]*node{}}} }

// Add adds a file or a link, and the folders above it.
func (f *FS) Add(name string, mode fs.FileMode, data []byte) error {
	const longestName = 4096
	if !fs.ValidPath(strings.ToValidUTF8(name, "_")) || name == "." || len(name) > longestName {
		return fmt.Errorf("%.200q is not a clean relative path", name)
	}
	parts, dir := strings.Split(name, "/"), &f.root
	for i, part := range parts {
		child, last := dir.children[part], i == len(parts)-1
		switch {
		case child != nil && (last || !child.IsDir()):
			return fmt.Errorf("%.200q clashes with another path", name)
		case last:
			child = &node{name: part, mode: mode & fs.ModeSymlink, data: data}
		case child == nil:
			child = &node{name: part, mode: fs.ModeDir, children: map[string]*node{}}
		}
		dir.children[part], dir = child, child
	}
	return nil
}

func (f *FS) find(op, name string) (*node, error) {
	n := &f.root
	if name == "." {
		return n, nil
	}
	for part := range strings.SplitSeq(name, "/") {
		if n = n.children[part]; n == nil {
			return nil, &fs.PathError{Op: op, Path: name, Err: fs.ErrNotExist}
		}
	}
	return n, nil
}

// Open implements fs.FS.
func (f *FS) Open(name string) (fs.File, error) {
	n, err := f.find("open", name)
	if err != nil {
		return nil, err
	}
	if n.mode == fs.ModeSymlink {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("is a symbolic link")}
	}
	return &file{Reader: bytes.NewReader(n.data), node: n, unlisted: slices.Sorted(maps.Keys(n.children))}, nil
}

// Lstat implements fs.ReadLinkFS.
func (f *FS) Lstat(name string) (fs.FileInfo, error) {
	n, err := f.find("lstat", name)
	if err != nil {
		return nil, err
	}
	return n, nil
}

// ReadLink implements fs.ReadLinkFS.
func (f *FS) ReadLink(name string) (string, error) {
	n, err := f.find("readlink", name)
	if err != nil || n.mode != fs.ModeSymlink {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	return string(n.data), nil
}

func (n *node) Name() string       { return n.name }
func (n *node) Size() int64        { return int64(len(n.data)) }
func (n *node) Mode() fs.FileMode  { return n.mode | 0o444 }
func (n *node) ModTime() time.Time { return time.Time{} }
func (n *node) IsDir() bool        { return n.mode.IsDir() }
func (n *node) Sys() any           { return nil }

type file struct {
	*bytes.Reader
	node     *node
	unlisted []string
}

func (f *file) Stat() (fs.FileInfo, error) { return f.node, nil }
func (f *file) Close() error               { return nil }

func (f *file) ReadDir(count int) ([]fs.DirEntry, error) {
	switch {
	case !f.node.IsDir():
		return nil, &fs.PathError{Op: "readdir", Path: f.node.name, Err: errors.New("not a folder")}
	case count > 0 && len(f.unlisted) == 0:
		return nil, io.EOF
	case count <= 0 || count > len(f.unlisted):
		count = len(f.unlisted)
	}
	entries := make([]fs.DirEntry, count)
	for i, name := range f.unlisted[:count] {
		entries[i] = fs.FileInfoToDirEntry(f.node.children[name])
	}
	f.unlisted = f.unlisted[count:]
	return entries, nil
}
