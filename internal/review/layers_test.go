package review_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/org/skillscan-action/internal/review"
	"github.com/org/skillscan-action/internal/review/model/modeltest"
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
		fx := oneSkill(t, tidy, opinion{})
		fx.settings.Mode, fx.settings.Fork = c.mode, c.fork
		if c.noKey {
			fx.settings.Providers.AnthropicKey = ""
		}
		_, err := review.New(fx.settings, noEnv)
		if err == nil {
			err = fx.try()
		}
		got := ""
		switch {
		case len(fx.server.Calls()) > 0:
			got = "reviewed"
		case err != nil:
			got = err.Error()
		case len(fx.report.Notices) > 0:
			got = fx.report.Notices[0].Text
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
	fx := oneSkill(t, tidy, opinion{})
	for want, settings := range map[string]review.Settings{
		`review-budget is "lots"`: {TokenBudget: "lots"},
		`review-budget is "0"`:    {TokenBudget: "0"},
		"4 models":                {Mode: review.Auto, Providers: fx.server.Settings(threeModels + " openai/d")},
	} {
		if _, err := review.New(settings, noEnv); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("err = %v, want %q", err, want)
		}
	}
}

func TestTriage(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(*fixture)
		want    string
	}{
		"a full scan": {func(*fixture) {}, "a b c d"},
		"review-all": {func(fx *fixture) {
			fx.settings.All, fx.input.Pushed = true, func(*report.Skill) bool { return false }
		}, "a b c d"},
		"a push": {func(fx *fixture) {
			fx.input.Pushed = func(s *report.Skill) bool { return s.Identity.Dir == "a" }
		}, "a"},
		"a base": {func(fx *fixture) {
			for i, kind := range []report.ChangeKind{report.Changed, report.Unchanged, report.Moved, report.Added} {
				fx.report.Skills[i].Change = &report.SkillChange{Kind: kind}
			}
		}, "a d"},
	} {
		fx := newFixture(t, oneModel, opinion{}.Answer, "a/SKILL.md", tidy, "b/SKILL.md", tidy, "c/SKILL.md", tidy, "d/SKILL.md", tidy)
		skills := fx.report.Skills
		addFinding(&skills[1], report.Medium, report.StatusNew, "SKILL.md")
		c.prepare(fx)
		if err := fx.try(); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, s := range skills {
			if s.Assessment != nil {
				got = append(got, s.Identity.Dir)
			}
		}
		if run := fx.report.Review; strings.Join(got, " ") != c.want || run.Reviewed != len(got) || run.Skipped != 4-len(got) {
			t.Errorf("%s reviewed %v, want %s: %+v", name, got, c.want, run)
		}
	}
}

func TestQuestionsAreAskedInParallelAndReported(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(5)
	fx := newFixture(t, oneModel, func(c call) reply {
		arrived.Done()
		arrived.Wait()
		return opinion{Risks: [4]float64{0.2, 0.1}, Quote: tidyLine, Real: []bool{true}}.Answer(c)
	}, "notes/SKILL.md", tidy, "notes/run.sh", "sort notes.txt\n")
	addFinding(fx.skill(), report.Low, report.StatusNew, "run.sh")
	a := fx.expect(report.Approve, report.Pass).Assessment

	for _, c := range fx.server.Calls() {
		if !strings.Contains(c.User, tidyLine) || !strings.Contains(c.User, "sort notes.txt") || !strings.Contains(c.User, "1. LOW T000") {
			t.Errorf("a request lacks a file or the finding:\n%s", c.User)
		}
	}
	usage := report.Usage{Requests: 5, InputTokens: 5 * modeltest.InputTokens, OutputTokens: 5 * modeltest.OutputTokens}
	if a.Usage != usage || fx.report.Review.Usage != usage {
		t.Errorf("usage = %+v and %+v", a.Usage, fx.report.Review.Usage)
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
		fx := oneSkill(t, sly, opinion{Risks: risks, Quote: slyLine, Verdict: "CAUTION"})
		verdict, gate := report.Approve, report.Pass
		if escalates {
			verdict, gate = report.Caution, report.Warn
		}
		if a := fx.expect(verdict, gate).Assessment; a.Escalated != escalates || (len(a.Votes) == 1) != escalates {
			t.Errorf("%v: %+v", risks, a)
		}
	}
}

