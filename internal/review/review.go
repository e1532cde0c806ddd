// Package review has models judge the skills of a finished static report, in
// three layers: triage, four focused questions, and a jury or a closing call.
// A review adds findings and can harden the gate; it never softens anything.
//
// It takes two calls:
//
//	reviewer, err := review.New(review.Settings{Mode: mode, Fork: fork, ...}, os.Getenv) // before scanning
//	err = reviewer.Run(ctx, rep, review.Input{Root: ..., Profile: ..., Base: ..., Baseline: ...})
//
// Run is the last step before rendering: it comes after the baseline, the
// comparison, Cap and report.New, because Skill.Assess would undo its verdicts.
// The run's mode is "review" if rep.Review is set and its Reviewed is above 0.
package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/org/skillscan-action/internal/review/model"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// Mode says whether to review.
type Mode string

const (
	// Off never reviews. It is the command line without --review.
	Off Mode = "off"
	// Auto reviews if there is a key, and otherwise says why not. It is the Action's default.
	Auto Mode = "auto"
	// Asked makes a missing key an error. It is the command line's --review.
	Asked Mode = "asked"
	// Required makes a failed review an error too.
	Required Mode = "required"
)

// ParseMode reads the Action's review input.
func ParseMode(input string) (Mode, error) {
	mode := cmp.Or(Mode(input), Auto)
	if mode != Auto && mode != Off && mode != Required {
		return "", fmt.Errorf("review is %q: use auto, off or required", input)
	}
	return mode, nil
}

// Settings come from inputs, flags and the environment, never from a file in
// the repository. The zero value is Off.
type Settings struct {
	Mode Mode
	// Fork says that the change comes from a fork, which is never reviewed.
	Fork bool
	// Providers holds the model input, the keys and the base URLs.
	Providers model.Settings
	// All skips triage (input review-all, flag --review-all).
	All bool
	// TokenBudget caps a run's tokens (input and flag review-budget), as typed. Empty means 2,000,000.
	TokenBudget string
	// Timeout bounds a run. Zero means 15 minutes.
	Timeout time.Duration
}

const (
	defaultTokenBudget = 2_000_000
	defaultTimeout     = 15 * time.Minute
	jurySize           = 3
	parallelSkills     = 2
	parallelRequests   = 10
)

// Reviewer reviews reports. It is safe for concurrent use: each run has its
// own budget, and all share one bound on requests.
type Reviewer struct {
	settings    Settings
	tokenBudget int
	models      []*model.Model
	requests    *semaphore.Weighted
	// whyIdle tells the reader of a report why there are no models.
	whyIdle string
}

// New checks the settings and sends nothing. Its error is a usage error.
func New(settings Settings, getenv func(string) string) (*Reviewer, error) {
	r := &Reviewer{settings: settings, tokenBudget: defaultTokenBudget, requests: semaphore.NewWeighted(parallelRequests)}
	var err error
	if settings.TokenBudget != "" {
		if r.tokenBudget, err = strconv.Atoi(settings.TokenBudget); err != nil || r.tokenBudget <= 0 {
			return nil, fmt.Errorf("review-budget is %q: give a number of tokens above 0", settings.TokenBudget)
		}
	}
	switch {
	case settings.Mode == "", settings.Mode == Off:
		return r, nil
	case settings.Fork:
		r.whyIdle = "changes from a fork are never sent to a model"
		return r, nil
	}
	r.models, err = model.Configure(settings.Providers, getenv)
	switch {
	case errors.Is(err, model.ErrNoKey) && settings.Mode == Auto:
		r.whyIdle = err.Error()
	case err != nil:
		return nil, fmt.Errorf("the model review cannot run: %w", err)
	case len(r.models) > jurySize:
		return nil, fmt.Errorf("%d models are named: name one, two, or three for a jury", len(r.models))
	}
	return r, nil
}

// Active reports whether Run would ask a model. If not, there is no need to prepare its Input.
func (r *Reviewer) Active() bool { return len(r.models) > 0 }

// Input is where the skills of a report came from. Only Root must be set.
type Input struct {
	// Root returns the file system that a skill was scanned in.
	Root func(*report.Skill) fs.FS
	// Profile is the scan's scan.Options.Profile.
	Profile func(dir string) (*scan.Profile, error)
	// Base is the root in the base commit, if skills have a Change. Without
	// it, the whole of a changed file counts as changed content.
	Base fs.FS
	// All skips triage, as Settings.All does.
	All bool
	// Pushed is set on a push whose previous commit could be read, and reports
	// whether the push changed a skill. It chooses skills, and nothing more.
	Pushed func(*report.Skill) bool
	// Baseline, a *baseline.File, says which rejections have been accepted.
	Baseline interface {
		Apply(skills []report.Skill, now time.Time) []report.Notice
	}
}

