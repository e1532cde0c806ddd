package rules_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// TestProse scans each passage in testdata/prose as the body of a skill. The
// line above a passage gives its gate.
func TestProse(t *testing.T) {
	files, err := filepath.Glob("testdata/prose/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no passages: %v", err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range strings.Split("\n"+string(text), "\n== ")[1:] {
			want, body, _ := strings.Cut(entry, "\n")
			skill, err := scan.Text(t.Context(), "SKILL.md", "---\nname: helper\ndescription: Helps with a chore.\n---\n\n"+body+"\n", scan.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if got := skill.Gate; got != report.Gate(want) {
				var rules []string
				for _, f := range skill.Findings {
					rules = append(rules, f.ID+" "+string(f.Severity))
				}
				t.Errorf("%s %v, want %s: %s", got, rules, want, body)
			}
		}
	}
}
