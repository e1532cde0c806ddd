//go:build !unix

package tree

import (
	"io"
	"os"
	"path"
)

// hold returns nil: on this system, every file is opened by its path from the root.
func (Dir) hold(string, bool) (*os.File, error) { return nil, nil }

// Open opens a file. Its name is given as for Enter.
func (d Dir) Open(name string) (io.ReadCloser, error) { return d.fsys.Open(path.Join(d.Path, name)) }