// Run reviews the skills that triage sends on, and updates them and the
// report's gate, notices and Review. A skill whose review fails keeps its
// static result. Run returns an error only if the mode is Required and a
// review failed; the report is whole even then, and should still be written.
func (r *Reviewer) Run(ctx context.Context, rep *report.Report, in Input) error {
	if !r.Active() {
		if r.whyIdle != "" {
			rep.Notices = append(rep.Notices, report.Notice{Text: "Static scan only: " + r.whyIdle + "."})
		}
		return nil
	}
	timeout := cmp.Or(r.settings.Timeout, defaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the review's time limit of %s has passed", timeout))
	defer cancel()

	chosen := triage(rep.Skills, r.settings.All || in.All, in.Pushed)
	in.markAccepted(chosen)
	calls := newCaller(r.requests, r.tokenBudget)
	var group errgroup.Group
	group.SetLimit(parallelSkills)
	for _, c := range chosen {
		group.Go(func() error {
			h := &hearing{candidate: c, models: r.models, caller: calls}
			if err := h.hold(ctx, in); err != nil {
				c.skill.Metadata.LLMError = err.Error()
			}
			return nil
		})
	}
	_ = group.Wait() // each failure is recorded in its skill

	err := r.sumUp(rep, chosen, calls.usage)
	if r.settings.Mode != Required {
		return nil
	}
	return err
}

// sumUp records the run in the report, and returns an error if any review failed.
func (r *Reviewer) sumUp(rep *report.Report, chosen []candidate, usage report.Usage) error {
	run := &report.ReviewRun{Skipped: len(rep.Skills) - len(chosen), Usage: usage, TokenBudget: r.tokenBudget}
	rep.Review = run
	for _, m := range r.models {
		run.Models = append(run.Models, m.Name)
	}
	var firstFailure string
	for _, c := range chosen {
		rep.Gate = rep.Gate.Worse(c.skill.Gate)
		if c.skill.Assessment != nil {
			run.Reviewed++
			continue
		}
		run.Failed++
		firstFailure = cmp.Or(firstFailure, c.skill.Identity.Source+": "+c.skill.Metadata.LLMError)
	}
	if len(chosen) == 0 && len(rep.Skills) > 0 {
		rep.Notices = append(rep.Notices, report.Notice{Text: "Static scan only: triage found no skill that needs a model review."})
	}
	if run.Failed == 0 {
		return nil
	}
	rep.Notices = append(rep.Notices, report.Notice{Warning: true, Text: fmt.Sprintf(
		"The model review failed for %d of %d skills, which keep their static result. %s", run.Failed, len(chosen), firstFailure)})
	return fmt.Errorf("a review is required, and failed for %d of %d skills: %s", run.Failed, len(chosen), firstFailure)
}

// markAccepted asks the baseline about the rejection that each skill might get.
func (in Input) markAccepted(chosen []candidate) {
	if in.Baseline == nil {
		return
	}
	probes := make([]report.Skill, len(chosen))
	for i, c := range chosen {
		probes[i] = report.Skill{Identity: c.skill.Identity, Findings: []report.Finding{c.skill.Rejection()}}
	}
	in.Baseline.Apply(probes, time.Now()) // the static pass has given its notices
	for i := range chosen {
		chosen[i].accepted = probes[i].Findings[0].Status == report.StatusAccepted
	}
}

// contents returns a skill's texts, and those of its base version if there is one to read.
func (in Input) contents(skill *report.Skill) (head, base []scan.Content, err error) {
	var profile *scan.Profile
	if in.Profile != nil {
		if profile, err = in.Profile(skill.Identity.Dir); err != nil {
			return nil, nil, err
		}
	}
	if head, err = scan.ContentsOf(in.Root(skill), skill.Identity, profile); err != nil {
		return nil, nil, fmt.Errorf("reading the skill: %w", err)
	}
	if in.Base != nil && skill.Change != nil && skill.Change.Kind == report.Changed {
		// An unreadable base leaves every changed file changed throughout, which is the stricter reading.
		base, _ = scan.ContentsOf(in.Base, skill.Identity, profile)
	}
	return head, base, nil
}
