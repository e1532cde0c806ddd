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
		if got, _, _ := strings.Cut(written(t, report.New(skills), summary.Options{Accept: "accept"}), "\n"); got != "## "+want {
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
