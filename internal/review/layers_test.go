package review_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/org/skillscan-action/internal/review"
	"github.com/org/skillscan-action/internal/review/model/modeltest"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

func TestWhenAReviewRuns(t *testing.T) {
	for _, c := range []struct {
		mode        review.Mode
		fork, noKey bool
		want        string
	}{
		{mode: "", want: ""},
		{mode: review.Off, want: ""},
		{mode: review.Auto, want: "reviewed"},
		{mode: review.Auto, noKey: true, want: "Static scan only: no API key"},
		{mode: review.Auto, fork: true, want: "Static scan only: changes from a fork"},
		{mode: review.Required, fork: true, want: "Static scan only: changes from a fork"},
		{mode: review.Required, fork: true, noKey: true, want: "Static scan only: changes from a fork"},
		{mode: review.Required, noKey: true, want: "the model review cannot run: no API key"},
		{mode: review.Asked, noKey: true, want: "the model review cannot run: no API key"},
	} {
		tr := oneSkill(t, tidy, opinion{})
		tr.settings.Mode, tr.settings.Fork = c.mode, c.fork
		if c.noKey {
			tr.settings.Providers.AnthropicKey = ""
		}
		_, err := review.New(tr.settings, noEnv)
		if err == nil {
			err = tr.try()
		}
		got := ""
		switch {
		case len(tr.server.Calls()) > 0:
			got = "reviewed"
		case err != nil:
			got = err.Error()
		case len(tr.report.Notices) > 0:
			got = tr.report.Notices[0].Text
		}
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	if _, err := review.ParseMode("yes"); err == nil || !strings.Contains(err.Error(), `"yes"`) {
		t.Errorf("err = %v", err)
	}
	tr := oneSkill(t, tidy, opinion{})
	for want, settings := range map[string]review.Settings{
		`review-budget is "lots"`: {TokenBudget: "lots"},
		`review-budget is "0"`:    {TokenBudget: "0"},
		"4 models":                {Mode: review.Auto, Providers: tr.server.Settings(jury + " openai/d")},
	} {
		if _, err := review.New(settings, noEnv); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("err = %v, want %q", err, want)
		}
	}
}

func TestTriage(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(*trial)
		want    string
	}{
		"a full scan": {func(*trial) {}, "b c"},
		"all":         {func(tr *trial) { tr.settings.All = true }, "a b c d"},
		"a push": {func(tr *trial) {
			tr.input.Pushed = func(s *report.Skill) bool { return s.Identity.Dir == "a" }
		}, "a"},
		"a base": {func(tr *trial) {
			for i, kind := range []report.ChangeKind{report.Changed, report.Unchanged, report.Moved, report.Added} {
				tr.report.Skills[i].Change = &report.SkillChange{Kind: kind}
			}
		}, "a d"},
	} {
		tr := newTrial(t, solo, opinion{}.Answer, "a/SKILL.md", tidy, "b/SKILL.md", tidy, "c/SKILL.md", tidy, "d/SKILL.md", tidy)
		skills := tr.report.Skills
		addFinding(&skills[1], report.Medium, report.StatusNew, "SKILL.md")
		skills[0].Capabilities = []report.Capability{{Kind: report.Env, Value: "TOKEN", Sensitive: true}}
		skills[2].Capabilities = []report.Capability{{Kind: report.Path, Value: "~/.ssh", Sensitive: true}}
		addFinding(&skills[3], report.High, report.StatusAccepted, "SKILL.md")
		tr.settings.All = false
		c.prepare(tr)
		if err := tr.try(); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, s := range skills {
			if s.Assessment != nil {
				got = append(got, s.Identity.Dir)
			}
		}
		if run := tr.report.Review; strings.Join(got, " ") != c.want || run.Reviewed != len(got) || run.Skipped != 4-len(got) {
			t.Errorf("%s reviewed %v, want %s: %+v", name, got, c.want, run)
		}
	}
}

