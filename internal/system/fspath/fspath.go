// Package fspath works with the clean, slash-separated paths that an fs.FS uses.
package fspath

import (
	"errors"
	"io/fs"
	"path"
	"strings"
)

// Under reports whether a clean path is the folder dir or lies under it.
func Under(dir, name string) bool {
	if dir == "." {
		return name != ".." && !strings.HasPrefix(name, "../")
	}
	rest, ok := strings.CutPrefix(name, dir)
	return ok && (rest == "" || rest[0] == '/')
}

// Relative returns the path from a folder to a name: from "a/b" to "a/c", it is "../c".
func Relative(dir, name string) string {
	up := ""
	for ; dir != path.Dir(dir) && !Under(dir, name); dir = path.Dir(dir) {
		up += "../"
	}
	if dir != "." {
		name = strings.TrimPrefix(name[len(dir):], "/")
	}
	return path.Join(up, name, ".")
}

// Cause returns an error without the operation and path, which differ from one file system to another.
func Cause(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}
