package view

import (
	"strings"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/scan/report"
)

// Label returns the word that heads a finding: its severity, unless it stands for unread content.
func Label(f *report.Finding) string {
	if f.Has(report.TagIncomplete) {
		return "incomplete"
	}
	return strings.ToLower(string(f.Severity))
}

// AcceptCommand completes the command that accepts a finding. It is safe
// to paste into a shell whatever the skill is called.
func AcceptCommand(command string, skill *report.Skill, f *report.Finding) string {
	command += " --skill " + escape.Argument(skill.Identity.Source)
	if skill.Upstream != nil {
		command += " --remote all"
	}
	if FromLookup(f.ID) {
		command += " --rule " + escape.Argument(f.ID)
	}
	return command + " --fingerprint " + escape.Argument(f.Fingerprint) + ` --reason "why this is safe"`
}

// Opinions returns a look-up of what the model review made of each of the skill's findings, or "".
func Opinions(skill *report.Skill) func(*report.Finding) string {
	opinions := map[string]string{}
	if skill.Assessment != nil {
		for _, j := range skill.Assessment.Judgements {
			stance := "Doubted."
			if j.Real {
				stance = "Confirmed, intent " + j.Intent + "."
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
