package commit

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"
)

// maxLinks is how many symbolic links one path may pass through.
const maxLinks = 40

var errEscapes = errors.New("path escapes from the repository")

// node is a file, link or folder of the commit. It implements fs.FileInfo and fs.DirEntry.
type node struct {
	path     string
	mode     fs.FileMode
	size     int64
	blob     string
	children []*node
}

func (n *node) Name() string               { return path.Base(n.path) }
func (n *node) Size() int64                { return n.size }
func (n *node) Mode() fs.FileMode          { return n.mode }
func (n *node) Type() fs.FileMode          { return n.mode.Type() }
func (n *node) IsDir() bool                { return n.mode.IsDir() }
func (n *node) ModTime() time.Time         { return time.Time{} }
func (n *node) Sys() any                   { return nil }
func (n *node) Info() (fs.FileInfo, error) { return n, nil }

// eachFile visits the files and links at or under n, which may be nil.
func (n *node) eachFile(visit func(*node)) {
	if n == nil {
		return
	}
	if !n.IsDir() {
		visit(n)
	}
	for _, child := range n.children {
		child.eachFile(visit)
	}
}

// Open implements fs.FS.
func (s *Snapshot) Open(name string) (fs.File, error) {
	n, err := s.resolve("open", name, true)
	if err != nil {
		return nil, err
	}
	if n.IsDir() {
		return &folder{n, n.children}, nil
	}
	if copyName, ok := s.workingCopy(n); ok {
		opened, err := s.working.Open(copyName)
		if err != nil {
			return nil, err
		}
		return file{n, opened}, nil
	}
	data, err := s.content(n)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return file{n, io.NopCloser(bytes.NewReader(data))}, nil
}

// Stat implements fs.StatFS, so that asking about a file does not fetch it.
func (s *Snapshot) Stat(name string) (fs.FileInfo, error) { return s.stat("stat", name, true) }

// Lstat implements fs.ReadLinkFS.
func (s *Snapshot) Lstat(name string) (fs.FileInfo, error) { return s.stat("lstat", name, false) }

// Leads reports whether a path of the commit resolves to dir, after following symbolic links.
func (s *Snapshot) Leads(name, dir string) bool {
	n, _ := s.resolve("stat", name, true)
	return n != nil && n.path == dir
}

func (s *Snapshot) stat(op, name string, follow bool) (fs.FileInfo, error) {
	n, err := s.resolve(op, name, follow)
	if err != nil {
		return nil, err
	}
	return n, nil
}

// ReadLink implements fs.ReadLinkFS.
func (s *Snapshot) ReadLink(name string) (string, error) {
	n, err := s.resolve("readlink", name, false)
	if err != nil {
		return "", err
	}
	if n.Type() != fs.ModeSymlink {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	return s.target(n)
}

func (s *Snapshot) target(link *node) (string, error) {
	if s.Same(link.path) {
		return fs.ReadLink(s.working, link.path)
	}
	data, err := s.content(link)
	return string(data), err
}

// resolve finds the node at a path, following symbolic links in its folders. If follow is
// true, it also follows a link at the end of the path.
func (s *Snapshot) resolve(op, name string, follow bool) (*node, error) {
	if n := s.nodes[name]; n != nil && (!follow || n.Type() != fs.ModeSymlink) {
		return n, nil
	}
	fail := func(err error) (*node, error) { return nil, &fs.PathError{Op: op, Path: name, Err: err} }
	if !fs.ValidPath(name) {
		return fail(fs.ErrInvalid)
	}
	at, rest, links := s.nodes["."], strings.Split(name, "/"), 0
	for len(rest) > 0 {
		step := path.Join(at.path, rest[0])
		next := s.nodes[step]
		rest = rest[1:]
		switch {
		case step == "..":
			return fail(errEscapes)
		case next == nil || !at.IsDir():
			return fail(fs.ErrNotExist)
		case next.Type() != fs.ModeSymlink || len(rest) == 0 && !follow:
			at = next
			continue
		}
		target, err := s.target(next)
		if err != nil {
			return fail(err)
		}
		if links++; links > maxLinks || path.IsAbs(target) {
			return fail(errEscapes)
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return at, nil
}

type file struct {
	info *node
	io.ReadCloser
}

func (f file) Stat() (fs.FileInfo, error) { return f.info, nil }

type folder struct {
	info   *node
	unread []*node
}

func (f *folder) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *folder) Close() error               { return nil }

func (f *folder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.info.path, Err: errors.New("is a directory")}
}

func (f *folder) ReadDir(count int) ([]fs.DirEntry, error) {
	if count > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(f.unread) {
		count = len(f.unread)
	}
	entries := make([]fs.DirEntry, count)
	for i := range entries {
		entries[i] = f.unread[i]
	}
	f.unread = f.unread[count:]
	return entries, nil
}
