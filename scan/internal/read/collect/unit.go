package collect

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/org/skillscan-action/internal/system/fspath"
	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/read/layout"
	"github.com/org/skillscan-action/scan/internal/read/tree"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

var (
	projectIndex = sync.OnceValue(func() layout.Index { return layout.NewIndex(layout.Project) })
	pluginIndex  = sync.OnceValue(func() layout.Index { return layout.NewIndex(layout.Project, layout.Plugin) })
)

func indexOf(kind report.Kind) layout.Index {
	if kind == report.KindPlugin {
		return pluginIndex()
	}
	return projectIndex()
}

// folder is what agents make of one folder.
type folder struct {
	// kind is empty if the folder is no unit.
	kind report.Kind
	// isPlugin is also true of a skill that has a plugin's manifest.
	isPlugin bool
	// files are those that agents load from a plugin or a project.
	files []agentFile
}

// agentFile is a file that an agent loads.
type agentFile struct {
	// dir is the folder that holds it, without links, and as is its path from the unit's folder.
	dir, as string
	role    source.Role
}

func (f agentFile) path() string { return path.Join(f.dir, path.Base(f.as)) }

// Kind returns the kind of unit that a folder is, or "" if it is none.
func (r *Repository) Kind(dir string) report.Kind { return r.folder(dir, nil).kind }

// folder classifies a folder once. The caller passes its entries if it has listed them.
func (r *Repository) folder(dir string, entries []fs.DirEntry) *folder {
	if known, ok := r.folders.Load(dir); ok {
		return known.(*folder)
	}
	if entries == nil {
		entries, _ = fs.ReadDir(r.fsys, dir) // discovery and reading report the error
	}
	f := r.classify(dir, entries)
	r.folders.Store(dir, f)
	return f
}

func (r *Repository) classify(dir string, entries []fs.DirEntry) *folder {
	var files []agentFile
	search := finder{Repository: r, index: pluginIndex(), seen: map[string]bool{}, found: &files}
	search.in(dir, r.prefix(dir), entries)
	for i := range files {
		files[i].as = fspath.Relative(r.prefix(dir), files[i].as)
	}
	// The folder .claude is no project for holding a CLAUDE.md: that file belongs to the folder above.
	files = slices.DeleteFunc(files, func(f agentFile) bool { return r.loadedAbove(dir, f.as) })

	hasSkills := tree.Has(entries, "skills") && r.prefix(dir) == "."
	f := &folder{files: files, isPlugin: dir == r.Plugin || slices.ContainsFunc(files, func(f agentFile) bool {
		// A plugin needs no manifest if it has the usual layout.
		return f.role == source.PluginManifest || f.as == "hooks/hooks.json" || hasSkills && f.role == source.Prompt && f.as[0] != '.'
	})}
	f.isPlugin = f.isPlugin || len(r.entriesFor(dir, entries)) > 0 && (len(r.declaredFor(dir)) > 0 ||
		slices.ContainsFunc(files, func(f agentFile) bool { return projectIndex().Role(f.as) == 0 }))
	f.isPlugin = f.isPlugin && !r.OnlyProjects
	switch {
	case holdsManifest(entries) && !r.OnlyProjects:
		f.kind, f.files = report.KindSkill, nil
	case f.isPlugin:
		f.kind = report.KindPlugin
	default:
		f.files = slices.DeleteFunc(files, func(f agentFile) bool {
			name := path.Join(r.prefix(dir), f.as)
			return projectIndex().Role(name) == 0 && !projectIndex().Enters(name)
		})
		if len(f.files) > 0 || r.OnlyProjects {
			f.kind = report.KindProject
		}
	}
	return f
}

// prefix is the root's own name if the root is an agent's folder, such as ~/.claude. Otherwise it is ".".
func (r *Repository) prefix(dir string) string {
	if dir == "." {
		if name := r.rootName(); strings.HasPrefix(name, ".") && projectIndex().Enters(name) {
			return name
		}
	}
	return "."
}

// loadedAbove reports whether a file under a folder belongs to a plugin or a project further up.
func (r *Repository) loadedAbove(dir, name string) bool {
	for dir != path.Dir(dir) {
		dir, name = path.Dir(dir), path.Join(path.Base(dir), name)
		if name := path.Join(r.prefix(dir), name); pluginIndex().Role(name) != 0 {
			kind := r.Kind(dir)
			return kind != "" && indexOf(kind).Role(name) != 0
		}
	}
	return false
}

// pluginAbove returns the nearest folder above this one that is a plugin, or "".
func (r *Repository) pluginAbove(dir string) string {
	for dir != path.Dir(dir) {
		if dir = path.Dir(dir); r.folder(dir, nil).isPlugin {
			return dir
		}
	}
	return ""
}

