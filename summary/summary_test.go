package summary_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/skillscan-action/internal/render/reporttest"
	"github.com/org/skillscan-action/scan/report"
	"github.com/org/skillscan-action/summary"
)

func written(t *testing.T, r *report.Report, options summary.Options) string {
	t.Helper()
	var out strings.Builder
	if err := summary.Write(&out, r, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func finding(severity report.Severity, tags ...string) report.Finding {
	f := reporttest.Finding("R"+string(severity), severity, "A "+strings.ToLower(string(severity))+" thing", reporttest.At("SKILL.md", 1, "«x»"))
	f.Tags = tags
	return f
}

func TestTheFirstLineAnswers(t *testing.T) {
	skill := func(failOn report.FailOn, findings ...report.Finding) report.Skill {
		s := reporttest.Skill("a", findings...)
		s.Metadata.FailOn = failOn
		s.Assess()
		return s
	}
	high, critical, unread := finding(report.High), finding(report.Critical), finding(report.Medium, report.TagIncomplete)
	for want, skills := range map[string][]report.Skill{
		"⚠️ Nothing was checked: no skills were scanned":                          nil,
		"✅ Ready to merge: all 2 skills pass":                                     {skill(""), skill("", finding(report.Low))},
		"⚠️ Merge with care: 2 skills need a look, 1 passes":                      {skill(""), skill("", high), skill("", high)},
		"❌ Do not merge: 1 skill could not be read in full":                       {skill("", unread, finding(report.Low))},
		"❌ Do not merge: 1 skill is blocked":                                      {skill("", unread, critical)},
		"❌ Do not merge: 1 skill is outside its policy":                           {skill("", unread, finding(report.High, report.TagPolicy))},
		"❌ Do not merge: 2 skills are blocked":                                    {skill(report.FailOnCaution, high), skill(report.FailOnNever, critical)},
		"⚠️ Unsafe to merge, though the gate is not enforced: 1 skill is blocked": {skill(report.FailOnNever, critical)},
	} {
		r := report.New(skills)
		if page := written(t, r, summary.Options{Accept: "accept"}); strings.Contains(page, "erge") {
			t.Errorf("with no base there is nothing to merge, but the summary is\n%s", page)
		}
		r.Changes = &report.Changes{Base: "abc"}
		if got, _, _ := strings.Cut(written(t, r, summary.Options{Accept: "accept"}), "\n"); got != "## "+want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	edits := report.New([]report.Skill{skill("")})
	edits.Changes = &report.Changes{Controls: []report.ControlChange{{Path: "ci.yml", Control: report.ControlWorkflow, Kind: report.Changed}}}
	if page := written(t, edits, summary.Options{Accept: "accept"}); !strings.HasPrefix(page, "## ⚠️ Merge once you have read") {
		t.Errorf("with a changed workflow the summary is\n%s", page)
	}
	vetted := written(t, report.New([]report.Skill{skill("", critical)}), summary.Options{})
	if !strings.HasPrefix(vetted, "## ❌ Do not install:") || strings.Contains(vetted, "--fingerprint") {
		t.Errorf("outside a repository the summary is\n%s", vetted)
	}
}

// inOrder checks that a page has each part after the one before it.
func inOrder(t *testing.T, page string, parts ...string) {
	t.Helper()
	rest, found := page, false
	for _, part := range parts {
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or too early in\n%s", part, page)
		}
	}
}

func TestABlockedSkillOpensWithWhatBlocksIt(t *testing.T) {
	skill := reporttest.Skill("a", finding(report.High), finding(report.Low, report.TagIncomplete), finding(report.High), finding(report.Critical))
	skill.Capabilities = []report.Capability{{Kind: report.Host, Value: "a.example"}, {Kind: report.Env, Value: "NPM_TOKEN", Sensitive: true}}
	page := written(t, report.New([]report.Skill{skill}), summary.Options{})
	inOrder(t, page, "To pass, fix these 2 findings.", "A critical thing", "A low thing",
		"<summary>2 other findings, which do not block", "RHIGH", "A high thing", "A high thing", "</details>", "NPM_TOKEN", "a.example")
	if n := strings.Count(page, "How to fix RHIGH"); n != 1 {
		t.Errorf("the advice for one rule is given %d times", n)
	}
}

func TestFindingsThatAddUpAreCausesUntilTheRestPass(t *testing.T) {
	var findings []report.Finding
	for i := range 4 { // 8 points each, and 21 warns
		findings = append(findings, reporttest.Finding(fmt.Sprint("R", i), report.Medium, "A thing", reporttest.At("SKILL.md", i+1, "«x»")))
	}
	skill := reporttest.Skill("a", findings...)
	for failOn, want := range map[report.FailOn]string{
		report.FailOnBlock:   "To clear it, fix these 2 findings.",
		report.FailOnCaution: "To pass, fix these 2 findings.",
		report.FailOnAny:     "To pass, fix these 4 findings.",
	} {
		skill.Metadata.FailOn = failOn
		skill.Assess()
		inOrder(t, written(t, report.New([]report.Skill{skill}), summary.Options{}), want)
	}
}

func TestAVerdictWorseThanTheGateIsExplained(t *testing.T) {
	old := finding(report.Critical)
	old.Status = report.StatusExisting
	r := report.New([]report.Skill{reporttest.Skill("a", old), reporttest.Skill("b", old, finding(report.High))})
	inOrder(t, written(t, r, summary.Options{}), "caution | DO_NOT_INSTALL (old findings)", "pass | DO_NOT_INSTALL (old findings)")
}

func TestTheWorstSurvivesEveryLimit(t *testing.T) {
	long := strings.Repeat("\x01`", 400)
	r := report.New(nil)
	r.Changes = &report.Changes{Base: "abc"}
	for i := range 10_000 {
		r.Skills = append(r.Skills, reporttest.Skill(fmt.Sprint("mild-", i), finding(report.High)))
	}
	flood := reporttest.Skill("flood" + long)
	for range 300 {
		flood.Findings = append(flood.Findings, reporttest.Finding("F", report.Critical, long, reporttest.At(long, 1, "«"+long[:160]+"»")))
		r.Notices = append(r.Notices, report.Notice{Warning: true, Text: long}, report.Notice{Text: long})
		r.Changes.Controls = append(r.Changes.Controls, report.ControlChange{Path: long, Control: report.ControlWorkflow, Kind: report.Added})
	}
	flood.Assess()
	r.Skills, r.Gate = append(r.Skills, flood, reporttest.Skill("thief", finding(report.Critical))), report.Fail
	for _, limit := range []int{summary.JobLimit, summary.CommentLimit} {
		page := written(t, r, summary.Options{Limit: limit, Accept: "accept"})
		if len(page) > limit || len(page) < limit/2 || strings.Count(page, "<details>") != strings.Count(page, "</details>") {
			t.Errorf("a limit of %d gave %d bytes, or an open fold", limit, len(page))
		}
		for _, want := range []string{"| `thief` |", "### ❌ `thief`", "accept --skill thief", "no room for the details of", "10,000 need a look"} {
			if !strings.Contains(page, want) {
				t.Errorf("a limit of %d lost %q", limit, want)
			}
		}
	}
}
