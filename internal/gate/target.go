package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/org/skillscan-action/internal/gate/policy"
	"github.com/org/skillscan-action/internal/input/installed"
	"github.com/org/skillscan-action/internal/input/remote"
	"github.com/org/skillscan-action/internal/system/fspath"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

const maxStandardInput = 100 << 20

// target is one thing to scan, and then its result.
type target struct {
	name      string
	installed *installed.Target
	// policy knows where the target lies. Ask it about a unit's Dir.
	policy *policy.Policy

	units []report.Skill
	// dirs are the folders of all its units, the excluded ones too.
	dirs []string
	// root opens what was scanned, for a review or a comparison.
	root func() fs.FS
}

func isLocal(name string) bool { return name != StandardInput && !remote.IsURL(name) }

// newTarget checks a name, so that a typing mistake is found before any work is done.
func (j *judge) newTarget(name string) (*target, error) {
	t := &target{name: name, policy: j.policy}
	if !isLocal(name) {
		return t, nil
	}
	info, err := os.Stat(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, fspath.Cause(err))
	}
	if t.policy = j.policy.At(j.pathsOf(name)...); info.IsDir() && t.policy.HasRestrictions() {
		t.policy.Links = folderLinks(os.DirFS(name), name)
	}
	return t, nil
}

// pathsOf returns the paths by which the policy's globs know a local target. The first starts
// at the policy's folder, or is "." for a target outside that folder. The others are for policy.At.
func (s Settings) pathsOf(name string) []string {
	if s.Config == "" && len(s.Exclude) == 0 {
		return []string{"."}
	}
	full := absolute(name)
	paths := []string{".", filepath.ToSlash(full[len(filepath.VolumeName(full)):])}
	if inner, ok := Within(filepath.Dir(s.Config), name); ok && s.Config != "" {
		paths[0] = inner
	}
	home, _ := os.UserHomeDir() // without one, no path starts with ~
	if inner, ok := Within(home, name); ok {
		paths = append(paths, "/~/"+inner)
	}
	return paths
}

// InstalledPaths returns the paths by which the policy's globs know an installed skill or plugin, given
// its folder and the links to it. One path has no leading slash, so that **/notes matches wherever notes is installed.
func (s Settings) InstalledPaths(names ...string) (paths []string) {
	for _, name := range names {
		known := s.pathsOf(name)
		if paths = append(paths, known...); len(known) > 1 && known[0] == "." {
			paths = append(paths, strings.TrimPrefix(known[1], "/"))
		}
	}
	return paths
}

// scanner scans targets. They share one fetcher, and one reading of standard input.
type scanner struct {
	*judge
	fetcher func() *remote.Fetcher
	input   func() (fs.FS, error)
	// keepsFiles says that a download stays in memory after its scan.
	keepsFiles bool
}

func (j *judge) scanTargets(ctx context.Context, all []*target, from Targets) error {
	s := scanner{
		judge: j, keepsFiles: j.reviewing() || from.Against != "",
		fetcher: sync.OnceValue(func() *remote.Fetcher { return remote.New(from.Network) }),
		input:   sync.OnceValues(func() (fs.FS, error) { return loadInput(from.Input) }),
	}
	if len(all) == 1 {
		return s.scan(ctx, all[0], j.Progress)
	}
	var mu sync.Mutex
	finished := 0
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, t := range all {
		group.Go(func() error {
			err := s.scan(ctx, t, nil)
			mu.Lock()
			defer mu.Unlock()
			if finished++; j.Progress != nil {
				j.Progress(finished, len(all))
			}
			return err
		})
	}
	return group.Wait()
}

func (s scanner) scan(ctx context.Context, t *target, progress func(done, total int)) (err error) {
	options := scan.Options{Progress: progress, Inspect: s.inspector(t.policy, "."), Profile: func(dir string) (*scan.Profile, error) {
		t.dirs = append(t.dirs, dir)
		return t.policy.Profile(dir)
	}}
	var root fs.FS
	switch {
	case t.installed != nil:
		t.units, err = t.installed.Scan(ctx, options)
		t.root = sync.OnceValue(func() fs.FS {
			root, _, err := t.installed.Open()
			return openedOr(root, err)
		})
	case t.name == StandardInput:
		options.Prefix = "stdin"
		if root, err = s.input(); err == nil {
			t.units, err = scan.Root(ctx, root, options)
		}
	case remote.IsURL(t.name):
		t.units, root, err = s.fetcher().Scan(ctx, t.name, options)
	default:
		t.units, err = scan.Target(ctx, t.name, options)
		t.root = sync.OnceValue(func() fs.FS { return reopen(t.name) })
	}
	if root != nil && s.keepsFiles {
		t.root = func() fs.FS { return root }
	}
	for i := range t.units {
		enforce(t.policy, t.units[i].Identity.Dir, s.FailOn, &t.units[i])
	}
	return err
}

func loadInput(input io.Reader) (fs.FS, error) {
	data, err := io.ReadAll(io.LimitReader(input, maxStandardInput+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("standard input: %w", err)
	case len(data) == 0:
		return nil, errors.New("standard input is empty")
	case len(data) > maxStandardInput:
		return nil, fmt.Errorf("standard input is larger than %d MiB", maxStandardInput>>20)
	}
	return scan.Load("SKILL.md", data)
}

// reopen opens a local target again. A folder stays open until the process ends.
func reopen(name string) fs.FS {
	root, _, err := scan.OpenRoot(name)
	if err != nil {
		var data []byte
		if data, err = os.ReadFile(name); err == nil {
			root, err = scan.Load(filepath.Base(name), data)
		}
	}
	return openedOr(root, err)
}

func openedOr(root fs.FS, err error) fs.FS {
	if err != nil {
		return unopened{err}
	}
	return root
}

// unopened is a file system that could not be opened. Each use returns the reason.
type unopened struct{ err error }

func (u unopened) Open(string) (fs.File, error) { return nil, u.err }