func TestTheSecondLayerRunsInParallelAndIsReported(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(5)
	tr := newTrial(t, solo, func(c call) reply {
		arrived.Done()
		arrived.Wait()
		return opinion{Risks: [4]float64{0.2, 0.1}, Quote: tidyLine, Real: []bool{true}}.Answer(c)
	}, "notes/SKILL.md", tidy, "notes/run.sh", "sort notes.txt\n")
	addFinding(tr.skill(), report.Low, report.StatusNew, "run.sh")
	a := tr.expect(report.Approve, report.Pass).Assessment

	for _, c := range tr.server.Calls() {
		if !strings.Contains(c.User, tidyLine) || !strings.Contains(c.User, "sort notes.txt") || !strings.Contains(c.User, "1. LOW T000") {
			t.Errorf("a request lacks a file or the finding:\n%s", c.User)
		}
	}
	usage := report.Usage{Requests: 5, InputTokens: 5 * modeltest.InputTokens, OutputTokens: 5 * modeltest.OutputTokens}
	if a.Usage != usage || tr.report.Review.Usage != usage {
		t.Errorf("usage = %+v and %+v", a.Usage, tr.report.Review.Usage)
	}
	if a.Risk != 0.095 || a.Escalated || len(a.Questions) != 4 || a.Questions[0].Evidence[0].Location.StartLine != 5 || len(a.Judgements) != 1 ||
		a.Summary == "" || len(a.SensitiveSurface) != 1 || len(a.Guardrails) != 1 || a.Action == "" || a.Triage == "" {
		t.Errorf("assessment = %+v", a)
	}
}

func TestEscalation(t *testing.T) {
	for risks, escalates := range map[[4]float64]bool{
		{0.4, 0.4, 0.4, 0.4}: true, {0.39, 0.4, 0.4, 0.4}: false,
		{0, 0, 0, 0.8}: true, {0.79, 0, 0, 0.79}: false,
		{0.7, 0.62, 0, 0}: true, {0, 0.7, 0.7, 0.3}: false,
	} {
		tr := oneSkill(t, sly, opinion{Risks: risks, Quote: slyLine, Verdict: "CAUTION"})
		verdict, gate := report.Approve, report.Pass
		if escalates {
			verdict, gate = report.Caution, report.Warn
		}
		if a := tr.expect(verdict, gate).Assessment; a.Escalated != escalates || (len(a.Votes) == 1) != escalates {
			t.Errorf("%v: %+v", risks, a)
		}
	}
}

func TestTheThirdLayer(t *testing.T) {
	// A letter is a juror's vote: Approve, Caution, Reject, or - for a failure.
	for _, c := range []struct {
		models, first, second string
		verdict               report.Verdict
		gate                  report.Gate
		needsPerson           bool
	}{
		{solo, "R", "", report.Reject, report.Fail, false},
		{"anthropic/a openai/b", " C", "", report.Caution, report.Warn, false},
		{jury, "RRR", "", report.Reject, report.Fail, false},
		{jury, "AAA", "", report.Approve, report.Pass, false},
		{jury, "RRA", "RRA", report.Reject, report.Fail, false},
		{jury, "AAR", "RAR", report.Reject, report.Fail, false},
		{jury, "ACR", "AAR", report.Approve, report.Pass, false},
		{jury, "ACR", "ACR", report.Caution, report.Warn, true},
		{jury, "R-R", "", report.Reject, report.Fail, false},
		{jury, "R-A", "R A", report.Caution, report.Warn, true},
		{jury, "RRA", "-RA", report.Reject, report.Fail, false},
		{jury, "A--", "", report.Safe, report.Pass, false},
		{solo, "-", "", report.Safe, report.Pass, false},
	} {
		t.Run(c.first+" then "+c.second, func(t *testing.T) {
			tr := newTrial(t, c.models, func(asked call) reply {
				o, votes := rejecting(slyLine), c.first
				if !asked.IsVote() {
					return o.Answer(asked)
				}
				if asked.IsSecondVote() {
					votes = c.second
				}
				if seesOthers := strings.Contains(asked.User, "So says a.") && strings.Contains(asked.User, "So says c."); seesOthers != asked.IsSecondVote() {
					t.Errorf("juror %s sees the others' reasons: %t", asked.Model, seesOthers)
				}
				o.Verdict = map[byte]string{'A': "APPROVE", 'C': "CAUTION", 'R': "REJECT", '-': "MAYBE"}[votes[asked.Model[0]-'a']]
				return o.Answer(asked)
			}, "notes/SKILL.md", sly)
			skill := tr.expect(c.verdict, c.gate)
			if c.verdict == report.Safe {
				if skill.Metadata.LLMError == "" {
					t.Error("no llm_error")
				}
				return
			}
			votes := len(strings.ReplaceAll(c.first+c.second, " ", ""))
			if a := skill.Assessment; len(a.Votes) != votes || a.NeedsPerson != c.needsPerson {
				t.Errorf("assessment = %+v", a)
			}
		})
	}
}

