package rules_test

import (
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// scanFiles scans one skill, and gives it a plain SKILL.md if it has none.
func scanFiles(t testing.TB, files map[string]string) report.Skill {
	t.Helper()
	const head = "---\nname: notes\ndescription: Tidies meeting notes. Use when asked to summarise a meeting.\n---\n"
	root := fstest.MapFS{"notes/SKILL.md": {Data: []byte(head)}}
	for name, text := range files {
		if name == "SKILL.md" && !strings.HasPrefix(text, "---") {
			text = head + text
		}
		root[path.Join("notes", name)] = &fstest.MapFile{Data: []byte(text)}
	}
	skills, err := scan.Skills(t.Context(), root, []string{"notes"}, scan.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return skills[0]
}

func ruleIDs(skill report.Skill) (ids []string) {
	for _, f := range skill.Findings {
		ids = append(ids, f.ID)
	}
	return ids
}

// TestFlows reads testdata/flows.txtar. A file named "RULE/case/path" belongs
// to a skill that RULE must block; "warn-RULE", to one that it must only warn
// of; and "quiet", to one that must pass.
func TestFlows(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/flows.txtar")
	if err != nil {
		t.Fatal(err)
	}
	cases := map[string]map[string]string{}
	for _, file := range archive.Files {
		parts := strings.SplitN(file.Name, "/", 3)
		name := parts[0] + "/" + parts[1]
		if cases[name] == nil {
			cases[name] = map[string]string{}
		}
		cases[name][parts[2]] = string(file.Data)
	}
	for name, files := range cases {
		t.Run(name, func(t *testing.T) {
			rule, warns := strings.CutPrefix(path.Dir(name), "warn-")
			want := report.Fail
			if warns {
				want = report.Warn
			} else if rule == "quiet" {
				want = report.Pass
			}
			skill := scanFiles(t, files)
			if skill.Gate != want || rule != "quiet" && !slices.Contains(ruleIDs(skill), rule) {
				t.Errorf("gate %s with %v, want %s", skill.Gate, ruleIDs(skill), want)
			}
		})
	}
}
