// Package view holds what the reports for people have in common: which findings
// are shown, in what order, and in which words. It escapes nothing but commands.
package view

import (
	"cmp"
	"slices"

	"github.com/org/skillscan-action/scan/report"
)

// Run is a report, arranged for reading.
type Run struct {
	*report.Report
	// Ranked are the skills, worst first.
	Ranked []Skill
	// New, Existing and Accepted count the findings of all units.
	New, Existing, Accepted int
}

// Skill is a skill with its findings, worst first.
type Skill struct {
	*report.Skill
	New, Existing []*report.Finding
	Accepted      int
}

// Arrange prepares a report for reading.
func Arrange(r *report.Report) *Run {
	run := &Run{Report: r, Ranked: make([]Skill, len(r.Skills))}
	for i := range r.Skills {
		s := &run.Ranked[i]
		s.Skill = &r.Skills[i]
		for j := range s.Findings {
			switch f := &s.Findings[j]; f.Status {
			case report.StatusAccepted:
				s.Accepted++
			case report.StatusExisting:
				s.Existing = append(s.Existing, f)
			default:
				s.New = append(s.New, f)
			}
		}
		slices.SortStableFunc(s.New, WorstFirst)
		slices.SortStableFunc(s.Existing, WorstFirst)
		run.New, run.Existing, run.Accepted = run.New+len(s.New), run.Existing+len(s.Existing), run.Accepted+s.Accepted
	}
	slices.SortStableFunc(run.Ranked, func(a, b Skill) int {
		return cmp.Or(cmp.Compare(b.attention(), a.attention()), cmp.Compare(min(len(b.New), 1), min(len(a.New), 1)), cmp.Compare(b.Risk.Score, a.Risk.Score))
	})
	return run
}

// WorstFirst orders findings as report.WorstFirst does.
func WorstFirst(a, b *report.Finding) int { return report.WorstFirst(*a, *b) }

// Placed is a finding with its skill.
type Placed struct {
	Skill   *Skill
	Finding *report.Finding
}

// The levels of attention that a skill needs, least first.
const (
	clean = iota
	onlyOldFindings
	onlyMinorFindings
	changedOrReviewed
	warnedOrFailed
)

func (s *Skill) attention() int {
	switch {
	case s.Gate != report.Pass:
		return warnedOrFailed + s.Gate.Rank()
	case s.Assessment != nil, s.Metadata.LLMError != "", s.Change != nil && (len(s.New) > 0 || s.Change.Kind != report.Unchanged):
		return changedOrReviewed
	case len(s.New) > 0:
		return onlyMinorFindings
	case len(s.Existing)+s.Accepted > 0, s.Risk.Score > 0:
		return onlyOldFindings
	}
	return clean
}

// Notable reports whether there is anything new to say about the skill.
func (s *Skill) Notable() bool { return s.attention() >= onlyMinorFindings }

// Minor reports whether the skill passes, and its only news is some findings too small to warn.
func (s *Skill) Minor() bool { return s.attention() == onlyMinorFindings }
