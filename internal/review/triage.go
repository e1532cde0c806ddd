package review

import (
	"cmp"
	"slices"

	"github.com/org/skillscan-action/scan/report"
)

// candidate is a skill that triage sends on.
type candidate struct {
	skill  *report.Skill
	reason string
	// accepted says that the baseline accepts a rejection of this content.
	accepted bool
}

// triage chooses the skills to review, riskiest first, so that a spent budget
// leaves out those that matter least.
func triage(skills []report.Skill, all bool, pushed func(*report.Skill) bool) []candidate {
	var chosen []candidate
	for i := range skills {
		skill, reason := &skills[i], ""
		switch {
		case skill.Change != nil:
			if skill.Change.Altered() {
				reason = "it differs from the base commit"
			}
		case pushed != nil:
			if pushed(skill) {
				reason = "the push changed it"
			}
		default:
			reason = Concern(skill)
		}
		if all {
			reason = cmp.Or(reason, "every skill is reviewed")
		}
		if reason != "" {
			chosen = append(chosen, candidate{skill: skill, reason: reason})
		}
	}
	slices.SortStableFunc(chosen, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.skill.Risk.Score, a.skill.Risk.Score), cmp.Compare(sensitivity(b.skill), sensitivity(a.skill)))
	})
	return chosen
}

// Concern says why a full scan sends a skill on to review, or is empty if it does not.
func Concern(skill *report.Skill) string {
	switch {
	case slices.ContainsFunc(skill.Findings, needsJudging):
		return "it has static findings"
	case sensitivity(skill) > 0:
		return "it has sensitive capabilities"
	}
	return ""
}

// needsJudging leaves out an unpinned package and a known vendor's installer. The
// risk of both lies in what will be downloaded, which a model cannot see either.
// It also leaves out an example of a hook, which does nothing where it stands.
func needsJudging(f report.Finding) bool {
	routine := (f.ID == "DP001" || f.ID == "DC002") && f.Severity.Points() < report.High.Points()
	example := f.ID == "AR002" && f.Severity == report.Low
	return f.Status != report.StatusAccepted && !routine && !example
}

// sensitivity leaves out secret variables: any skill that calls an API reads
// one, and the rules already follow where it goes.
func sensitivity(skill *report.Skill) (count int) {
	for _, c := range skill.Capabilities {
		if c.Sensitive && c.Kind != report.Env {
			count++
		}
	}
	return count
}
