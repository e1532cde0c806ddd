package gate

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/org/skillscan-action/internal/gate/compare"
	"github.com/org/skillscan-action/internal/gate/policy"
	"github.com/org/skillscan-action/internal/input/commit"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// comparison is a repository beside its base, if it has one.
type comparison struct {
	Repository
	base *Base
	// snapshot is nil if unreadable says why.
	snapshot   *commit.Snapshot
	unreadable error
	// dirs are the folders of the base's skills, and files is what they were read from.
	dirs  []string
	files fs.FS
	// remote holds the entries of the base's marketplaces, by the Source that their unit has now.
	remote map[string][]report.RemoteEntry
	// changed lists the files that differ from the base.
	changed func() ([]string, error)
	// touched is set if the change is known to lie within a few skills.
	touched *touched
}

func (r *Repository) beside(ctx context.Context, base *Base) *comparison {
	c := &comparison{Repository: *r, base: base}
	if base != nil {
		c.changed = sync.OnceValues(func() ([]string, error) { return c.changedFiles(ctx) })
		if _, ok := base.Store.(differ); ok && base.OnlyChanged {
			// In a large repository this takes as long as listing the base, so do both at once. narrow gets the result.
			go func() { _, _ = c.changed() }()
		}
		c.snapshot, c.unreadable = commit.Open(ctx, base.Store, base.start(), base.Head, r.working)
	}
	if c.snapshot != nil && base.Governs {
		c.own = c.own.unchangedSince(c.snapshot, r.root)
	}
	return c
}

func (b *Base) start() string { return cmp.Or(b.Start, b.Commit) }

// chooseJudge reads the policy, the baseline and the lock file from the version that is trusted.
func (c *comparison) chooseJudge(ctx context.Context) (*judge, error) {
	if c.base == nil || !c.base.Governs {
		if err := c.controls.require(); err != nil {
			return nil, err
		}
		return c.controls.judge(c.working, c.settings)
	}
	trusted, err := c.snapshot, c.unreadable
	if c.base.start() != c.base.Commit {
		trusted, err = commit.Open(ctx, c.base.Store, c.base.Commit, c.base.Head, c.working)
	}
	if err != nil {
		return nil, fmt.Errorf("policy and baseline must come from the base commit %.7s, which cannot be read: %w", c.base.Commit, err)
	}
	if err := c.controls.require(trusted); err != nil {
		return nil, err
	}
	j, err := c.controls.judge(trusted, c.settings)
	if err != nil {
		return nil, fmt.Errorf("in the base commit %.7s: %w", c.base.Commit, err)
	}
	proposed := c.controls
	proposed.mayReadOutside = func(name string) bool { return slices.Contains(j.policy.Files, name) }
	if _, err := proposed.judge(c.working, c.settings); err != nil {
		j.warn("The proposed policy, baseline or lock file would break later runs: %v", err)
	}
	return j, nil
}

// apply gives each skill its Change, and its findings their status.
func (c *comparison) apply(ctx context.Context, j *judge, head *survey) *report.Changes {
	changes := &report.Changes{Base: c.base.start(), Fork: c.base.Fork, BaselineFromBase: c.base.Governs}
	if c.unreadable == nil {
		changes.Controls = c.controls.changes(j.policy, c.working, c.snapshot, c.base)
		changes.Removed, c.unreadable = c.compare(ctx, j, head, head.skills)
	}
	if c.unreadable != nil {
		changes.Unreadable = c.unreadable.Error()
	}
	changes.OnlyChanged = c.base.OnlyChanged && c.unreadable == nil
	return changes
}

// altered tells which skills differ from the base, and leaves them as they are.
// It returns nil if the base cannot be read.
func (c *comparison) altered(ctx context.Context, j *judge, head *survey) func(*report.Skill) bool {
	copies := slices.Clone(head.skills)
	for i := range copies {
		copies[i].Findings = slices.Clone(copies[i].Findings)
	}
	if c.unreadable == nil {
		_, c.unreadable = c.compare(ctx, j, head, copies)
	}
	if c.unreadable != nil {
		j.note("The commit before this push cannot be read, so skills are chosen for review as in a full scan: %v.", c.unreadable)
		return nil
	}
	altered := map[string]bool{}
	for i := range copies {
		altered[copies[i].Identity.Dir] = copies[i].Change.Altered()
	}
	return func(skill *report.Skill) bool { return altered[skill.Identity.Dir] }
}