// inSkill reports whether a file lies in a skill's folder.
func (r *Repository) inSkill(name string) bool {
	for name != path.Dir(name) {
		if name = path.Dir(name); r.Kind(name) == report.KindSkill {
			return true
		}
	}
	return false
}

// finder searches a folder for the files in an index. It enters only the folders that may hold one.
type finder struct {
	*Repository
	index layout.Index
	// seen are the folders that links have led to, so that a cycle ends.
	seen  map[string]bool
	found *[]agentFile
}

func (s finder) in(dir, as string, entries []fs.DirEntry) {
	for _, entry := range entries {
		if as == "." && !s.index.Knows(entry.Name()) {
			continue
		}
		name, target, isDir := path.Join(as, entry.Name()), path.Join(dir, entry.Name()), entry.IsDir()
		role, enters := s.index.Role(name), s.index.Enters(name)
		if role == 0 && !enters {
			continue
		}
		var err error
		if entry.Type()&fs.ModeSymlink != 0 {
			var info fs.FileInfo
			target, info, err = tree.Resolve(s.fsys, dir, entry.Name())
			if isDir = err == nil && info.IsDir(); isDir {
				// One folder may be linked in two roles, as .claude/rules and as .claude/commands.
				key := target + "\x00" + path.Join(strings.SplitN(name+"//", "/", 3)[:2]...)
				enters, s.seen[key] = enters && !s.seen[key], true
			}
		}
		if _, inGit := s.inGit(target); inGit || s.absentAbove(target) != "" {
			err = tree.ErrOutside
		} else if isDir && enters {
			var below []fs.DirEntry
			if below, err = fs.ReadDir(s.fsys, target); !holdsManifest(below) || strings.HasPrefix(entry.Name(), ".") {
				s.in(target, name, below)
			}
		}
		// What cannot be opened is kept, so that reading reports it. A link that leads nowhere holds nothing.
		if err == nil && !isDir && role != 0 || err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, tree.ErrLoop) {
			*s.found = append(*s.found, agentFile{dir, name, role})
		}
	}
}

// localPlugins returns, by folder, the entries of a folder's marketplaces that point into the repository.
// The caller passes the folder's entries if it has listed them.
func (r *Repository) localPlugins(dir string, entries []fs.DirEntry) map[string][]manifest.Entry {
	if known, ok := r.marketplaces.Load(dir); ok {
		return known.(map[string][]manifest.Entry)
	}
	var files []agentFile
	wasListed := entries != nil
	if !wasListed {
		entries, _ = fs.ReadDir(r.fsys, dir)
	}
	finder{r, marketplaceIndex(), map[string]bool{}, &files}.in(dir, ".", entries)
	if wasListed && len(files) == 0 { // most folders, and not worth remembering
		return nil
	}
	var plugins map[string][]manifest.Entry
	if len(files) > 0 {
		plugins = map[string][]manifest.Entry{}
	}
	for _, file := range files {
		for _, entry := range manifest.Entries(r.smallText(file.path())) {
			if target, _, err := tree.Resolve(r.fsys, dir, entry.Folder); entry.Folder != "" && err == nil {
				plugins[target] = append(plugins[target], entry)
			}
		}
	}
	r.marketplaces.Store(dir, plugins)
	return plugins
}

var marketplaceIndex = sync.OnceValue(func() layout.Index {
	return layout.NewIndex(slices.DeleteFunc(slices.Clone(layout.Project), func(row layout.Row) bool { return row.Role != source.Marketplace }))
})

// entriesFor returns the entries that name a folder as a plugin, from the marketplaces in it and above it.
func (r *Repository) entriesFor(dir string, listing []fs.DirEntry) []manifest.Entry {
	entries := slices.Clone(r.localPlugins(dir, listing)[dir])
	for above := dir; above != path.Dir(above); {
		above = path.Dir(above)
		entries = append(entries, r.localPlugins(above, nil)[dir]...)
	}
	return entries
}

// declaredFor returns the paths that marketplaces add to the plugin in a folder.
func (r *Repository) declaredFor(dir string) (paths []manifest.Path) {
	if dir == r.Plugin {
		paths = slices.Clone(r.PluginPaths)
	}
	for _, entry := range r.entriesFor(dir, nil) {
		paths = append(paths, entry.Paths...)
	}
	return paths
}

// MayLoad reports whether a file is one that agents load, if some folder above it is a plugin or a project.
func MayLoad(name string) bool {
	for more := true; more; _, name, more = strings.Cut(name, "/") {
		if pluginIndex().Role(name) != 0 {
			return true
		}
	}
	return false
}
