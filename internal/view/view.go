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
	// New, Existing and Accepted count each finding once.
	New, Existing, Accepted int
}

// Skill is a skill with the findings that it displays, worst first.
type Skill struct {
	*report.Skill
	New, Existing []*report.Finding
	// Accepted counts those that it shares too.
	Accepted int
	// Shared counts the new findings that other skills display, and SharedWith is one of those.
	Shared     int
	SharedWith string
}

// Arrange prepares a report for reading.
func Arrange(r *report.Report) *Run {
	run := &Run{Report: r, Ranked: make([]Skill, len(r.Skills))}
	displayed := displayedSpots(r.Skills)
	for i := range r.Skills {
		s := &run.Ranked[i]
		s.Skill = &r.Skills[i]
		for j := range s.Findings {
			f := &s.Findings[j]
			if f.Status == report.StatusAccepted {
				s.Accepted++
			}
			// A copy that still gates is shown, if the original is accepted or absent.
			if f.ShownIn != "" && displayed[SpotOf(s.Skill, f)] >= urgency(f) {
				if f.Status == report.StatusNew {
					s.Shared, s.SharedWith = s.Shared+1, f.ShownIn
				}
				continue
			}
			switch f.Status {
			case report.StatusAccepted:
				run.Accepted++
			case report.StatusExisting:
				s.Existing = append(s.Existing, f)
			default:
				s.New = append(s.New, f)
			}
		}
		slices.SortStableFunc(s.New, WorstFirst)
		slices.SortStableFunc(s.Existing, WorstFirst)
		run.New, run.Existing = run.New+len(s.New), run.Existing+len(s.Existing)
	}
	slices.SortStableFunc(run.Ranked, func(a, b Skill) int {
		return cmp.Or(cmp.Compare(b.attention(), a.attention()), cmp.Compare(b.Risk.Score, a.Risk.Score), cmp.Compare(a.Shared, b.Shared))
	})
	return run
}

// WorstFirst orders findings as report.WorstFirst does.
func WorstFirst(a, b *report.Finding) int { return report.WorstFirst(*a, *b) }

// displayedSpots holds the urgency of the findings that other skills point to.
func displayedSpots(skills []report.Skill) map[Spot]int {
	hosts, displayed := map[string]bool{}, map[Spot]int{}
	for i := range skills {
		for j := range skills[i].Findings {
			hosts[skills[i].Findings[j].ShownIn] = true
		}
	}
	for i := range skills {
		for j := range skills[i].Findings {
			if f := &skills[i].Findings[j]; f.ShownIn == "" && hosts[skills[i].Identity.Source] {
				spot := SpotOf(&skills[i], f)
				displayed[spot] = max(displayed[spot], urgency(f))
			}
		}
	}
	return displayed
}

func urgency(f *report.Finding) int {
	return 1 + slices.Index([]report.Status{report.StatusAccepted, report.StatusExisting, report.StatusNew}, f.Status)
}

// attention orders skills by their gate, and those that pass by whether there is anything to read.
func (s *Skill) attention() int {
	switch {
	case s.Gate != report.Pass:
		return 3 + s.Gate.Rank()
	case len(s.New)+s.Shared > 0, s.Assessment != nil, s.Metadata.LLMError != "":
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

// Clean reports whether there is nothing at all to say of the skill.
func (s *Skill) Clean() bool { return s.attention() == 0 }
