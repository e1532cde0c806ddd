// Package scan finds the agent skills in a file system and judges each. It
// does no network I/O, starts no process, and reads nothing outside the root.
package scan

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/org/skillscan-action/scan/internal/read/collect"
	"github.com/org/skillscan-action/scan/internal/read/tree"
	"github.com/org/skillscan-action/scan/report"
)

// Options adapt a scan. The zero value scans every skill with the defaults.
type Options struct {
	// Profile returns how to scan the skill in a folder of the root: nil leaves it out.
	Profile func(dir string) (*Profile, error)
	// Prefix is the root as reached from the working directory. It starts each skill's Source.
	Prefix string
	// Progress is called, never concurrently, as each skill is done.
	Progress func(done, total int)
}

// Discover returns, sorted, the folders at or under dir that hold a SKILL.md. One that
// links lead to is returned once, by its own path. So is a place for skills that cannot
// be read, such as an absent submodule in a skills folder: it scans as incomplete.
func Discover(fsys fs.FS, dir string) ([]string, error) { return collect.Open(fsys).Discover(dir) }

// Root scans every skill in a root, or the root as one skill if it has none.
func Root(ctx context.Context, fsys fs.FS, opts Options) ([]report.Skill, error) {
	repository := collect.Open(fsys)
	dirs, err := repository.Discover(".")
	if err != nil {
		return nil, err
	}
	if !repository.HasManifest(dirs) {
		dirs = []string{"."}
	}
	return scanAll(ctx, repository, tree.Name(fsys), dirs, opts)
}

// Skills scans the given folders of the root, each as one skill, whether or
// not it holds a SKILL.md. Results are assessed, in order, and keep every finding.
func Skills(ctx context.Context, fsys fs.FS, dirs []string, opts Options) ([]report.Skill, error) {
	return scanAll(ctx, collect.Open(fsys), tree.Name(fsys), dirs, opts)
}

// job is one skill to scan.
type job struct {
	dir, source, folder string
	siblings            []string
	// depth is how many of the other skills hold this one.
	depth   int
	profile *Profile
}

func scanAll(ctx context.Context, repository *collect.Repository, rootName string, dirs []string, opts Options) ([]report.Skill, error) {
	jobs, err := plan(rootName, dirs, opts)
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
	showOnce(skills)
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
			j.folder, j.siblings = cmp.Or(rootName, path.Base(j.source)), nil
		}
		jobs, scanned[dir] = append(jobs, j), true
	}
	for i := range jobs {
		for dir := jobs[i].dir; dir != path.Dir(dir); {
			if dir = path.Dir(dir); scanned[dir] {
				jobs[i].depth++
			}
		}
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
