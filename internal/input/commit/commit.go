// Package commit presents a git commit as an fs.FS. If the working tree has a file with the
// same content, that file is read. Only the other files are fetched from git or GitHub.
package commit

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
)

// Store is where commits are kept: a repository on disk, or GitHub.
type Store interface {
	// Tree lists everything in a commit but its folders.
	Tree(ctx context.Context, commit string) ([]Entry, error)
	// Blobs returns, by ID, the content of some of a commit's blobs.
	Blobs(ctx context.Context, commit string, ids []string) (map[string][]byte, error)
}

// Entry is a file, a symbolic link or a submodule.
type Entry struct {
	Path string
	// Mode is git's file mode, in octal.
	Mode string
	ID   string
	Size int64
}

const (
	modeExecutable = "100755"
	modeSymlink    = "120000"
	modeSubmodule  = "160000"
)

// IsID reports whether a revision is the full ID of a commit. Unlike a branch or a tag, an
// ID always names the same content.
func IsID(revision string) bool {
	return (len(revision) == 40 || len(revision) == 64) && strings.Trim(revision, "0123456789abcdefABCDEF") == ""
}

// Snapshot is a commit as an fs.FS, safe for concurrent use.
type Snapshot struct {
	// ctx is stored because fs.FS methods take no context, but may have to fetch a file.
	ctx     context.Context
	store   Store
	id      string
	working fs.FS
	// alone is true if working is not a checkout of this repository.
	alone bool
	nodes map[string]*node

	mu sync.Mutex
	// matches says, for each working file seen so far, whether it equals the commit's.
	matches map[string]bool
	// copies maps a blob to a working file that holds it.
	copies  map[string]string
	fetched map[string][]byte
	err     error
}

// Open returns a snapshot of the commit with the given id. head is the commit that is checked out in working.
func Open(ctx context.Context, store Store, id, head string, working fs.FS) (*Snapshot, error) {
	return (&Snapshot{ctx: ctx, store: store, id: id, working: working}).list(head)
}

func (s *Snapshot) list(head string) (*Snapshot, error) {
	entries, err := s.store.Tree(s.ctx, s.id)
	if err != nil {
		return nil, err
	}
	s.nodes = make(map[string]*node, len(entries))
	s.nodes["."] = &node{path: ".", mode: fs.ModeDir | 0o755}
	s.matches, s.copies, s.fetched = map[string]bool{}, map[string]string{}, map[string][]byte{}
	submodules := map[string]string{}
	for _, entry := range entries {
		if !fs.ValidPath(strings.ToValidUTF8(entry.Path, "?")) {
			return nil, fmt.Errorf("the commit holds the path %q, which leaves it", entry.Path)
		}
		switch entry.Mode {
		case modeSubmodule:
			submodules[entry.Path] = entry.ID
		case modeSymlink:
			s.add(&node{path: entry.Path, mode: fs.ModeSymlink | 0o777, blob: entry.ID, size: entry.Size})
		case modeExecutable:
			s.add(&node{path: entry.Path, mode: 0o755, blob: entry.ID, size: entry.Size})
		default:
			s.add(&node{path: entry.Path, mode: 0o644, blob: entry.ID, size: entry.Size})
		}
	}
	if err := s.addSubmodules(submodules, head); err != nil {
		return nil, err
	}
	for _, n := range s.nodes {
		slices.SortFunc(n.children, func(a, b *node) int { return strings.Compare(a.path, b.path) })
	}
	return s, nil
}

// OpenAlone returns a snapshot of a commit from a repository that is not checked out, so its submodules are
// missing. If known has a file with the same path and content, the snapshot reads that file instead of fetching it.
func OpenAlone(ctx context.Context, store Store, id string, known fs.FS) (*Snapshot, error) {
	return (&Snapshot{ctx: ctx, store: store, id: id, working: known, alone: true}).list("")
}

// Size returns how many bytes the files at or under a path hold.
func (s *Snapshot) Size(name string) (size int64) {
	s.nodes[name].eachFile(func(n *node) { size += n.size })
	return size
}

func (s *Snapshot) add(n *node) {
	if s.nodes[n.path] != nil {
		return
	}
	s.nodes[n.path] = n
	dir := path.Dir(n.path)
	parent := s.nodes[dir]
	if parent == nil {
		parent = &node{path: dir, mode: fs.ModeDir | 0o755}
		s.add(parent)
	}
	parent.children = append(parent.children, n)
}

// addSubmodules adds the submodules to the snapshot. If head has a submodule at the same commit, its files come
// from the working tree. Any other submodule becomes a file that contains its commit ID, as in git's diffs.
// Every finding about that submodule then counts as new, even the one that says that it is not checked out.
func (s *Snapshot) addSubmodules(submodules map[string]string, head string) error {
	if len(submodules) == 0 || s.alone {
		return nil
	}
	entries, err := s.store.Tree(s.ctx, head)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if submodules[entry.Path] != entry.ID {
			continue
		}
		delete(submodules, entry.Path)
		walk(s.working, entry.Path, func(name string, d fs.DirEntry) {
			if info, err := d.Info(); err == nil {
				s.add(&node{path: name, mode: info.Mode(), size: info.Size()})
				s.matches[name] = true
			}
		})
	}
	for name, id := range submodules {
		content := []byte("Subproject commit " + id + "\n")
		n := &node{path: name, mode: 0o644, size: int64(len(content)), blob: BlobID(content, len(s.id))}
		s.fetched[n.blob] = content
		s.add(n)
	}
	return nil
}

// Err is the first failure to fetch a file. After one, nothing more is fetched.
func (s *Snapshot) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// Holds reports whether every file at or under dir can be read without fetching.
func (s *Snapshot) Holds(dir string) bool { return len(s.missing(dir)) == 0 }

// Prefetch fetches the missing files of these folders in one batch, which is faster than one at a time.
func (s *Snapshot) Prefetch(dirs []string) error {
	ids := map[string]bool{}
	for _, dir := range dirs {
		for _, id := range s.missing(dir) {
			ids[id] = true
		}
	}
	return s.fetch(slices.Sorted(maps.Keys(ids)))
}

func (s *Snapshot) missing(dir string) (ids []string) {
	s.nodes[dir].eachFile(func(n *node) {
		if _, held := s.workingCopy(n); !held {
			if _, held := s.cached(n.blob); !held {
				ids = append(ids, n.blob)
			}
		}
	})
	return ids
}

func (s *Snapshot) cached(id string) ([]byte, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	data, ok := s.fetched[id]
	return data, ok
}

func (s *Snapshot) content(n *node) ([]byte, error) {
	if data, ok := s.cached(n.blob); ok {
		return data, nil
	}
	err := s.fetch([]string{n.blob})
	data, _ := s.cached(n.blob)
	return data, err
}

func (s *Snapshot) fetch(ids []string) error {
	if err := s.Err(); err != nil || len(ids) == 0 {
		return err
	}
	blobs, err := s.store.Blobs(s.ctx, s.id, ids)
	for _, id := range ids {
		if err == nil && BlobID(blobs[id], len(id)) != id {
			err = fmt.Errorf("blob %s arrived damaged", id)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		maps.Copy(s.fetched, blobs)
	} else if s.err == nil {
		s.err = err
	}
	return err
}
