// Package view holds what the reports for people have in common: which findings
// are shown, in what order, and in which words. It escapes nothing but commands.
package view

import (
	"cmp"
	"slices"
	"strings"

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
	// Shared counts the new findings that other skills display, and Host is one of those.
	Shared int
	Host   *report.Skill
	// Sharers are the other skills in which a displayed finding is new too.
	Sharers map[*report.Finding][]*report.Skill

	// twins counts the later skills whose only news is this one's change to shared files, and isTwin marks those.
	twins  int
	isTwin bool
}

// Arrange prepares a report for reading.
func Arrange(r *report.Report) *Run {
	run := &Run{Report: r, Ranked: make([]Skill, len(r.Skills))}
	for i := range r.Skills {
		run.Ranked[i].Skill = &r.Skills[i]
	}
	originals := originalsIn(run.Ranked)
	for i := range run.Ranked {
		s := &run.Ranked[i]
		for j := range s.Findings {
			f := &s.Findings[j]
			if f.Status == report.StatusAccepted {
				s.Accepted++
			}
			if f.ShownIn != "" && s.yields(f, originals[SpotOf(s.Skill, f)]) {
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
	pairTwins(run.Ranked)
	return run
}

func pairTwins(skills []Skill) {
	first := map[string]*Skill{}
	for i := range skills {
		s := &skills[i]
		if s.Change == nil || s.Gate != report.Pass || s.Shared > 0 || s.hasOwnNews() {
			continue
		}
		var news []string
		for _, file := range s.Change.Files {
			news = append(news, Path(s.Skill, file.Path))
		}
		for _, c := range s.Change.NewCapabilities {
			news = append(news, string(c.Kind), c.Value)
		}
		if key := strings.Join(news, "\x00"); first[key] == nil {
			first[key] = s
		} else {
			first[key].twins, s.isTwin = first[key].twins+1, true
		}
	}
}

// hasOwnNews reports whether there is more to say of the skill than what happened in files that it shares.
func (s *Skill) hasOwnNews() bool {
	ownFile := func(file report.FileChange) bool { return !strings.HasPrefix(file.Path, "../") }
	return len(s.New) > 0 || s.Assessment != nil || s.Metadata.LLMError != "" ||
		s.Change != nil && (s.Change.Kind != report.Changed || slices.ContainsFunc(s.Change.Files, ownFile))
}

// WorstFirst orders findings as report.WorstFirst does.
func WorstFirst(a, b *report.Finding) int { return report.WorstFirst(*a, *b) }

// Placed is a finding with the skill that displays it.
type Placed struct {
	Skill   *Skill
	Finding *report.Finding
}

// originalsIn finds the most urgent finding at each spot of the skills that others point to.
func originalsIn(skills []Skill) map[Spot]Placed {
	hosts, originals := map[string]bool{}, map[Spot]Placed{}
	for i := range skills {
		for j := range skills[i].Findings {
			hosts[skills[i].Findings[j].ShownIn] = true
		}
	}
	for i := range skills {
		for j := range skills[i].Findings {
			if f := &skills[i].Findings[j]; f.ShownIn == "" && hosts[skills[i].Identity.Source] {
				spot := SpotOf(skills[i].Skill, f)
				if best := originals[spot].Finding; best == nil || urgency(f) > urgency(best) {
					originals[spot] = Placed{&skills[i], f}
				}
			}
		}
	}
	return originals
}

// yields leaves a copy to its original, unless that is absent or less urgent: what gates is always shown.
func (s *Skill) yields(f *report.Finding, original Placed) bool {
	host := original.Skill
	if host == nil || urgency(original.Finding) < urgency(f) {
		return false
	}
	if f.Status == report.StatusNew {
		if host.Sharers == nil {
			host.Sharers = map[*report.Finding][]*report.Skill{}
		}
		host.Sharers[original.Finding] = append(host.Sharers[original.Finding], s.Skill)
		s.Shared, s.Host = s.Shared+1, host.Skill
	}
	return true
}

// AlsoIn names the other skills in which a finding counts, or is empty.
func (s *Skill) AlsoIn(f *report.Finding) string {
	const named = 3
	sources := make([]string, len(s.Sharers[f]))
	for i, other := range s.Sharers[f] {
		sources[i] = other.Identity.Source
	}
	if len(sources) == 0 {
		return ""
	}
	return "It also counts in " + Some(sources, named) + "."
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

// Detailed reports whether the skill needs a section of its own: it has news
// that does not merely repeat another's.
func (s *Skill) Detailed() bool {
	echoesHost := s.Shared > 0 && s.Gate.Rank() <= s.Host.Gate.Rank() && !s.hasOwnNews()
	return s.Notable() && !echoesHost && !s.isTwin
}
