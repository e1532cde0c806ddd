package commit

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"slices"
	"sync"
)

// maxConverted is the largest file that is checked for changed line endings.
const maxConverted = 32 << 20

// Diff returns the sorted files at or under name that differ between the commit and the working
// tree. A file differs if it was added or removed, or if its content or executable bit changed.
func (s *Snapshot) Diff(name string) []string {
	var differing []string
	seen := map[string]bool{}
	walk(s.working, name, func(file string, d fs.DirEntry) {
		if !d.IsDir() {
			seen[file] = true
			if !s.same(file, d.Info) {
				differing = append(differing, file)
			}
		}
	})
	s.nodes[name].eachFile(func(n *node) {
		if !seen[n.path] {
			differing = append(differing, n.path)
		}
	})
	slices.Sort(differing)
	return differing
}

// Same reports whether a file is the same in the working tree and in the commit. It also records
// the working file's content, because the commit may have that content under another path.
func (s *Snapshot) Same(name string) bool {
	return s.same(name, func() (fs.FileInfo, error) { return fs.Lstat(s.working, name) })
}

func (s *Snapshot) same(name string, lstat func() (fs.FileInfo, error)) bool {
	s.mu.Lock()
	same, known := s.matches[name]
	s.mu.Unlock()
	if known {
		return same
	}
	n := s.nodes[name]
	var ids []string
	info, err := lstat()
	if err == nil {
		ids = s.storedAs(name, info, n)
		same = n != nil && slices.Contains(ids, n.blob) && sameMode(n.mode, info.Mode())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.matches[name] = same
	if !same && err == nil && info.Mode().IsRegular() {
		for _, id := range ids {
			s.copies[id] = name
		}
	}
	return same
}

// SameContent reports whether a path has the same content in the working tree and in the
// commit, after following symbolic links.
func (s *Snapshot) SameContent(name string) bool {
	if s.IsRegular(name) && s.Same(name) {
		return true
	}
	n, _ := s.resolve("open", name, true)
	info, err := fs.Stat(s.working, name)
	if n == nil || err != nil || n.IsDir() {
		return s.Same(name)
	}
	return slices.Contains(s.storedAs(name, info, n), n.blob)
}

// IsRegular reports whether the commit has a regular file at a path, and no part of the path is a symbolic link.
func (s *Snapshot) IsRegular(name string) bool {
	return s.nodes[name] != nil && s.nodes[name].mode.IsRegular()
}

func sameMode(a, b fs.FileMode) bool {
	const ownerRuns = 0o100
	return a.Type() == b.Type() && (!a.IsRegular() || a&ownerRuns == b&ownerRuns)
}

// workingCopy finds a working file with the node's content.
func (s *Snapshot) workingCopy(n *node) (name string, ok bool) {
	if s.Same(n.path) {
		return n.path, true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	name, ok = s.copies[n.blob]
	return name, ok && n.mode.IsRegular()
}

// storedAs returns the IDs of the blobs that git could have checked out as this working file: the file as it is,
// the file with LF line endings, or its Git LFS pointer. It stops early if the first ID is the expected one.
func (s *Snapshot) storedAs(name string, info fs.FileInfo, expected *node) []string {
	if info.Mode().Type() == fs.ModeSymlink {
		target, err := fs.ReadLink(s.working, name)
		if err != nil {
			return nil
		}
		return []string{BlobID([]byte(target), len(s.id))}
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	id, ok := s.sum(name, blobHash(info.Size(), len(s.id)))
	if !ok {
		return nil
	}
	ids := []string{id}
	if expected != nil && expected.blob == id {
		return ids
	}
	if oid, ok := s.sum(name, sha256.New()); ok {
		pointer := fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", oid, info.Size())
		ids = append(ids, BlobID(pointer, len(s.id)))
	}
	if info.Size() <= maxConverted {
		// Git does not convert line endings in a file that contains a NUL byte.
		if data, err := fs.ReadFile(s.working, name); err == nil && bytes.Contains(data, []byte("\r\n")) && bytes.IndexByte(data, 0) < 0 {
			ids = append(ids, BlobID(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), len(s.id)))
		}
	}
	return ids
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func (s *Snapshot) sum(name string, h hash.Hash) (string, bool) {
	file, err := s.working.Open(name)
	if err != nil {
		return "", false
	}
	defer file.Close()
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	// Hiding the file's WriteTo keeps it from allocating a buffer of its own.
	_, err = io.CopyBuffer(h, struct{ io.Reader }{file}, buffer[:])
	return hex.EncodeToString(h.Sum(nil)), err == nil
}

// BlobID returns git's object ID for some content. The number of digits selects the hash: SHA-1 or SHA-256.
func BlobID(data []byte, digits int) string {
	h := blobHash(int64(len(data)), digits)
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil))
}

func blobHash(size int64, digits int) hash.Hash {
	h := sha1.New()
	if digits == 2*sha256.Size {
		h = sha256.New()
	}
	fmt.Fprintf(h, "blob %d\x00", size)
	return h
}

// walk visits name and all that is under it. It follows no link, and leaves
// out the checkout's own .git.
func walk(fsys fs.FS, name string, visit func(name string, d fs.DirEntry)) {
	var descend func(name string, d fs.DirEntry)
	descend = func(name string, d fs.DirEntry) {
		if name == ".git" {
			return
		}
		visit(name, d)
		if !d.IsDir() {
			return
		}
		// The files in an unreadable folder count as removed.
		entries, _ := fs.ReadDir(fsys, name)
		for _, entry := range entries {
			descend(join(name, entry.Name()), entry)
		}
	}
	if info, err := fs.Lstat(fsys, name); err == nil {
		descend(name, fs.FileInfoToDirEntry(info))
	}
}

func join(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}