// compare returns the skills that were removed. After an error, skills are untouched.
func (c *comparison) compare(ctx context.Context, j *judge, head *survey, skills []report.Skill) (removed []string, err error) {
	if c.touched != nil {
		c.dirs = c.touched.base
	} else if exists(c.snapshot, c.Path) {
		if c.dirs, err = scan.Discover(c.snapshot, c.Path); err != nil {
			return nil, cmp.Or(c.snapshot.Err(), err)
		}
	}
	// A policy that is broken gives nil.
	basePolicy, _ := c.controls.readPolicy(c.snapshot, c.settings.Exclude)
	inBase := c.gatedInBase(j.policy, basePolicy)
	vanished := slices.DeleteFunc(slices.Clone(c.dirs), func(dir string) bool { return head.found[dir] })
	newNeighbours := map[string]bool{}
	for dir := range head.found {
		if !inBase[dir] {
			newNeighbours[path.Dir(dir)] = true
		}
	}
	var doubtful, needed []string
	var added []*report.Skill
	for i, same := range c.sameFiles(skills) {
		if dir := skills[i].Identity.Dir; !inBase[dir] {
			added = append(added, &skills[i])
		} else if !same || len(skills[i].Findings) > 0 && newNeighbours[path.Dir(dir)] {
			doubtful, needed = append(doubtful, dir), append(needed, pathsOf(&skills[i])...)
		}
	}

	if err := c.snapshot.Prefetch(needed); err != nil {
		return nil, err
	}
	before, err := c.scanBase(ctx, j, doubtful, j.policy)
	moved, movesErr := c.moves(ctx, j, basePolicy, vanished, added)
	if err := cmp.Or(c.snapshot.Err(), err, movesErr); err != nil {
		return nil, err
	}
	c.files = before.files
	before.skills = append(before.skills, moved...)
	j.settle(ctx, before.skills)

	earlier, movedAway := map[string]*report.Skill{}, map[string]bool{}
	for i := range before.skills {
		earlier[before.skills[i].Identity.Source] = &before.skills[i]
	}
	c.remote = map[string][]report.RemoteEntry{}
	for i := range skills {
		skill := &skills[i]
		old := earlier[skill.Identity.Source]
		skill.Change = c.describe(skill, old, inBase[skill.Identity.Dir])
		if skill.Change.Kind != report.Added && len(skill.Remote) > 0 {
			c.remote[skill.Identity.Source] = cmp.Or(old, skill).Remote
		}
		movedAway[skill.Change.From] = true
		skill.Assess()
	}
	return slices.DeleteFunc(vanished, func(dir string) bool { return movedAway[dir] || j.policy.Excludes(dir) }), nil
}

// pathsOf returns a skill's folder, or the files of a plugin or a project, which holds only part of its folder.
func pathsOf(unit *report.Skill) (paths []string) {
	if unit.IsSkill() {
		return []string{unit.Identity.Dir}
	}
	for _, file := range unit.Components {
		paths = append(paths, path.Join(unit.Identity.Dir, file.File))
	}
	return paths
}

// gatedInBase returns the base's skills, except those that must now pass a check that they never had:
// the change stops excluding them, or links them into a place with stricter settings.
func (c *comparison) gatedInBase(p, basePolicy *policy.Policy) map[string]bool {
	gated := map[string]bool{}
	for _, dir := range c.dirs {
		if place, linked := p.Places[dir]; linked {
			gated[dir] = c.snapshot.Leads(place, dir)
		} else {
			gated[dir] = basePolicy == nil || !basePolicy.Excludes(dir) || p.Excludes(dir)
		}
		for _, place := range p.RestrictedLinks(dir) {
			gated[dir] = gated[dir] && c.snapshot.Leads(place, dir)
		}
	}
	return gated
}

// scanBase scans some of the base's skills. The scan is told of the rest too,
// because a skill's name is judged beside its neighbours'.
func (c *comparison) scanBase(ctx context.Context, j *judge, dirs []string, p *policy.Policy) (version, error) {
	return c.scan(ctx, c.snapshot, c.dirs, p, scan.Options{Profile: profilesOf(setOf(dirs), p), Inspect: j.inspector(p, ".")})
}

func (c *comparison) describe(skill, earlier *report.Skill, inBase bool) *report.SkillChange {
	switch {
	case earlier == nil && inBase:
		return compare.Skills(skill, skill)
	case earlier == nil:
		return compare.Added(skill)
	}
	change := compare.Skills(skill, earlier)
	if dir := skill.Identity.Dir; earlier.Identity.Dir != dir {
		change.Kind, change.From = report.Moved, earlier.Identity.Dir
	} else if change.Kind == report.Changed {
		change.Files = compare.Files(skill, earlier, func(file string) bool { return c.snapshot.SameContent(path.Join(dir, file)) })
	}
	return change
}

// sameFiles tells which skills need no scan of their base version: those that were read in full,
// use nothing outside their folder, and whose folder equals the base's. Plugins and projects always need one.
func (c *comparison) sameFiles(skills []report.Skill) []bool {
	same := make([]bool, len(skills))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range skills {
		group.Go(func() error {
			skill := &skills[i]
			reachesOut := func(file report.Component) bool {
				return strings.HasPrefix(file.File, "../") || !c.snapshot.IsRegular(path.Join(skill.Identity.Dir, file.File))
			}
			// Diff comes first: it also teaches the snapshot what moved files hold.
			same[i] = skill.IsSkill() && len(c.snapshot.Diff(skill.Identity.Dir)) == 0 && !skill.Metadata.Incomplete &&
				!slices.ContainsFunc(skill.Components, reachesOut)
			return nil
		})
	}
	_ = group.Wait() // nothing in it fails
	return same
}

// moves returns the vanished skills that the base's policy scanned and that an
// added skill equals, each with the Source of that skill.
func (c *comparison) moves(ctx context.Context, j *judge, basePolicy *policy.Policy, vanished []string, added []*report.Skill) (moved []report.Skill, err error) {
	if len(added) == 0 || basePolicy == nil {
		return nil, nil
	}
	// What the working tree no longer holds anywhere has not moved.
	candidates := slices.DeleteFunc(slices.Clone(vanished), func(dir string) bool { return !c.snapshot.Holds(dir) })
	before, err := c.scanBase(ctx, j, candidates, basePolicy)
	byDigest := map[string][]report.Skill{}
	for _, skill := range before.skills {
		byDigest[skill.Identity.Digest] = append(byDigest[skill.Identity.Digest], skill)
	}
	for _, skill := range added {
		// A skill that leaves a place where nothing fails has yet to pass a gate.
		equal := byDigest[skill.Identity.Digest]
		if len(equal) > 0 && (equal[0].Metadata.FailOn != report.FailOnNever || skill.Metadata.FailOn == report.FailOnNever) {
			equal[0].Identity.Source = skill.Identity.Source
			moved, byDigest[skill.Identity.Digest] = append(moved, equal[0]), equal[1:]
		}
	}
	return moved, err
}
