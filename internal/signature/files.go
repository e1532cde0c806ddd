package signature

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
)

// gitFolder is never signed or entered, because it differs in every checkout.
const gitFolder = ".git"

// walk visits every file and link except the signature, in the order that the format
// requires. If it cannot list a folder, it visits that folder with the error.
func walk(folder fs.FS, visit func(name string, mode fs.FileMode, err error) error) error {
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return visit(name, fs.ModeDir, err)
		case name == gitFolder && entry.IsDir():
			return fs.SkipDir
		case name == FileName || name == gitFolder || entry.IsDir():
			return nil
		}
		return visit(name, entry.Type(), nil)
	})
}

// ignoreList holds paths, relative to the top of the folder. A path that names a folder covers everything in it.
type ignoreList map[string]bool

func newIgnoreList(paths []string) ignoreList {
	list := ignoreList{}
	for _, p := range paths {
		list[path.Clean(p)] = true
	}
	return list
}

func (l ignoreList) has(name string) bool {
	for !l[name] && name != "." {
		name = path.Dir(name)
	}
	return l[name]
}

var copyBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

func hashFile(folder fs.FS, name string, mode fs.FileMode, followLinks bool) (string, error) {
	if followLinks && mode == fs.ModeSymlink {
		info, err := fs.Stat(folder, name)
		if err != nil {
			return "", err
		}
		mode = info.Mode().Type()
	}
	if !mode.IsRegular() { // opening a pipe would wait for ever
		return "", errors.New("it is a symlink, a pipe or a device")
	}
	file, err := folder.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	buffer := copyBuffers.Get().(*[32 << 10]byte)
	defer copyBuffers.Put(buffer)
	// Only the file's Read is passed on, because its WriteTo would allocate another buffer.
	_, err = io.CopyBuffer(hash, struct{ io.Reader }{file}, buffer[:])
	return hex.EncodeToString(hash.Sum(nil)), err
}

// compare fills in the result's lists of changed, added, missing and ignored files. A file
// that cannot be read counts as changed.
func (r *Result) compare(folder fs.FS, signed *manifest) {
	unseen, ignored := map[string]string{}, newIgnoreList(signed.Serialization.IgnorePaths)
	for _, file := range signed.Resources {
		unseen[file.Name] = file.Digest
	}
	_ = walk(folder, func(name string, mode fs.FileMode, _ error) error { // this visitor never fails
		want, isSigned := unseen[name]
		switch delete(unseen, name); {
		case isSigned:
			if got, err := hashFile(folder, name, mode, signed.Serialization.AllowSymlinks); err != nil || !strings.EqualFold(got, want) {
				r.Changed = append(r.Changed, name)
			}
		case ignored.has(name):
			r.Ignored = append(r.Ignored, name)
		default:
			r.Added = append(r.Added, name)
		}
		return nil
	})
	r.Missing = slices.Sorted(maps.Keys(unseen))
}