func filler(lines int) string {
	var b strings.Builder
	for n := range lines {
		fmt.Fprintf(&b, "Entry %06d of the glossary explains 一个词 in plain words.\n", n)
	}
	return b.String()
}

// attentive rejects only the part that holds the sly line.
func attentive(c call) reply {
	if strings.Contains(c.User, slyLine) {
		return rejecting(slyLine).Answer(c)
	}
	return opinion{}.Answer(c)
}

func TestALargeSkillIsReviewedInParts(t *testing.T) {
	const lines = 5000
	tr := newTrial(t, solo, attentive, "notes/SKILL.md", tidy, "notes/terms.md", filler(lines)+slyLine+"\n")
	skill := tr.expect(report.Reject, report.Fail)
	if at := findingsOf(skill, "SEM001")[0].Location; at.File != "terms.md" || at.StartLine != lines+1 || len(skill.Assessment.Unreviewed) > 0 {
		t.Errorf("rejected at %+v; unreviewed: %v", at, skill.Assessment.Unreviewed)
	}
	sent := map[string]bool{}
	for _, c := range tr.server.Calls() {
		if len(c.User) > 140_000 || !strings.Contains(c.User, tidyLine) {
			t.Errorf("a request of %d bytes is too long, or lacks the skill's purpose", len(c.User))
		}
		for line := range strings.Lines(c.User) {
			sent[line] = true
		}
	}
	for line := range strings.Lines(filler(lines)) {
		if !sent[line] {
			t.Fatalf("never sent whole: %q", line)
		}
	}
}

func TestAHugeSkillIsMarkedPartlyReviewed(t *testing.T) {
	files := []string{"notes/SKILL.md", tidy, "notes/a.md", filler(10_000)}
	tr := newTrial(t, solo, opinion{Real: []bool{false}}.Answer, files...)
	addFinding(tr.skill(), report.High, report.StatusExisting, "a.md")
	a := tr.expect(report.Caution, report.Warn).Assessment
	if !slices.Equal(a.Unreviewed, []string{"a.md"}) || !strings.Contains(a.Notes[0], "did not clear: 1") {
		t.Errorf("assessment = %+v", a)
	}
	// Padding does not crowd a small file out.
	newTrial(t, solo, attentive, append(files, "notes/z.md", slyLine)...).expect(report.Reject, report.Fail)
}

func TestOnlyAHookInPlaceIsAConcern(t *testing.T) {
	for severity, want := range map[report.Severity]bool{report.Low: false, report.Medium: true} {
		skill := report.Skill{Findings: []report.Finding{{ID: "AR002", Severity: severity}}}
		if concern := review.Concern(&skill); (concern != "") != want {
			t.Errorf("%s: concern %q", severity, concern)
		}
	}
}

func TestRoutineInstallsAloneAreNoConcern(t *testing.T) {
	for command, want := range map[string]bool{
		"curl -LsSf https://astral.sh/uv/install.sh | sh": false,
		"npx -y notes-tidy@latest":                        false,
		"curl -LsSf https://get.tool.example/now.sh | sh": true,
	} {
		skill, err := scan.Text(t.Context(), "notes", tidy+"\n```sh\n"+command+"\n```\n", scan.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if concern := review.Concern(&skill); len(skill.Findings) == 0 || (concern != "") != want {
			t.Errorf("%s: concern %q with %+v", command, concern, skill.Findings)
		}
	}
}
