package gate

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/org/skillscan-action/internal/gate/policy"
	"github.com/org/skillscan-action/internal/input/git"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/internal/system/fspath"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// survey is the working tree's skills.
type survey struct {
	version
	// found holds every skill's folder, the excluded ones too.
	found map[string]bool
	// gone reports whether a skill would have been scanned, were it still there.
	gone func(dir string) bool
	// missing stand for the pinned skills that are not there.
	missing []report.Skill
	// leftOut reports whether a sparse checkout lacks a file, or part of a folder.
	leftOut func(name string) bool
}

// version is the skills of one version of the repository, and the files that they were read from.
type version struct {
	skills []report.Skill
	files  fs.FS
}

// survey scans every unit, or only those that a change touches if they are given.
func (r *Repository) survey(ctx context.Context, j *judge, only *touched) (_ *survey, err error) {
	var dirs []string
	links := sync.OnceValue(func() map[string][]string { return folderLinks(r.working, r.root) })
	if j.policy.HasRestrictions() {
		j.policy.Links = links()
	}
	options := scan.Options{Profile: j.policy.Profile, Progress: j.Progress, Inspect: j.inspector(j.policy, ".")}
	if only != nil {
		dirs, options.Profile = only.head, profilesOf(only.units, j.policy)
	} else if dirs, err = scan.Discover(r.working, r.Path); err != nil {
		return nil, err
	} else {
		j.policy.Places = linkedPlaces(dirs, j.policy, links)
	}
	v, err := r.scan(ctx, r.working, dirs, j.policy, options)
	if err != nil {
		return nil, err
	}
	notices := j.settle(ctx, v.skills)
	// listed are the remote entries, whose units are no folders of the working tree.
	var listed []string
	for i := range v.skills {
		for _, e := range entriesOf(&v.skills[i], v.skills[i].Identity.Dir) {
			listed = append(listed, e.place)
		}
	}
	if only != nil { // a baseline entry that seems dead may be for a unit that was left out
		j.notices = append(j.notices, slices.DeleteFunc(notices, func(n report.Notice) bool { return !n.Warning })...)
	} else {
		j.notices = append(j.notices, notices...)
		j.explainCoverage(r.Path, slices.Concat(dirs, listed), len(v.skills))
	}

	// The baseline knows a skill by its Source, which differs from a folder that is named with a secret.
	present := setOf(dirs)
	for i := range v.skills {
		present[v.skills[i].Identity.Source] = true
	}
	sparse := sync.OnceValue(func() func(string) bool { return git.Repository{Dir: r.root}.LeftOut(ctx) })
	leftOut := func(name string) bool { return sparse()(name) }
	gone := func(dir string) bool {
		if only != nil && !only.units[dir] || slices.ContainsFunc(listed, func(place string) bool { return fspath.Under(place, dir) }) {
			return false
		}
		return !present[dir] && fs.ValidPath(dir) && fspath.Under(r.Path, dir) && !j.policy.Excludes(dir) && r.canSee(dir) && !leftOut(dir)
	}
	s := &survey{version: v, found: setOf(dirs), gone: gone, leftOut: leftOut}
	if only == nil && j.policy.HasPins() {
		// A remote entry may not have been fetched, and a sparse checkout may lack the skill.
		s.missing = j.policy.MissingPins(j.policy.AllPaths(dirs), r.controls.policy.inRepository, func(glob string) bool {
			return fspath.Under(r.Path, glob) && !strings.Contains(glob, ".json#") && !leftOut(glob)
		})
		for i := range s.missing {
			s.missing[i].Metadata.FailOn = failOnFor(j.policy, s.missing[i].Identity.Dir, j.FailOn)
			s.missing[i].Assess()
		}
	}
	return s, nil
}

// explainCoverage says where the skills that were scanned may not be those that the user meant.
func (j *judge) explainCoverage(folder string, found []string, scanned int) {
	const named = 5
	switch {
	case len(found) == 0:
		j.warn("No skills found: no folder at or under %q holds a SKILL.md, a plugin or another file that agents load. Check the path, and that the repository is checked out.", folder)
	case scanned == 0:
		j.warn("No skills were scanned: every skill at or under %q is excluded.", folder)
	case folder == ".":
		excludes, matches := j.policy.Unused(j.policy.AllPaths(found))
		if len(matches) > 0 {
			j.warn("The policy has settings for %s, where there is no skill.", view.Some(matches, named))
		}
		if len(excludes) > 0 {
			j.note("Excluding %s leaves out no skill: a glob selects folders, not files.", view.Some(excludes, named))
		}
	}
	var linked []string
	for _, dir := range found {
		if place, ok := j.policy.Places[dir]; ok {
			linked = append(linked, dir+" as "+place)
		}
	}
	if len(linked) > 0 {
		j.note("The policy exempts these skills, but a link shows them in a place that it does not exempt, so they were judged there: %s.", view.Some(linked, named))
	}
}

// scan scans some units in one version of the repository, and applies a policy to them.
func (r *Repository) scan(ctx context.Context, fsys fs.FS, dirs []string, p *policy.Policy, options scan.Options) (version, error) {
	v, err := r.own.scanAround(ctx, fsys, dirs, options)
	for i := range v.skills {
		enforce(p, v.skills[i].Identity.Dir, r.settings.FailOn, &v.skills[i])
	}
	return v, err
}

// profilesOf returns the policy's profile for the chosen folders, and leaves out any other.
func profilesOf(chosen map[string]bool, p *policy.Policy) func(dir string) (*scan.Profile, error) {
	return func(dir string) (*scan.Profile, error) {
		if !chosen[dir] {
			return nil, nil
		}
		return p.Profile(dir)
	}
}
