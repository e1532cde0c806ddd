package report_test

import (
	"testing"

	"github.com/org/skillscan-action/scan/report"
)

func finding(id string, severity report.Severity, confidence float64, change ...func(*report.Finding)) report.Finding {
	f := report.Finding{ID: id, Severity: severity, Confidence: confidence, Status: report.StatusNew}
	for _, apply := range change {
		apply(&f)
	}
	return f
}

func executable(f *report.Finding) { f.Executable = true }
func accepted(f *report.Finding)   { f.Status = report.StatusAccepted }
func existing(f *report.Finding)   { f.Status = report.StatusExisting }
func unread(f *report.Finding)     { f.Tags = []string{report.TagIncomplete} }

func skill(findings ...report.Finding) report.Skill { return report.Skill{Findings: findings} }

func TestAssess(t *testing.T) {
	medium := finding("A", report.Medium, 1)
	strict := skill(finding("A", report.High, 0.8))
	strict.Metadata.FailOn = report.FailOnCaution
	warnings := skill(finding("A", report.High, 1), finding("B", report.High, 1), finding("C", report.Critical, 0.6))
	woken := skill(finding("A", report.Critical, 0.8, existing))
	woken.Change = &report.SkillChange{BaseScore: 21}

	for name, c := range map[string]struct {
		skill   report.Skill
		score   int
		verdict report.Verdict
		gate    report.Gate
	}{
		"nothing":                      {skill(), 0, report.Safe, report.Pass},
		"a rule counts three times":    {skill(medium, medium, medium, medium), 17, report.Safe, report.Pass},
		"strongest first":              {skill(finding("A", report.Low, 1), finding("A", report.High, 0.6)), 17, report.Safe, report.Pass},
		"executable":                   {skill(finding("A", report.Critical, 0.8, executable)), 52, report.DoNotInstall, report.Fail},
		"a confident high warns":       {skill(finding("A", report.High, 0.8)), 21, report.Caution, report.Warn},
		"a confident critical blocks":  {skill(finding("A", report.Critical, 0.8)), 51, report.DoNotInstall, report.Fail},
		"a doubtful critical does not": {skill(finding("A", report.Critical, 0.7)), 35, report.Caution, report.Warn},
		"capped": {
			skill(finding("A", report.Critical, 1), finding("B", report.Critical, 1), medium, finding("C", report.High, 1)),
			100, report.DoNotInstall, report.Fail,
		},
		"accepted does not score":          {skill(finding("A", report.Critical, 1, accepted)), 0, report.Safe, report.Pass},
		"existing scores, never gates":     {skill(finding("A", report.Critical, 1, existing)), 51, report.DoNotInstall, report.Pass},
		"unread is never safe":             {skill(finding("A", report.Low, 1, unread)), 5, report.Caution, report.Fail},
		"unread can be accepted":           {skill(finding("A", report.Low, 1, unread, accepted)), 0, report.Safe, report.Pass},
		"fail on caution":                  {strict, 21, report.Caution, report.Fail},
		"warnings never add up to a block": {warnings, 50, report.Caution, report.Warn},
		"an old finding now blocks":        {woken, 51, report.DoNotInstall, report.Fail},
	} {
		c.skill.Assess()
		if s := c.skill; s.Risk.Score != c.score || s.Verdict != c.verdict || s.Gate != c.gate {
			t.Errorf("%s: got %d %s %s, want %d %s %s", name, s.Risk.Score, s.Verdict, s.Gate, c.score, c.verdict, c.gate)
		}
	}
}
