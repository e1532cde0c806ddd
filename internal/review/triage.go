package review

import (
	"cmp"
	"slices"

	"github.com/org/skillscan-action/scan/report"
)

// triage lists the units to review, riskiest first, so that the budget is
// spent on those that matter most. It never leaves a unit out for looking
// harmless: an attack that no rule sees is what the review is for.
func triage(skills []report.Skill, all bool, pushed func(*report.Skill) bool) []*unitReview {
	var units []*unitReview
	for i := range skills {
		if reason := reasonToReview(&skills[i], all, pushed); reason != "" {
			units = append(units, &unitReview{skill: &skills[i], reason: reason})
		}
	}
	slices.SortStableFunc(units, func(a, b *unitReview) int {
		return cmp.Or(
			cmp.Compare(b.skill.Risk.Score, a.skill.Risk.Score),
			cmp.Compare(sensitiveCapabilities(b.skill), sensitiveCapabilities(a.skill)))
	})
	return units
}

// reasonToReview says why a unit needs a review. It returns "" for a unit that a pull request or a push did not change.
func reasonToReview(skill *report.Skill, all bool, pushed func(*report.Skill) bool) string {
	switch {
	case skill.Change != nil && skill.Change.Altered():
		return "it differs from the base commit"
	case pushed != nil && pushed(skill):
		return "the push changed it"
	case all, skill.Change == nil && pushed == nil:
		return "this run reviews everything that it scans"
	}
	return ""
}

// sensitiveCapabilities does not count secret variables, because every unit
// that calls an API reads one.
func sensitiveCapabilities(skill *report.Skill) (count int) {
	for _, c := range skill.Capabilities {
		if c.Sensitive && c.Kind != report.Env {
			count++
		}
	}
	return count
}
