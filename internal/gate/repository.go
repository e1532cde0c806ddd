package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/org/skillscan-action/internal/gate/policy"
	"github.com/org/skillscan-action/internal/input/commit"
	"github.com/org/skillscan-action/internal/input/git"
	"github.com/org/skillscan-action/internal/review"
	"github.com/org/skillscan-action/internal/system/fspath"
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
	// OnlyChanged leaves out the units that the change does not touch.
	OnlyChanged bool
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
		return nil, fmt.Errorf("path %s: %w", root, fspath.Cause(err))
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
		return nil, fmt.Errorf("path %s: %w", folder, fspath.Cause(err))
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
	c.narrow(j)
	head, err := c.survey(ctx, j, c.touched)
	if err != nil {
		return nil, err
	}
	j.notices = append(j.notices, j.accepted.Orphans(head.skills, head.gone)...)

	input := review.Input{
		Root:    func(*report.Skill) fs.FS { return head.files },
		Profile: func(unit *report.Skill) (*scan.Profile, error) { return j.policy.Profile(unit.Identity.Dir) },
	}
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
		j.finish(j.policy, head.skills[i].Identity.Dir, &head.skills[i])
	}
	if changes != nil && changes.OnlyChanged {
		head.skills = slices.DeleteFunc(head.skills, func(unit report.Skill) bool {
			return unit.Change.Kind == report.Unchanged && unit.Gate == report.Pass
		})
	}
	var remote entries
	for i := range head.skills {
		unit := &head.skills[i]
		listed := entriesOf(unit, unit.Identity.Dir)
		if changes != nil {
			listed.compareWith(c.remote[unit.Identity.Source])
		}
		remote = append(remote, listed...)
	}
	result := j.conclude(ctx, head.skills, remote, changes, input)
	result.add(head.missing)
	if id, _ := git.Head(r.root); commit.IsID(id) {
		result.Commit = id
	}
	return result, nil
}

// Units returns the units at or under Path, with the digests that Check gives them.
// Like Vet, it uses only the policy and baseline that the settings name. It does not check the lock file.
func (r *Repository) Units(ctx context.Context) ([]report.Skill, error) {
	settings := r.settings
	settings.Lock = ""
	j, err := settings.standalone()
	if err != nil {
		return nil, err
	}
	head, err := r.survey(ctx, j, nil)
	if err != nil {
		return nil, err
	}
	for i := range head.skills {
		j.finish(j.policy, head.skills[i].Identity.Dir, &head.skills[i])
	}
	return head.skills, nil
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
	head, err := r.survey(ctx, j, nil)
	return j, head, err
}
