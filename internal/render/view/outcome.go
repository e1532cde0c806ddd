package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/report"
)

// Outcome is a skill's gate together with its cause. Reports use it so that they
// do not call a skill dangerous when it only could not be read.
type Outcome int

// The outcomes, worst first.
const (
	Blocked Outcome = iota
	OutsidePolicy
	Incomplete
	Cautioned
	Passed
)

// Outcome returns the skill's gate and its cause.
func (s *Skill) Outcome() Outcome {
	switch s.Gate {
	case report.Pass:
		return Passed
	case report.Warn:
		return Cautioned
	}
	// Would it fail for its ordinary findings alone?
	rest := report.Skill{Change: s.Change, Metadata: s.Metadata}
	outcome := Blocked
	for _, f := range s.Findings {
		switch fresh := f.Status == report.StatusNew; {
		case fresh && f.Has(report.TagPolicy):
			outcome = OutsidePolicy
		case !fresh || !f.Has(report.TagIncomplete):
			rest.Findings = append(rest.Findings, f)
		case outcome == Blocked:
			outcome = Incomplete
		}
	}
	if rest.Assess(); rest.Gate == report.Fail || s.Assessment != nil && s.Assessment.Gate == report.Fail {
		return Blocked
	}
	return outcome
}

// String returns the word or two that label the outcome.
func (o Outcome) String() string {
	return [...]string{"blocked", "outside policy", "incomplete", "caution", "pass"}[o]
}

// Advisory reports whether the gate fails, but every skill that fails has fail-on set to never.
func (r *Run) Advisory() bool {
	return r.Gate == report.Fail && !slices.ContainsFunc(r.Ranked, func(s Skill) bool { return Stops(s.Skill) })
}

// Stops reports whether a skill fails the gate and so makes the program exit with 1.
func Stops(skill *report.Skill) bool {
	return skill.Gate == report.Fail && skill.Metadata.FailOn != report.FailOnNever
}

// Totals counts the findings, and says what kind of run found them.
func (r *Run) Totals() []string {
	totals := []string{Count(r.New, "new finding", "new findings")}
	if r.New == 0 {
		totals[0] = "No new findings"
	}
	fixed := 0
	for i := range r.Skills {
		if change := r.Skills[i].Change; change != nil {
			fixed += len(change.Fixed)
		}
	}
	for i, n := range [...]int{r.Existing, r.Accepted, fixed} {
		if n > 0 {
			totals = append(totals, Number(n)+" "+[...]string{"existing", "accepted", "fixed"}[i])
		}
	}
	if r.Changes != nil && r.Changes.Unreadable == "" {
		totals = append(totals, "compared with "+r.Changes.Label())
	}
	if r.OnlyChanged() {
		totals = append(totals, "changed units only")
	}
	if r.Review == nil {
		return append(totals, "static analysis")
	}
	return append(totals, Count(r.Review.Reviewed, "skill", "skills")+" reviewed by a model")
}

// Cautions returns the warnings about the run itself.
func (r *Run) Cautions() []string {
	var cautions []string
	if r.Changes != nil && r.Changes.Unreadable != "" {
		cautions = append(cautions, "The base commit could not be read, so every finding counts as new: "+r.Changes.Unreadable)
	}
	return append(cautions, r.notices(true)...)
}

// Remarks returns the notes about the run that are not warnings.
func (r *Run) Remarks() []string {
	const mostRemoved = 10
	remarks := r.notices(false)
	if r.Changes != nil && len(r.Changes.Removed) > 0 {
		remarks = append(remarks, fmt.Sprintf("This change removes %s: %s",
			Count(len(r.Changes.Removed), "skill", "skills"), Some(r.Changes.Removed, mostRemoved)))
	}
	if review := r.Review; review != nil {
		remarks = append(remarks, fmt.Sprintf("Model review by %s: %s reviewed, %s failed, %s unfinished, %s unchanged. It used %s of %s tokens in %s.",
			strings.Join(review.Models, ", "), Number(review.Reviewed), Number(review.Failed), Number(review.Unfinished), Number(review.Skipped),
			Number(review.Usage.Tokens()), Number(review.TokenBudget), Count(review.Usage.Requests, "request", "requests")))
	}
	return remarks
}

func (r *Run) notices(warning bool) (texts []string) {
	for _, notice := range r.Notices {
		if notice.Warning == warning {
			texts = append(texts, notice.Text)
		}
	}
	return texts
}

// Control describes a change to the policy, the baseline, the lock file or a workflow.
func Control(c report.ControlChange) string {
	switch {
	case c.Proposed:
		return fmt.Sprintf("%s %s: not used yet; this run used the version in the base branch", c.Control, c.Kind)
	case c.Control == report.ControlWorkflow:
		return fmt.Sprintf("%s %s: the edit can change or skip this check", c.Control, c.Kind)
	}
	return fmt.Sprintf("%s %s: this run used the new version", c.Control, c.Kind)
}

// History says what the change did to the skill, or "" if nothing.
func (s *Skill) History() string {
	switch {
	case s.Change == nil || s.Change.Kind == report.Unchanged:
		return ""
	case s.Change.Kind == report.Moved:
		return "moved from " + s.Change.From
	}
	return string(s.Change.Kind)
}
