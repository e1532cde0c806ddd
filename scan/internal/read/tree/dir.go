package tree

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// Deepest is how many folders deep a walk goes.
const Deepest = 256

// Dir is a folder. Where the system allows, it is held open, so that a file in it costs one call to open however deep it lies.
type Dir struct {
	// Path is the folder's path from the root.
	Path string
	fsys fs.FS
	held *os.File
}

// Top returns the root as a folder.
func Top(fsys fs.FS) Dir { return Dir{Path: ".", fsys: fsys} }

// Enter opens a folder and, unless its entries are known, lists it by name. Close it after use.
// From the top, name may be any path. From another folder, it must be the name of an entry.
func (d Dir) Enter(name string, known Listing) (sub Dir, entries []fs.DirEntry, err error) {
	sub = Dir{Path: path.Join(d.Path, name), fsys: d.fsys}
	if strings.Count(sub.Path, "/") >= Deepest {
		return Dir{}, nil, errors.New("it lies under too many folders")
	}
	if sub.held, err = d.hold(name, known == ""); err != nil {
		return Dir{}, nil, err
	}
	if known != "" {
		return sub, known.unpack(), nil
	}
	if entries, err = sub.list(); err != nil {
		sub.Close()
		return Dir{}, nil, err
	}
	return sub, entries, nil
}

func (d Dir) list() ([]fs.DirEntry, error) {
	if d.held == nil {
		return fs.ReadDir(d.fsys, d.Path)
	}
	entries, err := d.held.ReadDir(-1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// Close closes the folder.
func (d Dir) Close() {
	if d.held != nil {
		d.held.Close()
	}
}

// Has reports whether a listing has an entry of that name.
func Has(entries []fs.DirEntry, name string) bool {
	_, found := slices.BinarySearchFunc(entries, name, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
	return found
}
