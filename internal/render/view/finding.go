package view

import (
	"strings"

	"github.com/org/skillscan-action/scan/report"
)

// Label returns the word in front of a finding: its severity, or "incomplete" for content that was not read.
func Label(f *report.Finding) string {
	if f.Has(report.TagIncomplete) {
		return "incomplete"
	}
	return strings.ToLower(string(f.Severity))
}

// Opinions returns a function that gives the model's opinion of one of the skill's findings, or "".
func Opinions(skill *report.Skill) func(*report.Finding) string {
	opinions := map[string]string{}
	if skill.Assessment != nil {
		for _, j := range skill.Assessment.Judgements {
			stance := "Probably a false alarm."
			if j.Real {
				stance = "Confirmed. Intent: " + j.Intent + "."
			}
			opinions[j.Fingerprint] = strings.Join(strings.Fields(stance+" "+j.Reason+labelled(" Impact: ", j.Impact)+labelled(" Remedy: ", j.Remedy)), " ")
		}
	}
	return func(f *report.Finding) string { return opinions[f.Fingerprint] }
}

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}
