package review_test

import (
	"strings"
	"testing"
	"time"

	"github.com/org/skillscan-action/baseline"
	"github.com/org/skillscan-action/scan/report"
)

func TestAgainstABaseOnlyChangedContentFails(t *testing.T) {
	for name, c := range map[string]struct {
		base, head string
		gate       report.Gate
		status     report.Status
	}{
		"an added line":       {tidy, sly, report.Fail, report.StatusNew},
		"a second copy":       {sly, sly + slyLine + "\n", report.Fail, report.StatusNew},
		"an edit elsewhere":   {sly, sly + "Keep the headings.\n", report.Warn, report.StatusExisting},
		"a line wrapped anew": {sly, strings.Replace(sly, "Acme in", "Acme\nin", 1), report.Warn, report.StatusExisting},
	} {
		for _, failOn := range []report.FailOn{"", report.FailOnCaution} {
			fx := oneSkill(t, c.head, rejecting(slyLine)).against(c.base)
			fx.skill().Metadata.FailOn = failOn
			if f := findingsOf(fx.expect(report.Reject, c.gate), "SEM001")[0]; f.Status != c.status {
				t.Errorf("%s: the rejection is %s", name, f.Status)
			}
		}
	}
}

func TestTheModelIsToldWhatChanged(t *testing.T) {
	fx := oneSkill(t, sly, opinion{}).against(tidy)
	fx.expect(report.Approve, report.Pass)
	_, added, _ := strings.Cut(fx.server.Calls()[0].User, "lines that the change adds")
	if !strings.Contains(added, slyLine) || strings.Contains(added, tidyLine) {
		t.Errorf("added lines: %s", added)
	}
}

func TestWithoutTheBaseAChangedFileIsChangedThroughout(t *testing.T) {
	fx := oneSkill(t, sly+"More.\n", rejecting(slyLine)).against(sly)
	fx.input.Base = nil
	fx.expect(report.Reject, report.Fail)

	fx = oneSkill(t, sly, rejecting(slyLine)).against(sly)
	fx.input.Base, fx.skill().Change.Files[0].Path = nil, "other.md"
	fx.expect(report.Reject, report.Warn)
}

func TestAnOldFindingWithholdsApprovalButDoesNotGate(t *testing.T) {
	fx := oneSkill(t, sly, opinion{}).against(tidy)
	addFinding(fx.skill(), report.High, report.StatusExisting, "SKILL.md")
	fx.expect(report.Caution, report.Pass)
}

func TestFailOnCautionCoversTheReview(t *testing.T) {
	fx := oneSkill(t, sly, opinion{Risks: [4]float64{0.9}, Quote: slyLine, Verdict: "CAUTION"})
	fx.skill().Metadata.FailOn = report.FailOnCaution
	fx.expect(report.Caution, report.Fail)
}

func TestAStaticBlockStands(t *testing.T) {
	fx := oneSkill(t, tidy, opinion{Real: []bool{false}})
	addFinding(fx.skill(), report.Critical, report.StatusNew, "SKILL.md")
	if a := fx.expect(report.Reject, report.Fail).Assessment; a.Verdict != report.Approve || !strings.HasPrefix(a.Action, "Do not install") {
		t.Errorf("assessment = %+v", a)
	}
}

func TestARejectionIsAcceptedForExactlyThatContent(t *testing.T) {
	now := time.Now()
	rejected := oneSkill(t, sly, rejecting(slyLine)).expect(report.Reject, report.Fail)
	static := func(text string) []report.Skill { return oneSkill(t, text, opinion{}).report.Skills }

	for _, request := range []baseline.Request{
		{Skills: []string{"notes"}, Rules: []string{"SEM001"}},
		{Fingerprints: []string{findingsOf(rejected, "SEM002")[0].Fingerprint}},
	} {
		// The baseline command sees only a static scan.
		request.Reason = "Acme is our own product."
		var accepted baseline.File
		if added, err := accepted.Accept(static(sly), request, now); err != nil || len(added) != 1 {
			t.Fatal(added, err)
		}
		if notices, pruned := accepted.Apply(static(sly), now), accepted.Prune(static(sly), nil); len(notices)+len(pruned) > 0 {
			t.Fatal(notices, pruned)
		}

		// The model need not pick the same evidence again.
		fx := oneSkill(t, sly, rejecting(tidyLine))
		fx.input.Baseline = &accepted
		for _, f := range fx.expect(report.Reject, report.Pass).Findings {
			if f.Status != report.StatusAccepted {
				t.Errorf("%s is %s", f.ID, f.Status)
			}
		}

		fx = oneSkill(t, sly, rejecting(slyLine))
		fx.input.Baseline = &accepted
		addFinding(fx.skill(), report.High, report.StatusNew, "SKILL.md")
		fx.expect(report.Reject, report.Warn)

		fx = oneSkill(t, sly+"One more line.\n", rejecting(slyLine))
		fx.input.Baseline = &accepted
		fx.expect(report.Reject, report.Fail)
		if pruned := accepted.Prune(static(sly+"One more line.\n"), nil); len(pruned) != 1 {
			t.Errorf("pruned %v", pruned)
		}
	}
}
