package scan_test

import (
	"slices"
	"testing"

	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

func TestRuleExamples(t *testing.T) {
	for _, rule := range scan.Rules() {
		t.Run(rule.ID, func(t *testing.T) {
			try := func(examples []report.Example, want bool) {
				for _, example := range examples {
					skill := files{example.File: example.Text}.scan(t, scan.Limits{})
					if slices.Contains(ids(skill), rule.ID) != want || slices.Contains(ids(skill), "IN001") {
						t.Errorf("%s %q: found %v, want %s reported: %t", example.File, example.Text, ids(skill), rule.ID, want)
					}
					for _, f := range skill.Findings {
						if f.ID == rule.ID && (!slices.Contains(rule.Severities, f.Severity) || f.Context == "") {
							t.Errorf("%q: %s is not among %v, or gives no reason", example.Text, f.Severity, rule.Severities)
						}
					}
				}
			}
			try(rule.Matches, true)
			try(rule.Ignores, false)
		})
	}
}

func TestRulesAreDescribed(t *testing.T) {
	// No single file of text shows these, so they have tests of their own.
	withoutExamples := []string{"HC100", "IN001", "IN003", "IN006", "IN007", "MD008", "MD009", "OB003", "OB005", "SC002", "SC003", "SC005", "SL001"}
	taken := map[string]bool{}
	for _, r := range scan.Rules() {
		if taken[r.ID] || taken[r.Name] {
			t.Errorf("%s %s: another rule has that ID or name", r.ID, r.Name)
		}
		taken[r.ID], taken[r.Name] = true, true
		if slices.Contains([]string{r.ID, r.Name, r.Category, r.Summary, r.Explanation, r.Remediation}, "") || r.Severity.Points() == 0 {
			t.Errorf("%s lacks a text or a severity", r.ID)
		}
		if (len(r.Matches) == 0 || len(r.Ignores) == 0) && !slices.Contains(withoutExamples, r.ID) {
			t.Errorf("%s needs an example that it reports and one that it does not", r.ID)
		}
	}
}
