// Package scan finds what agents load from a file system (skills, plugins and
// projects, together called units) and judges each.
// It does no network I/O, starts no process, and reads nothing outside the root.
package scan

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/org/skillscan-action/internal/system/fspath"
	"github.com/org/skillscan-action/scan/internal/judge/engine"
	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/read/collect"
	"github.com/org/skillscan-action/scan/internal/read/tree"
	"github.com/org/skillscan-action/scan/internal/text/prefilter"
	"github.com/org/skillscan-action/scan/report"
)

// Options adapt a scan. The zero value scans every unit with the defaults.
type Options struct {
	// Profile returns how to scan the unit in a folder of the root: nil leaves it out.
	Profile func(dir string) (*Profile, error)
	// Prefix is the root as reached from the working directory. It starts each skill's Source.
	Prefix string
	// Progress is called, never concurrently, as each skill is done.
	Progress func(done, total int)
	// Inspect is called with each result while the root is still open. Calls may be concurrent.
	Inspect func(root fs.FS, unit *report.Skill)
	// Plugin is a folder to scan as a plugin even if it has no manifest, because a marketplace elsewhere lists it.
	Plugin string
	// PluginPaths are the paths that the entry in that marketplace adds to the plugin.
	PluginPaths []report.EntryPath
	// Whole scans each folder as a skill, and so reads every file in it, even if it is a plugin or a project.
	Whole bool
	// OnlyProjects scans each folder as a project, and so reads only the agent files of a home folder, whatever else is in it.
	OnlyProjects bool
}

// Discover returns, sorted, the folders of the units at or under dir, and of the plugin that
// holds dir. One that links lead to is returned once, by its own path. So is a place for skills that cannot
// be read, such as an absent submodule in a skills folder: it scans as incomplete.
func Discover(fsys fs.FS, dir string) ([]string, error) { return collect.Open(fsys).Discover(dir) }

// Kinds returns a function that tells which kind of unit a folder is, or "" if it is none.
// The function remembers what it has read.
func Kinds(fsys fs.FS) func(dir string) report.Kind { return collect.Open(fsys).Kind }

// MayLoad reports whether agents load a file of this path, if a folder above it is a plugin or a project.
func MayLoad(name string) bool { return collect.MayLoad(name) }

// sieve searches a text once for the words of every analyser.
var sieve = sync.OnceValue(func() *prefilter.Sieve { return prefilter.NewSieve(append(engine.Words(), collect.Words())...) })

func open(fsys fs.FS, opts Options) *collect.Repository {
	repository := collect.Open(fsys)
	repository.Sieve = sieve()
	repository.Plugin, repository.Whole, repository.OnlyProjects = opts.Plugin, opts.Whole, opts.OnlyProjects
	for _, p := range opts.PluginPaths {
		repository.PluginPaths = append(repository.PluginPaths, manifest.Path(p))
	}
	return repository
}

// Root scans every unit in a root, or the root as one skill if it has none.
func Root(ctx context.Context, fsys fs.FS, opts Options) ([]report.Skill, error) {
	repository := open(fsys, opts)
	dirs, err := repository.Discover(".")
	if err != nil {
		return nil, err
	}
	if !repository.HasUnit(dirs) {
		dirs = []string{"."}
	}
	return scanAll(ctx, repository, fsys, dirs, opts)
}

// Skills scans the given folders of the root, each as one unit. A folder that is no
// unit is scanned as a skill. Results are assessed, in order, and keep every finding.
func Skills(ctx context.Context, fsys fs.FS, dirs []string, opts Options) ([]report.Skill, error) {
	return scanAll(ctx, open(fsys, opts), fsys, dirs, opts)
}

// job is one skill to scan.
type job struct {
	dir, source, folder string
	siblings            []string
	// around are the other scanned folders that hold this one.
	around []string
	// below are some of the folders that this one holds: one for each parent folder.
	below   []string
	profile *Profile
	// inMemory says that the skill is the root, and the root is not a folder on disk.
	inMemory bool
}

func scanAll(ctx context.Context, repository *collect.Repository, root fs.FS, dirs []string, opts Options) ([]report.Skill, error) {
	jobs, err := plan(tree.Name(root), dirs, opts)
	if err != nil {
		return nil, err
	}
	skills := make([]report.Skill, len(jobs))
	var next atomic.Int64
	var progress sync.Mutex
	done := 0
	work := func() (err error) {
		for i := int(next.Add(1)) - 1; i < len(jobs); i = int(next.Add(1)) - 1 {
			if skills[i], err = jobs[i].scan(ctx, repository); err != nil {
				next.Store(int64(len(jobs)))
				return err
			}
			if opts.Inspect != nil {
				opts.Inspect(root, &skills[i])
			}
			if opts.Progress != nil {
				progress.Lock()
				done++
				opts.Progress(done, len(jobs))
				progress.Unlock()
			}
		}
		return nil
	}
	var others errgroup.Group
	for range min(runtime.GOMAXPROCS(0), len(jobs)) - 1 {
		others.Go(work)
	}
	if err := cmp.Or(work(), others.Wait()); err != nil {
		return nil, err
	}
	return skills, nil
}

func plan(rootName string, dirs []string, opts Options) ([]job, error) {
	profileOf := opts.Profile
	if profileOf == nil {
		profileOf = func(string) (*Profile, error) { return defaultProfile() }
	}
	siblings, scanned := siblingsOf(dirs), map[string]bool{}
	var jobs []job
	for _, dir := range dirs {
		profile, err := profileOf(dir)
		if err != nil {
			return nil, err
		}
		if profile == nil {
			continue
		}
		j := job{dir: dir, source: path.Join(opts.Prefix, dir), folder: path.Base(dir), siblings: siblings[path.Dir(dir)], profile: profile}
		if dir == "." {
			j.folder, j.siblings, j.inMemory = cmp.Or(rootName, path.Base(j.source)), nil, rootName == ""
		}
		jobs, scanned[dir] = append(jobs, j), true
	}
	for i := range jobs {
		for dir := jobs[i].dir; dir != path.Dir(dir); {
			if dir = path.Dir(dir); scanned[dir] {
				jobs[i].around = append(jobs[i].around, dir)
			}
		}
	}
	below := map[string][]string{}
	for _, parent := range slices.Sorted(maps.Keys(siblings)) {
		child := path.Join(parent, siblings[parent][0])
		for dir := child; dir != path.Dir(dir); {
			if dir = path.Dir(dir); scanned[dir] {
				below[dir] = append(below[dir], fspath.Relative(dir, child))
			}
		}
	}
	for i := range jobs {
		jobs[i].below = below[jobs[i].dir]
	}
	return jobs, nil
}

// siblingsOf lists, by parent folder, the names of the skills in it.
func siblingsOf(dirs []string) map[string][]string {
	siblings := map[string][]string{}
	for _, dir := range slices.Sorted(slices.Values(dirs)) {
		if dir != "." {
			siblings[path.Dir(dir)] = append(siblings[path.Dir(dir)], path.Base(dir))
		}
	}
	return siblings
}
