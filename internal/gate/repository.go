package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/org/skillscan-action/baseline"
	"github.com/org/skillscan-action/internal/commit"
	"github.com/org/skillscan-action/internal/git"
	"github.com/org/skillscan-action/internal/policy"
	"github.com/org/skillscan-action/internal/review"
	"github.com/org/skillscan-action/internal/safefile"
	"github.com/org/skillscan-action/internal/view"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// Repository is a working tree of the user's own, whose policy and baseline are trusted.
type Repository struct {
	io.Closer
	// Path is the folder that is searched for skills, from the top of the repository.
	Path string

	root     string
	working  fs.FS
	settings Settings
	controls controls
	own      ownFiles
}

// Base is a commit to compare the working tree with.
type Base struct {
	Store commit.Store
	// Commit is the base, and Head the commit that is checked out.
	Commit, Head string
	// Start, if set, is where the change left Commit's history. Skills are
	// compared with it, so that what Commit has fixed since does not count as new.
	Start string
	// Governs says that policy and baseline come from the base, so that the change cannot excuse itself.
	Governs bool
	// RunsItsWorkflows says that changes to workflows had no effect on this run.
	RunsItsWorkflows bool
	Fork             bool
	// OnlyForReview says that the comparison chooses the skills to review, and no more.
	OnlyForReview bool
}

// Open prepares to judge the skills at or under a folder of the repository at
// root. Nothing outside root is read, and results are relative to it.
func Open(root, folder string, settings Settings) (*Repository, error) {
	c, err := settings.controlsIn(root)
	if err != nil {
		return nil, err
	}
	working, closer, err := scan.OpenRoot(root)
	if err != nil {
		return nil, fmt.Errorf("path %s: %w", root, cause(err))
	}
	inside, ok := Within(root, folder)
	info, err := fs.Stat(working, inside)
	if !ok {
		err = fmt.Errorf("it is outside the repository, %s", absolute(root))
	} else if err == nil && !info.IsDir() {
		err = errors.New("not a folder")
	}
	if err != nil {
		closer.Close()
		return nil, fmt.Errorf("path %s: %w", folder, cause(err))
	}
	return &Repository{closer, inside, root, working, settings, c, ownFilesIn(root, c, settings.Reports)}, nil
}

// Check gates the repository. With a base, which may be nil, only what is new counts.
func (r *Repository) Check(ctx context.Context, base *Base) (*Result, error) {
	c := r.beside(ctx, base)
	j, err := c.chooseJudge(ctx)
	if err != nil {
		return nil, err
	}
	head, err := c.survey(ctx, j)
	if err != nil {
		return nil, err
	}
	j.notices = append(j.notices, j.accepted.Orphans(head.skills, head.gone)...)

	input := review.Input{Root: func(*report.Skill) fs.FS { return head.files }}
	var changes *report.Changes
	switch {
	case base == nil:
	case base.OnlyForReview:
		input.Pushed = c.altered(ctx, j, head)
	default:
		changes = c.apply(ctx, j, head)
		input.Base = c.files
	}
	for i := range head.skills {
		j.limitFindings(&head.skills[i], head.skills[i].Identity.Dir)
	}
	return j.conclude(ctx, head.skills, changes, input), nil
}

// survey is the working tree's skills.
type survey struct {
	version
	// found holds every skill's folder, the excluded ones too.
	found map[string]bool
	// gone reports whether a skill would have been scanned, were it still there.
	gone func(dir string) bool
}

// version is the skills of one version of the repository, and the files that they were read from.
type version struct {
	skills []report.Skill
	files  fs.FS
}

func (r *Repository) survey(ctx context.Context, j *judge) (*survey, error) {
	dirs, err := scan.Discover(r.working, r.Path)
	if err != nil {
		return nil, err
	}
	j.policy.Places = r.linkedPlaces(dirs, j.policy)
	s := &survey{found: setOf(dirs)}
	// The baseline knows a skill by its Source, which differs from a folder that is named with a secret.
	present := setOf(dirs)
	s.gone = func(dir string) bool {
		return !present[dir] && fs.ValidPath(dir) && under(r.Path, dir) && !j.policy.Excludes(dir) && !git.InAbsentSubmodule(r.root, dir)
	}
	if s.version, err = r.scan(ctx, r.working, dirs, j.policy, scan.Options{Profile: j.policy.Profile, Progress: j.Progress}); err != nil {
		return nil, err
	}
	for i := range s.skills {
		present[s.skills[i].Identity.Source] = true
	}
	j.notices = append(j.notices, j.settle(ctx, s.skills)...)
	s.inherit(ctx, j.policy, report.StatusAccepted)
	switch {
	case len(dirs) == 0:
		j.warn("No skills found: no folder at or under %q holds a SKILL.md. Check the path, and that the repository is checked out.", r.Path)
	case len(s.skills) == 0:
		j.warn("No skills were scanned: every skill at or under %q is excluded.", r.Path)
	case r.Path == ".":
		j.checkGlobs(dirs)
	}
	for _, dir := range slices.Sorted(maps.Keys(j.policy.Places)) {
		j.note("The policy exempts %s, but a link shows it as %s, so it is judged as a skill there.", dir, j.policy.Places[dir])
	}
	return s, nil
}

