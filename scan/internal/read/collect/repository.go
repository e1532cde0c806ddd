// Package collect finds the units (skills, plugins and projects) in a file system, and reads everything that belongs to each.
package collect

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/org/skillscan-action/internal/system/fspath"
	"github.com/org/skillscan-action/internal/system/textfile"
	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/read/tree"
	"github.com/org/skillscan-action/scan/internal/text/prefilter"
)

// Repository is a scanned root, with what all of its skills need to know about it. It is safe for concurrent use.
type Repository struct {
	// Plugin, if set before the first use, is a folder that is a plugin even if nothing in the root says so.
	Plugin string
	// PluginPaths are the paths that a marketplace elsewhere adds to that plugin.
	PluginPaths []manifest.Path
	// Whole, if set, makes Read take every folder for a skill, and so read all that is in it.
	Whole bool
	// OnlyProjects, if set, makes every folder a project, whatever else is in it.
	OnlyProjects bool
	// Sieve, if set, searches each text as it is read, for all the analysers at once.
	Sieve *prefilter.Sieve

	fsys fs.FS
	// rootName is what the root is called.
	rootName func() string
	// top lists the root.
	top func() []fs.DirEntry
	// topHasScript says that a file in the root is named as a script.
	topHasScript func() bool
	// absent are the submodules that are not checked out.
	absent func() []string
	// folders and marketplaces remember the results of folder and localPlugins.
	folders, marketplaces sync.Map
	// taskFiles remembers each parsed Makefile and package.json, by path.
	taskFiles sync.Map
	// names remembers the results of namesIn.
	names sync.Map
	// listings are those that Discover made of skills' folders, each kept for its first reader.
	listings sync.Map
}

// Open returns the repository at the root of a file system.
func Open(fsys fs.FS) *Repository {
	r := &Repository{fsys: fsys}
	r.rootName = sync.OnceValue(func() string { return tree.Name(fsys) })
	r.top = sync.OnceValue(func() []fs.DirEntry {
		entries, _ := fs.ReadDir(fsys, ".") // without it, only paths from the root go unfollowed
		return entries
	})
	r.topHasScript = sync.OnceValue(func() bool {
		return slices.ContainsFunc(r.top(), func(e fs.DirEntry) bool { return filetype.Named(e.Name()).IsCode() })
	})
	r.absent = sync.OnceValue(func() []string { return r.absentSubmodules(".") })
	return r
}

// absentSubmodules returns, sorted, those in a folder's .gitmodules whose own folder is empty or missing.
func (r *Repository) absentSubmodules(dir string) (absent []string) {
	for line := range strings.Lines(r.smallText(path.Join(dir, ".gitmodules"))) {
		key, value, _ := strings.Cut(line, "=")
		name := path.Join(dir, strings.Trim(value, " \t\n\""))
		if !strings.EqualFold(strings.TrimSpace(key), "path") || name == dir || !fspath.Under(dir, name) {
			continue
		}
		if info, err := fs.Lstat(r.fsys, name); err == nil && !info.IsDir() {
			continue
		}
		if entries, _ := fs.ReadDir(r.fsys, name); len(entries) == 0 {
			absent = append(absent, name)
		}
	}
	slices.Sort(absent)
	return slices.Compact(absent)
}

// absentAbove returns the absent submodule that a path lies in, if any.
func (r *Repository) absentAbove(name string) string {
	for absent := r.absent(); len(absent) > 0 && name != "."; name = path.Dir(name) {
		if _, found := slices.BinarySearch(absent, name); found {
			return name
		}
	}
	return ""
}

// smallText returns the start of a regular file, or "" if there is none to read.
func (r *Repository) smallText(name string) string {
	const longest = 32 << 20
	name, info, err := tree.Resolve(r.fsys, path.Dir(name), path.Base(name))
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := r.fsys.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, longest))
	return textfile.Decode(data)
}

// openFolder opens and lists a folder. Close it after use.
func (r *Repository) openFolder(parent tree.Dir, name string) (tree.Dir, []fs.DirEntry, error) {
	kept, _ := r.listings.LoadAndDelete(path.Join(parent.Path, name))
	known, _ := kept.(tree.Listing)
	return parent.Enter(name, known)
}

// namesIn returns the names in a folder, in lower case.
func (r *Repository) namesIn(dir string) map[string]bool {
	if known, ok := r.names.Load(dir); ok {
		return known.(map[string]bool)
	}
	entries, _ := fs.ReadDir(r.fsys, dir) // discovery reports a folder that cannot be listed
	names := make(map[string]bool, len(entries))
	for _, entry := range entries {
		names[strings.ToLower(entry.Name())] = true
	}
	r.names.Store(dir, names)
	return names
}

func (r *Repository) exists(name string) bool {
	_, err := fs.Lstat(r.fsys, name)
	return err == nil
}

// isCheckout reports whether a folder's .git is a checkout's own: the root's,
// or that of a skill which was cloned. Any other is a folder like the rest.
func (r *Repository) isCheckout(dir string) bool {
	// On disk a root's .git is never the skill's. In an archive or an upload it may be any folder.
	if _, onDisk := r.fsys.(tree.Disk); dir == "." && (onDisk || !slices.ContainsFunc(r.top(), func(e fs.DirEntry) bool { return e.Name() == ".git" && e.IsDir() })) {
		return true
	}
	for _, part := range [...]string{"HEAD", "objects", "refs"} {
		if !r.exists(path.Join(dir, ".git", part)) {
			return false
		}
	}
	entries, _ := fs.ReadDir(r.fsys, dir)
	return dir == "." || holdsManifest(entries)
}

// inGit returns a path's remainder, if it lies in a checkout's own .git.
func (r *Repository) inGit(name string) (rest string, ok bool) {
	dir, rest, ok := strings.Cut("./"+name+"/", "/.git/")
	return strings.TrimSuffix(rest, "/"), ok && r.isCheckout(path.Clean(dir))
}

func holdsManifest(entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() && filetype.IsManifest(e.Name()) })
}
