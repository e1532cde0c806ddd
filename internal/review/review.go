// Package review asks language models about the units (skills, plugins and
// projects) of a finished static report. It has three steps: triage orders the
// units, a model answers four questions about each, and the models vote on
// those that raised concerns. A review can add findings and make the gate
// stricter. It never removes a finding or makes the gate more lenient.
//
// It takes two calls:
//
//	reviewer, err := review.New(review.Settings{Mode: mode, Fork: fork, ...}, os.Getenv) // before scanning
//	err = reviewer.Run(ctx, rep, review.Input{Root: ..., Profile: ..., Base: ..., Baseline: ...})
//
// Call Run last, just before rendering. The baseline and the comparison with a
// base call Skill.Assess, which would overwrite the review's verdicts.
package review

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/internal/review/model"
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
	// All also reviews the units that a pull request or push did not change (input review-all, flag --review-all).
	All bool
	// TokenBudget is the most tokens that a run may use, as the user typed it in review-budget. Empty means 2,000,000.
	TokenBudget string
	// Timeout limits the time of a run. Zero means 15 minutes.
	Timeout time.Duration
}

const (
	defaultTokenBudget = 2_000_000
	defaultTimeout     = 15 * time.Minute
	maxModels          = 3
	parallelUnits      = 2
	parallelRequests   = 10
)

// Reviewer reviews reports. It is safe for concurrent use: each run has its
// own budget, and all runs share one limit on parallel requests.
type Reviewer struct {
	settings    Settings
	tokenBudget int
	models      []*model.Model
	requests    *semaphore.Weighted
	// whyInactive tells the reader of a report why there are no models.
	whyInactive string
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
		r.whyInactive = "changes from a fork are never sent to a model"
		return r, nil
	}
	r.models, err = model.Configure(settings.Providers, getenv)
	switch {
	case errors.Is(err, model.ErrNoKey) && settings.Mode == Auto:
		r.whyInactive = err.Error()
	case err != nil:
		return nil, fmt.Errorf("the model review cannot run: %w", err)
	case len(r.models) > maxModels:
		return nil, fmt.Errorf("%d models are named: name one, two or three", len(r.models))
	}
	return r, nil
}

// Active reports whether Run would ask a model. If not, there is no need to prepare its Input.
func (r *Reviewer) Active() bool { return len(r.models) > 0 }

// Run reviews the units of a report, riskiest first, until the budget or the
// time runs out. It updates the units, and the report's gate, notices and Review.
// It returns an error only if the mode is Required and some unit was not fully
// reviewed. The report is valid even then, and the caller should still write it.
func (r *Reviewer) Run(ctx context.Context, rep *report.Report, in Input) error {
	if !r.Active() {
		if r.whyInactive != "" {
			rep.Notices = append(rep.Notices, report.Notice{Text: "Static scan only: " + r.whyInactive + "."})
		}
		return nil
	}
	timeout := cmp.Or(r.settings.Timeout, defaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w of %s", errTimeLimit, timeout))
	defer cancel()

	units := triage(rep.Skills, r.settings.All, in.Pushed)
	in.markAccepted(units)
	shared := &run{models: r.models, requests: r.requests, budget: newBudget(r.tokenBudget), id: rand.Text()}
	var group errgroup.Group
	group.SetLimit(parallelUnits)
	for _, u := range units {
		u.run = shared
		group.Go(func() error {
			u.review(ctx, in)
			u.material, u.finder = nil, nil // free the unit's texts
			return nil
		})
	}
	_ = group.Wait() // each unit keeps its own error

	problems := shared.summarize(rep, units)
	for _, problem := range problems {
		rep.Notices = append(rep.Notices, report.Notice{Warning: true, Text: problem})
	}
	if r.settings.Mode == Required && len(problems) > 0 {
		return errors.New("a review is required. " + strings.Join(problems, " "))
	}
	return nil
}

// summarize records the run in the report. It returns one sentence about the units whose review
// failed, and one about the units that were skipped because the budget or the time ran out.
func (r *run) summarize(rep *report.Report, units []*unitReview) (problems []string) {
	var failed, left []*unitReview
	for _, u := range units {
		rep.Gate = rep.Gate.Worse(u.skill.Gate)
		switch {
		case u.err == nil:
			continue
		case errors.Is(u.err, errBudget), errors.Is(u.err, errTimeLimit):
			left = append(left, u)
		default:
			failed = append(failed, u)
		}
		u.skill.Metadata.LLMError = u.err.Error()
	}
	rep.Review = &report.ReviewRun{
		Reviewed: len(units) - len(failed) - len(left), Failed: len(failed), Unfinished: len(left),
		Skipped: len(rep.Skills) - len(units), Usage: r.budget.usage, TokenBudget: r.budget.limit,
	}
	for _, m := range r.models {
		rep.Review.Models = append(rep.Review.Models, m.Name)
	}
	if len(units) == 0 && len(rep.Skills) > 0 {
		rep.Notices = append(rep.Notices, report.Notice{Text: "Static scan only: nothing changed that a model could review."})
	}
	if len(failed) > 0 {
		problems = append(problems, fmt.Sprintf("The model review failed for %d of %d: %s. The first error: %v.",
			len(failed), len(units), sources(failed), strings.TrimSuffix(failed[0].err.Error(), ".")))
	}
	if len(left) > 0 {
		problems = append(problems, fmt.Sprintf("The model review left %d of %d unfinished, because %v: %s.",
			len(left), len(units), left[0].err, sources(left)))
	}
	return problems
}

// sources names the first few units. The JSON report marks all of them with llm_error.
func sources(units []*unitReview) string {
	names := make([]string, len(units))
	for i, u := range units {
		names[i] = u.skill.Identity.Source
	}
	return view.Some(names, maxItems)
}
