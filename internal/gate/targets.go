package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/org/skillscan-action/internal/input/installed"
	"github.com/org/skillscan-action/internal/input/remote"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/internal/review"
	"github.com/org/skillscan-action/internal/system/fspath"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// StandardInput is the target that stands for a prompt or an archive on standard input.
const StandardInput = "-"

const maxStandardInput = 100 << 20

// Targets are things of other people's: folders, files, archives, URLs and StandardInput.
type Targets struct {
	Names []string
	// Installed are further folders, which agents load from on this machine.
	Installed installed.Found
	Input     io.Reader
	Network   remote.Network
}

// scanned is one target's result.
type scanned struct {
	skills []report.Skill
	// place is the target's own folder, as the policy's globs see it.
	place string
	// root opens what was scanned, for a review.
	root func() fs.FS
}

// Vet judges each target on its own. It trusts nothing in them: policy and
// baseline come only from the settings.
func Vet(ctx context.Context, targets Targets, settings Settings) (*Result, error) {
	j, err := settings.standalone()
	if err != nil {
		return nil, err
	}
	results, err := j.scanAll(ctx, targets)
	if err != nil {
		return nil, err
	}
	var skills []report.Skill
	var dirs []string
	roots := map[report.Identity]func() fs.FS{}
	for _, result := range results {
		for _, skill := range result.skills {
			dir := path.Join(result.place, skill.Identity.Dir)
			Enforce(j.policy, dir, j.FailOn, &skill)
			skills, dirs, roots[skill.Identity] = append(skills, skill), append(dirs, dir), result.root
		}
	}
	j.notices = j.settle(ctx, skills)
	var listed entries
	for i := range skills {
		j.limitFindings(&skills[i], dirs[i])
		listed = append(listed, entriesOf(&skills[i], dirs[i])...)
	}
	if searched := targets.Installed.Searched; len(searched) > 0 {
		j.note("Looked for installed skills, plugins and agent files in %s.", view.Some(searched, len(searched)))
	}
	if len(targets.Names) == 0 && len(skills) == 0 {
		j.warn("No skills found.")
	} else if len(skills) == 0 {
		j.warn("No skills were scanned: every skill is excluded.")
	}
	return j.conclude(ctx, skills, listed, nil, review.Input{Root: func(s *report.Skill) fs.FS { return roots[s.Identity]() }}), nil
}

func (j *judge) scanAll(ctx context.Context, targets Targets) ([]scanned, error) {
	// A mistyped name is found before any work is done.
	for _, name := range targets.Names {
		if name != StandardInput && !remote.IsURL(name) {
			if _, err := os.Stat(name); err != nil {
				return nil, fmt.Errorf("%s: %w", name, fspath.Cause(err))
			}
		}
	}
	fetcher := sync.OnceValue(func() *remote.Fetcher { return remote.New(targets.Network) })
	input := sync.OnceValues(func() (fs.FS, error) { return loadInput(targets.Input) })
	names := slices.Clone(targets.Names)
	for _, target := range targets.Installed.Targets {
		names = append(names, target.Path)
	}
	results := make([]scanned, len(names))
	var mu sync.Mutex
	finished := 0
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() (err error) {
			result := &results[i]
			options := scan.Options{Profile: func(dir string) (*scan.Profile, error) { return j.policy.Profile(path.Join(result.place, dir)) }}
			if len(results) == 1 {
				options.Progress = j.Progress
			}
			var root fs.FS
			if j.Config != "" && name != StandardInput && !remote.IsURL(name) {
				result.place, _ = Within(filepath.Dir(j.Config), name)
			}
			switch {
			case i >= len(targets.Names):
				target := targets.Installed.Targets[i-len(targets.Names)]
				result.skills, err = target.Scan(ctx, options)
				result.root = sync.OnceValue(func() fs.FS {
					root, _, err := target.Open()
					return openedOr(root, err)
				})
			case name == StandardInput:
				options.Prefix = "stdin"
				if root, err = input(); err == nil {
					result.skills, err = scan.Root(ctx, root, options)
				}
			case remote.IsURL(name):
				result.skills, root, err = fetcher().Scan(ctx, name, options)
			default:
				result.skills, err = scan.Target(ctx, name, options)
				result.root = sync.OnceValue(func() fs.FS { return reopen(name) })
			}
			if root != nil && j.reviewing() {
				result.root = func() fs.FS { return root }
			}
			mu.Lock()
			defer mu.Unlock()
			if finished++; len(results) > 1 && j.Progress != nil {
				j.Progress(finished, len(results))
			}
			return err
		})
	}
	return results, group.Wait()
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

// reopen gives a local target's files to the review. A folder stays open until the process ends.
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

// unopened fails a review with the reason why its files are not there.
type unopened struct{ err error }

func (u unopened) Open(string) (fs.File, error) { return nil, u.err }
