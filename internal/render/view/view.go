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
		return cmp.Or(cmp.Compare(b.attention(), a.attention()), cmp.Compare(b.Risk.Score, a.Risk.Score))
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

// attention orders skills by their gate, and those that pass by whether there is anything to read.
func (s *Skill) attention() int {
	switch {
	case s.Gate != report.Pass:
		return 3 + s.Gate.Rank()
	case len(s.New) > 0, s.Assessment != nil, s.Metadata.LLMError != "":
		return 3
	case s.Change != nil && s.Change.Kind != report.Unchanged:
		return 2
	case len(s.Existing)+s.Accepted > 0, s.Risk.Score > 0:
		return 1
	}
	return 0
}

// Notable reports whether this run has news of the skill.
func (s *Skill) Notable() bool { return s.attention() >= 2 }
