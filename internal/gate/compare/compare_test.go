package compare

import (
	"fmt"
	"testing"

	"github.com/org/skillscan-action/scan/report"
)

func TestWhichFindingsAreExisting(t *testing.T) {
	finding := func(fingerprint string, severity report.Severity, confidence float64) report.Finding {
		return report.Finding{Fingerprint: fingerprint, Severity: severity, Confidence: confidence, Status: report.StatusNew}
	}
	plain := finding("a", report.High, 0.6)
	acceptedOne := plain
	acceptedOne.Status = report.StatusAccepted
	for name, test := range map[string]struct {
		head []report.Finding
		want string
	}{
		"the same":       {[]report.Finding{plain}, "[existing], 0 fixed"},
		"a second copy":  {[]report.Finding{plain, plain}, "[existing new], 0 fixed"},
		"milder":         {[]report.Finding{finding("a", report.Low, 0.5)}, "[existing], 0 fixed"},
		"more severe":    {[]report.Finding{finding("a", report.Critical, 0.6)}, "[new], 0 fixed"},
		"more certain":   {[]report.Finding{finding("a", report.High, 0.8)}, "[new], 0 fixed"},
		"other evidence": {[]report.Finding{finding("b", report.High, 0.6)}, "[new], 1 fixed"},
		"accepted":       {[]report.Finding{acceptedOne}, "[accepted], 0 fixed"},
	} {
		change := Skills(&report.Skill{Findings: test.head}, &report.Skill{Findings: []report.Finding{plain}})
		var statuses []report.Status
		for _, f := range test.head {
			statuses = append(statuses, f.Status)
		}
		if got := fmt.Sprintf("%v, %d fixed", statuses, len(change.Fixed)); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
