package gate

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/org/skillscan-action/internal/input/installed"
	"github.com/org/skillscan-action/internal/input/remote"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/internal/review"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// StandardInput is the target that stands for a prompt or an archive on standard input.
const StandardInput = "-"

// Targets are what someone else has written: folders, files, archives, URLs and StandardInput.
type Targets struct {
	Names []string
	// Installed are further folders, which agents load from on this machine.
	Installed installed.Found
	// Against is an earlier version of the only target. With it, only what is new counts.
	Against string
	Input   io.Reader
	Network remote.Network
}

// Vet judges each target on its own. It trusts nothing in them: policy,
// baseline and lock file come only from the settings.
func Vet(ctx context.Context, targets Targets, settings Settings) (*Result, error) {
	j, err := settings.standalone()
	if err != nil {
		return nil, err
	}
	all, err := j.listTargets(targets)
	if err != nil {
		return nil, err
	}
	if err := j.scanTargets(ctx, all, targets); err != nil {
		return nil, err
	}
	var earlier *target
	if targets.Against != "" {
		all, earlier = all[:1], all[1]
	}
	var units []report.Skill
	owners := map[report.Identity]*target{}
	for _, t := range all {
		units = append(units, t.units...)
		for i := range t.units {
			owners[t.units[i].Identity] = t
		}
	}
	j.notices = append(j.notices, j.settle(ctx, units)...)
	j.explainTargets(targets, all, len(units))

	var changes *report.Changes
	var earlierEntries map[string][]report.RemoteEntry
	if earlier != nil {
		changes, earlierEntries = j.compareTargets(ctx, units, all[0], earlier)
	}
	var listed entries
	for i := range units {
		unit := &units[i]
		p := owners[unit.Identity].policy
		j.finish(p, unit.Identity.Dir, unit)
		own := entriesOf(unit, p.Paths(unit.Identity.Dir)[0])
		if changes != nil {
			own.compareWith(earlierEntries[unit.Identity.Source])
		}
		listed = append(listed, own...)
	}
	return j.conclude(ctx, units, listed, changes, review.Input{
		Root: func(unit *report.Skill) fs.FS { return owners[unit.Identity].root() },
		Profile: func(unit *report.Skill) (*scan.Profile, error) {
			return owners[unit.Identity].policy.Profile(unit.Identity.Dir)
		},
	}), nil
}

// listTargets returns the named targets, the installed ones, and last the earlier version.
func (j *judge) listTargets(targets Targets) (all []*target, err error) {
	names := targets.Names
	if targets.Against != "" {
		if len(names) != 1 || len(targets.Installed.Searched) > 0 {
			return nil, errors.New("--against compares two versions, so it needs exactly one target, and no --installed")
		}
		names = []string{names[0], targets.Against}
	}
	for _, name := range names {
		t, err := j.newTarget(name)
		if err != nil {
			return nil, err
		}
		all = append(all, t)
	}
	if targets.Against != "" { // a difference in the settings must not look like a change
		all[1].policy = all[0].policy
	}
	for i := range targets.Installed.Targets {
		t := &targets.Installed.Targets[i]
		all = append(all, &target{installed: t, policy: j.policy.At(j.InstalledPaths(slices.Concat([]string{t.Path}, t.Links)...)...)})
	}
	return all, nil
}

// explainTargets tells the user if what was scanned may not be what they meant.
func (j *judge) explainTargets(targets Targets, all []*target, scanned int) {
	if searched := targets.Installed.Searched; len(searched) > 0 {
		j.note("Looked for installed skills, plugins and agent files in %s.", view.Some(searched, len(searched)))
	}
	if len(targets.Names) == 0 && scanned == 0 {
		j.warn("No skills found.")
	} else if scanned == 0 {
		j.warn("No skills were scanned: every skill is excluded.")
	}
	var paths []string
	for _, t := range all {
		paths = append(paths, t.policy.AllPaths(t.dirs)...)
		for i := range t.units {
			for _, e := range entriesOf(&t.units[i], t.policy.Paths(t.units[i].Identity.Dir)[0]) {
				paths = append(paths, e.place)
			}
		}
	}
	if _, matches := j.policy.Unused(paths); len(matches) > 0 {
		j.warn("The policy has settings for %s, but no scanned skill is there, so they had no effect.", view.Some(matches, len(matches)))
	}
}
