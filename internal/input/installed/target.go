package installed

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// Target is a folder that agents load from. It contains skills, is a plugin, or contains agent files such as CLAUDE.md.
type Target struct {
	Path string
	// Links are the symlinks through which agents reach it.
	Links []string
	kind  report.Kind
	// dirs are the folders in a project that may hold agent files.
	dirs []string
	// name is what an agent's own folder is usually called, such as .claude.
	name string
}

// Open returns the target as a file system. No path or symbolic link can lead outside it.
func (t Target) Open() (fs.FS, io.Closer, error) {
	fsys, closer, err := scan.OpenRoot(t.Path)
	if err != nil || t.kind != report.KindProject {
		return fsys, closer, err
	}
	top, err := realPath(t.Path)
	return folder{fsys, top, cmp.Or(t.name, filepath.Base(top))}, closer, err
}

// Scan scans the units of the target.
func (t Target) Scan(ctx context.Context, options scan.Options) ([]report.Skill, error) {
	fsys, closer, err := t.Open()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.Path, err)
	}
	defer closer.Close()
	options.Prefix = filepath.ToSlash(t.Path)
	if t.kind == report.KindPlugin {
		options.Plugin = "."
	}
	if t.kind != report.KindProject {
		return scan.Root(ctx, fsys, options)
	}
	options.OnlyProjects = true
	units, err := scan.Skills(ctx, fsys, t.dirs, options)
	return slices.DeleteFunc(units, func(unit report.Skill) bool { return len(unit.Components)+len(unit.Findings) == 0 }), err
}

// folder is a file system that also follows an absolute symbolic link, if its target is
// inside the folder. Links into a dotfiles repository are often absolute.
type folder struct {
	fs.FS
	top, name string
}

// FolderName tells package scan which agent's folder this is.
func (f folder) FolderName() string { return f.name }

func (f folder) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(f.FS, name) }

func (f folder) ReadLink(name string) (string, error) {
	target, err := fs.ReadLink(f.FS, name)
	if inside, relErr := filepath.Rel(f.top, target); err == nil && relErr == nil && filepath.IsLocal(inside) {
		target, err = filepath.Rel(path.Dir(name), inside)
	}
	return filepath.ToSlash(target), err
}
