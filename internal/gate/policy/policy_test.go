package policy_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/org/skillscan-action/internal/gate/policy"
	"github.com/org/skillscan-action/internal/render/reporttest"
	"github.com/org/skillscan-action/scan"
)

func parse(t *testing.T, text string) *policy.Policy {
	t.Helper()
	p, err := policy.Parse("p.yml", []byte(text), emptyFiles)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func profile(t *testing.T, p *policy.Policy, dir string) *scan.Profile {
	t.Helper()
	profile, err := p.Profile(dir)
	if err != nil {
		t.Fatal(err)
	}
	return profile
}

// found scans a skill under the policy, and lists the rules and severities of its findings.
func found(t *testing.T, p *policy.Policy, dir, body string) string {
	t.Helper()
	text := fmt.Sprintf("---\nname: %s\ndescription: Formats tables.\n---\n%s\n", dir[strings.LastIndex(dir, "/")+1:], body)
	skills, err := scan.Skills(t.Context(), fstest.MapFS{dir + "/SKILL.md": {Data: []byte(text)}}, []string{dir}, scan.Options{Profile: p.Profile})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, f := range skills[0].Findings {
		names = append(names, f.ID+" "+string(f.Severity))
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

func TestVersion1OpensWholeHoweverItIsSaved(t *testing.T) {
	frozen, err := os.ReadFile("testdata/version1.yml")
	if err != nil {
		t.Fatal(err)
	}
	for name, data := range reporttest.Resaved(strings.ReplaceAll(string(frozen), "\r", "")) {
		t.Run(name, func(t *testing.T) {
			p := parse(t, string(data))
			for dir, want := range map[string]string{
				"skills/own":    "caution: HC100 CRITICAL, ORG001 MEDIUM",
				"skills/pinned": "caution: HC100 HIGH, ORG001 HIGH",
				"vendor/theirs": "never: ",
			} {
				if got := fmt.Sprintf("%s: %s", p.FailOn(dir), found(t, p, dir, "Ask prod-db about Project  Nightjar.")); got != want {
					t.Errorf("%s has %q, want %q", dir, got, want)
				}
			}
			if profile(t, p, "a/fixtures/b") != nil || profile(t, p, "drafts/b") != nil {
				t.Error("an excluded skill has a profile")
			}
			if got, want := profile(t, p, "skills/pinned").Limits, (scan.Limits{FileSize: 64 << 20, Files: 7, Nesting: 8, Expansion: 1e9, Findings: 5000}); got != want {
				t.Errorf("the limits are %+v, want %+v", got, want)
			}
			const want = "{ORG001 production-database custom MEDIUM 0.5 Names the production database Skills must not reach production data. Use the replica. [] [] []}"
			if got := fmt.Sprint(p.Rules()[len(policy.Rules())]); got != want {
				t.Errorf("the custom rule is %s", got)
			}
			skill := able("skills/pinned", "host api.example.com", "host other.example")
			if got := breaches(p, &skill); !slices.Equal(got, []string{"PL002 SKILL.md:1", "PL001 run.sh:2"}) {
				t.Errorf("the breaches are %q", got)
			}
		})
	}
}

func TestSettingsReachTheRules(t *testing.T) {
	const link, rule = "A table to compare with is at https://tables.ngrok.io/in today.", "custom_rules:\n  - id: X1\n    severity: low\n    pattern: table to\n"
	for text, want := range map[string]string{
		"":                                      "LK007 HIGH",
		"# only a comment\n---\n":               "LK007 HIGH",
		"exclude:\nrules:\nskills:\n":           "LK007 HIGH",
		"trusted_domains: '*.Tables.ngrok.io.'": "",
		"rules: {lk007: OFF}":                   "",
		"rules: {LK007: low}":                   "LK007 LOW",
		rule + "    summary: Note: this\n":      "LK007 HIGH, X1 LOW",
		"rules: {X1: off}\nskills:\n- match: other\n  " + strings.ReplaceAll(rule, "\n", "\n  ") + "    summary: S\n": "LK007 HIGH",
		"skills:\n- {match: other, rules: &quiet {LK007: off}}\n- {match: skills/*, rules: *quiet}":                   "",
	} {
		if got := found(t, parse(t, text), "skills/tables", link); got != want {
			t.Errorf("%s\nfinds %q, want %q", text, got, want)
		}
	}
}

func TestGlobs(t *testing.T) {
	dirs := []string{".", ".claude/skills/a", "skills/a", "skills/a/nested", "skills/ab", "skills/[x]"}
	for glob, want := range map[string]string{
		".":                 ".",
		"**":                strings.Join(dirs, " "),
		".*":                ".claude/skills/a",
		"skills/a":          "skills/a skills/a/nested",
		"./skills/a/":       "skills/a skills/a/nested",
		"/skills/a/**":      "skills/a skills/a/nested",
		"skills/a/SKILL.md": "skills/a skills/a/nested",
		"**/a":              ".claude/skills/a skills/a skills/a/nested",
		"skills/{ab,zz}":    "skills/ab",
		`skills/\[x\]`:      "skills/[x]",
		"**/*.py":           "",
	} {
		p := parse(t, "")
		if err := p.AddExcludes([]string{glob}); err != nil {
			t.Fatal(err)
		}
		excluded := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return profile(t, p, dir) != nil })
		if got := strings.Join(excluded, " "); got != want {
			t.Errorf("%s excludes %q, want %q", glob, got, want)
		}
	}
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	const rule = "custom_rules:\n- severity: low\n  summary: S\n"
	for text, want := range map[string]string{
		"- a":                                       "1: the policy must be written as key: value",
		"later: 1\nversion: 2":                      `2: this skillscan reads version 1 of the policy, not "2"`,
		"\nfail-on: never":                          `2: unknown key "fail-on" in the policy: the keys are version, extend, exclude, skills, fail_on,`,
		"osv: true":                                 `1: unknown key "osv"`,
		"fail_on: sometimes":                        `1: fail_on is "sometimes", but must be one of block, caution, any, never`,
		"fail_on: never\nfail_on: block":            `2: "fail_on" is already set on line 1`,
		"fail_on: never\n---\nexclude: a":           "2: a second YAML document",
		"exclude:\n- a\n- '[b'":                     `3: exclude: the glob "[b" is malformed`,
		"exclude: ['!a']":                           "1: exclude: the glob \"!a\" starts with !",
		"exclude:\n- !a b":                          "2: an entry of exclude starts with !",
		"exclude: [../a]":                           `1: exclude: the glob "../a" leads out`,
		"exclude:\n- a\n- **/b":                     "3: not valid YAML: a value that starts with * needs quotes",
		"exclude:\n- a\n- *-old":                    "3: not valid YAML: a value that starts with * needs quotes",
		"exclude:\n\t- a":                           "2: not valid YAML: YAML is indented with spaces",
		"\n\nexclude: a\x01":                        "3: not valid YAML: control characters",
		"harmful_terms:\n- ''":                      "2: an entry of harmful_terms is empty",
		"trusted_domains: [https://a.example]":      `1: trusted_domains: "https://a.example" is not a domain`,
		"trusted_domains: ['*']":                    `1: trusted_domains: "*" is not a domain`,
		"rules:\n  LK007: off\n  DC02: off":         "3: no rule is called \"DC02\": `skillscan rules` lists them",
		"rules: {PL001: off}":                       "1: the rule PL001 cannot be changed",
		"rules: {HC100: off, banned-term: low}":     "1: the rule HC100 is set twice",
		"rules: {HC100: severe}":                    `1: HC100 is "severe", but must be one of off,`,
		rule + "  id: X":                            "2: a custom rule needs id, severity, summary and pattern",
		rule + "  id: HC100":                        `4: "HC100" is taken`,
		rule + "  pattern: (a":                      "4: pattern: missing closing )",
		rule + `  pattern: "\d"`:                    "4: not valid YAML: a backslash needs single quotes",
		rule + "  confidence: 80":                   "4: confidence must be a number above 0",
		"limits: {file_size: 3 floppies}":           "1: file_size must be a size",
		"limits: {files: 0}":                        "1: files must be a whole number",
		"allow: {hosts: [https://a.example]}":       "1: hosts: \"https://a.example\" is a URL",
		"skills:\n- fail_on: never":                 "2: an entry of skills needs match",
		"skills:\n- match: a\n  digest: abc":        "3: digest must be sha256:",
		"skills:\n- match: a\n  inherit: sometimes": "3: inherit must be true or false",
		"harmful_terms: &l [" + strings.Repeat("a,", 2000) + "]\nskills: [" + strings.Repeat("{match: a, harmful_terms: *l},", 2000) + "]": "1: aliases repeat too much",
	} {
		if _, err := policy.Parse("p.yml", []byte(text), emptyFiles); err == nil || !strings.HasPrefix(err.Error(), "p.yml:"+want) {
			t.Errorf("%.200s\ngot the error %v, want %s", text, err, want)
		}
	}
}

func TestTheManualsExamplesWork(t *testing.T) {
	for _, example := range reporttest.Examples(t, "../../../docs/policy.md", "yaml") {
		if profile(t, parse(t, example), "skills/release") == nil {
			t.Errorf("this example excludes the skill:\n%s", example)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("skills:\n- match: [a/**, 'b\\[']\n  rules: {HC100: off}\n  harmful_terms: &t [é]\n  allow: {env: *t}\nlimits: {file_size: 1MB}\n")
	f.Add("custom_rules:\n- id: X\n  severity: low\n  pattern: a\n  summary: a: b\n")
	f.Fuzz(func(t *testing.T, text string) {
		// A mistake that is found only later has no line.
		if p, err := policy.Parse("fuzz", []byte(text), emptyFiles); err == nil {
			profile(t, p, "a/b")
		}
	})
}

func emptyFiles(string) ([]byte, error) { return []byte{}, nil }