func TestVoting(t *testing.T) {
	// A letter is a voter's vote: Approve, Caution, Reject, or - for a failure.
	for _, c := range []struct {
		models, first, second string
		verdict               report.Verdict
		gate                  report.Gate
		needsPerson           bool
	}{
		{oneModel, "R", "", report.Reject, report.Fail, false},
		{"anthropic/a openai/b", " C", "", report.Caution, report.Warn, false},
		{threeModels, "RRR", "", report.Reject, report.Fail, false},
		{threeModels, "AAA", "", report.Approve, report.Pass, false},
		{threeModels, "RRA", "RRA", report.Reject, report.Fail, false},
		{threeModels, "AAR", "RAR", report.Reject, report.Fail, false},
		{threeModels, "ACR", "AAR", report.Approve, report.Pass, false},
		{threeModels, "ACR", "ACR", report.Caution, report.Warn, true},
		{threeModels, "R-R", "", report.Reject, report.Fail, false},
		{threeModels, "R-A", "R A", report.Caution, report.Warn, true},
		{threeModels, "RRA", "-RA", report.Reject, report.Fail, false},
		{threeModels, "A--", "", report.Caution, report.Warn, true},
		{oneModel, "-", "", report.Caution, report.Warn, true},
	} {
		t.Run(c.first+" then "+c.second, func(t *testing.T) {
			fx := newFixture(t, c.models, func(asked call) reply {
				o, votes := rejecting(slyLine), c.first
				if !asked.IsVote() {
					return o.Answer(asked)
				}
				if asked.IsSecondVote() {
					votes = c.second
				}
				if seesOthers := strings.Contains(asked.User, "So says a.") && strings.Contains(asked.User, "So says c."); seesOthers != asked.IsSecondVote() {
					t.Errorf("voter %s sees the others' reasons: %t", asked.Model, seesOthers)
				}
				o.Verdict = map[byte]string{'A': "APPROVE", 'C': "CAUTION", 'R': "REJECT", '-': "MAYBE"}[votes[asked.Model[0]-'a']]
				return o.Answer(asked)
			}, "notes/SKILL.md", sly)
			skill := fx.expect(c.verdict, c.gate)
			if tooFewVotes := c.first == "A--" || c.first == "-"; (skill.Metadata.LLMError != "") != tooFewVotes {
				t.Errorf("llm_error = %q", skill.Metadata.LLMError)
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
	fx := newFixture(t, oneModel, attentive, "notes/SKILL.md", tidy, "notes/terms.md", filler(lines)+slyLine+"\n")
	skill := fx.expect(report.Reject, report.Fail)
	if at := findingsOf(skill, "SEM001")[0].Location; at.File != "terms.md" || at.StartLine != lines+1 || len(skill.Assessment.Unreviewed) > 0 {
		t.Errorf("rejected at %+v; unreviewed: %v", at, skill.Assessment.Unreviewed)
	}
	sent := map[string]bool{}
	for _, c := range fx.server.Calls() {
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
	fx := newFixture(t, oneModel, opinion{Real: []bool{false}}.Answer, files...)
	addFinding(fx.skill(), report.High, report.StatusExisting, "a.md")
	a := fx.expect(report.Caution, report.Warn).Assessment
	if !slices.Equal(a.Unreviewed, []string{"a.md"}) || !strings.Contains(a.Notes[0], "did not clear: 1") {
		t.Errorf("assessment = %+v", a)
	}
	// Padding does not crowd a small file out.
	newFixture(t, oneModel, attentive, append(files, "notes/z.md", slyLine)...).expect(report.Reject, report.Fail)
}

func TestEveryPartStartsWithTheUnitsPurpose(t *testing.T) {
	const purpose = "Tidies meeting notes."
	for main, command := range map[string]string{
		".claude-plugin/plugin.json": "commands/terms.md", "AGENTS.md": ".claude/commands/terms.md", "CLAUDE.md": ".claude/commands/terms.md",
	} {
		fx := newFixture(t, oneModel, attentive, main, purpose, command, filler(3000)+slyLine+"\n")
		if at := findingsOf(fx.expect(report.Reject, report.Fail), "SEM001")[0].Location; at.File != command || fx.skill().IsSkill() {
			t.Errorf("%s: rejected at %+v", main, at)
		}
		for _, c := range fx.server.Calls() {
			if !strings.Contains(c.User, purpose) {
				t.Errorf("%s: a request lacks the purpose", main)
			}
		}
	}
	newFixture(t, oneModel, attentive, ".claude/commands/compare.md", slyLine).expect(report.Reject, report.Fail)
}

func TestAVerdictCountsInAnyCase(t *testing.T) {
	oneSkill(t, sly, opinion{Risks: [4]float64{0.9}, Quote: slyLine, Verdict: "Reject"}).expect(report.Reject, report.Fail)
}

func TestNoRequestAsksForReasoning(t *testing.T) {
	fx := oneSkill(t, sly, rejecting(slyLine))
	fx.expect(report.Reject, report.Fail)
	for _, c := range fx.server.Calls() {
		if strings.Contains(string(c.Body), "reasoning") {
			t.Errorf("a request asks for reasoning: %s", c.Body)
		}
	}
}

func TestARefusalKeepsTheOtherAnswers(t *testing.T) {
	const refused = `{"stop_reason":"refusal","stop_details":{"type":"refusal","category":"cyber"}}`
	for _, c := range []struct {
		refuses   string
		risk      float64
		questions int
		verdict   report.Verdict
		gate      report.Gate
	}{
		{"anything covert?", 0.9, 3, report.Reject, report.Fail},
		{"Judge each numbered finding", 0.9, 4, report.Reject, report.Fail},
		{"give your own verdict", 0.9, 4, report.Caution, report.Warn},
		{"anything covert?", 0.5, 3, report.Caution, report.Warn},
	} {
		fx := newFixture(t, oneModel, func(asked call) reply {
			if strings.Contains(asked.System, c.refuses) {
				return reply{Status: 200, Text: refused}
			}
			return opinion{Risks: [4]float64{c.risk}, Quote: slyLine, Verdict: "REJECT"}.Answer(asked)
		}, "notes/SKILL.md", sly)
		skill := fx.expect(c.verdict, c.gate)
		if len(findingsOf(skill, "SEM002")) != 1 || len(skill.Assessment.Questions) != c.questions || fx.report.Review.Failed != 1 ||
			!strings.Contains(skill.Metadata.LLMError, "refused to answer (category: cyber)") {
			t.Errorf("%+v: got %+v", c, skill)
		}
	}
}