// checkGlobs names the globs that cover no skill. A mistyped match leaves its skills unrestricted, so it warns.
func (j *judge) checkGlobs(dirs []string) {
	const named = 5
	excludes, matches := j.policy.Unused(dirs)
	if len(matches) > 0 {
		j.warn("The policy has settings for %s, where there is no skill.", view.Some(matches, named))
	}
	if len(excludes) > 0 {
		j.note("Excluding %s leaves out no skill: a glob selects skills' folders, not files.", view.Some(excludes, named))
	}
}

// scan holds some skills of a version of the repository to a policy.
func (r *Repository) scan(ctx context.Context, fsys fs.FS, dirs []string, p *policy.Policy, options scan.Options) (version, error) {
	v, err := r.own.scanAround(ctx, fsys, dirs, options)
	for i := range v.skills {
		Enforce(p, v.skills[i].Identity.Dir, r.settings.FailOn, &v.skills[i])
	}
	showBreachesOnce(v.skills)
	return v, err
}

// showBreachesOnce does for the policy's findings in a shared file what the scan has done for its own.
func showBreachesOnce(skills []report.Skill) {
	hosts := map[view.Spot]string{}
	for i := range skills {
		for j := range skills[i].Findings {
			if f := &skills[i].Findings[j]; f.Has(report.TagPolicy) {
				spot := view.SpotOf(&skills[i], f)
				f.ShownIn = hosts[spot]
				hosts[spot] = cmp.Or(f.ShownIn, skills[i].Identity.Source)
			}
		}
	}
}

// BaselineChange is what Accept did to the baseline file.
type BaselineChange struct {
	File             string
	Accepted, Pruned []baseline.Entry
	// Notices are the warnings of the scan.
	Notices []report.Notice
}

// Accept adds the requested findings to the baseline, and prunes its dead
// entries. Without a request it only prunes.
func (r *Repository) Accept(ctx context.Context, request *baseline.Request) (*BaselineChange, error) {
	j, head, err := r.surveyAlone(ctx)
	if err != nil {
		return nil, err
	}
	change := &BaselineChange{
		File:    cmp.Or(r.settings.Baseline, filepath.Join(r.root, BaselineFile)),
		Notices: slices.DeleteFunc(j.notices, func(n report.Notice) bool { return !n.Warning }),
	}
	if request != nil {
		if change.Accepted, err = j.accepted.Accept(head.skills, *request, time.Now()); err != nil {
			return nil, err
		}
	} else if len(j.accepted.Entries) == 0 {
		return nil, errors.New("there is no baseline entry to prune; to accept findings, give --reason")
	}
	// Accepting in one skill must not cost an entry that waits for another's pull request.
	if request != nil && len(request.Skills) > 0 {
		chosen := setOf(request.Skills)
		head.skills = slices.DeleteFunc(head.skills, func(s report.Skill) bool { return !chosen[s.Identity.Source] })
		head.gone = nil
	}
	change.Pruned = j.accepted.Prune(head.skills, head.gone)
	return change, safefile.Write(change.File, func(w io.Writer) error {
		_, err := w.Write(j.accepted.Marshal())
		return err
	})
}

// DraftPolicy returns a policy that allows each skill what it does today.
func (r *Repository) DraftPolicy(ctx context.Context) ([]byte, error) {
	_, head, err := r.surveyAlone(ctx)
	if err != nil {
		return nil, err
	}
	if len(head.skills) == 0 {
		return nil, fmt.Errorf("there is no skill at or under %q to draft a policy for", r.Path)
	}
	return policy.Draft(head.skills), nil
}

// surveyAlone needs no base, and no baseline file yet.
func (r *Repository) surveyAlone(ctx context.Context) (*judge, *survey, error) {
	if err := r.controls.policy.require(); err != nil {
		return nil, nil, err
	}
	j, err := r.controls.judge(r.working, r.settings)
	if err != nil {
		return nil, nil, err
	}
	head, err := r.survey(ctx, j)
	return j, head, err
}
