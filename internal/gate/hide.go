package gate

import (
	"io/fs"
	"path"
)

// Hide makes later checks treat some files and folders as if they did not exist.
// The paths start at the top of the repository. The policy and the baseline stay visible.
func (r *Repository) Hide(paths []string) {
	hidden := setOf(paths)
	for _, control := range r.own.controls {
		for name := control; name != "."; name = path.Dir(name) {
			delete(hidden, name)
		}
	}
	if len(hidden) > 0 {
		r.working = without{r.working, hidden}
	}
}

// without is a file system that lacks some files and folders of another.
type without struct {
	fs.FS
	hidden map[string]bool
}

// unlessHidden calls an operation of io/fs on a path that is neither hidden nor inside a hidden folder.
func unlessHidden[T any](w without, name string, operation func(fs.FS, string) (T, error)) (none T, err error) {
	for dir := name; dir != path.Dir(dir); dir = path.Dir(dir) {
		if w.hidden[dir] {
			return none, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		}
	}
	return operation(w.FS, name)
}

func (w without) Stat(name string) (fs.FileInfo, error)  { return unlessHidden(w, name, fs.Stat) }
func (w without) Lstat(name string) (fs.FileInfo, error) { return unlessHidden(w, name, fs.Lstat) }
func (w without) ReadLink(name string) (string, error)   { return unlessHidden(w, name, fs.ReadLink) }

func (w without) Open(name string) (fs.File, error) {
	file, err := unlessHidden(w, name, fs.FS.Open)
	if folder, ok := file.(fs.ReadDirFile); ok {
		return unlistedFolder{folder, name, w.hidden}, err
	}
	return file, err
}
