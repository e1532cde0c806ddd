package sarif_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/org/skillscan-action/internal/render/reporttest"
	"github.com/org/skillscan-action/sarif"
	"github.com/org/skillscan-action/scan/report"
)

func written(t *testing.T, options sarif.Options, skills ...report.Skill) (*gosarif.Run, []byte) {
	t.Helper()
	var out bytes.Buffer
	if err := sarif.Write(&out, report.New(skills), options); err != nil {
		t.Fatal(err)
	}
	log, err := gosarif.FromBytes(out.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return log.Runs[0], out.Bytes()
}

func finding(severity report.Severity, message string) report.Finding {
	return reporttest.Finding("R1", severity, message, reporttest.At("a b.md", 1, "«x»"))
}

func TestEachPathHasItsCategory(t *testing.T) {
	for path, want := range map[string]string{"": "skillscan/", ".": "skillscan/", "./a/b/": "skillscan/a/b/", "a": "skillscan/a/"} {
		if run, _ := written(t, sarif.Options{Path: path}); *run.AutomationDetails.ID != want || run.Results == nil || run.Tool.Driver.Rules == nil {
			t.Errorf("%q gives the category %s, the results %v and the rules %v", path, *run.AutomationDetails.ID, run.Results, run.Tool.Driver.Rules)
		}
	}
}

func TestURIs(t *testing.T) {
	for source, want := range map[string]string{
		".": "a%20b.md", "c:d/é#": "c%3Ad/%C3%A9%23/a%20b.md", "/tmp/x": "file:///tmp/x/a%20b.md",
	} {
		run, _ := written(t, sarif.Options{}, reporttest.Skill(source, finding(report.Low, "m")))
		if got := *run.Results[0].Locations[0].PhysicalLocation.ArtifactLocation.URI; got != want {
			t.Errorf("%s gives %s, want %s", source, got, want)
		}
	}
}

func TestAnAlertHasItsFindingsSeverity(t *testing.T) {
	rule := reporttest.Rule("R1", report.High)
	rule.Explanation = strings.Repeat("{é} ", 600)
	run, _ := written(t, sarif.Options{Rules: []report.Rule{rule}},
		reporttest.Skill("a", finding(report.Low, "m"), finding(report.High, "m"), finding(report.Critical, "m")))
	var alerts []string
	for _, result := range run.Results {
		rule := run.Tool.Driver.Rules[*result.RuleIndex]
		alerts = append(alerts, fmt.Sprint(rule.ID, " ", *result.Level, " ", rule.Properties["security-severity"]))
		if n := len(*rule.FullDescription.Text); n > 1024 || rule.ID != *result.RuleID {
			t.Errorf("%s has the rule %s, with a description of %d bytes", *result.RuleID, rule.ID, n)
		}
	}
	if want := []string{"R1/critical error 9.5", "R1 error 8.0", "R1/low note 2.0"}; !slices.Equal(alerts, want) {
		t.Errorf("got %q, want %q", alerts, want)
	}
}

func TestALongChainKeepsItsSink(t *testing.T) {
	f := finding(report.Critical, "m")
	for i := range 20_000 {
		f.Steps = append(f.Steps, report.Step{Message: fmt.Sprint("step ", i), Location: f.Location})
	}
	run, _ := written(t, sarif.Options{}, reporttest.Skill("a", f))
	steps := run.Results[0].CodeFlows[0].ThreadFlows[0].Locations
	if last := *steps[len(steps)-1].Location.Message.Text; len(steps) != 100 || last != "step 19999" {
		t.Errorf("it has %d steps, and ends with %q", len(steps), last)
	}
}

func TestTheMildestMakeWayAtGitHubsLimits(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for _, c := range []struct{ findings, noise int }{{25_010, 3}, {120, 100_000}} {
		findings := make([]report.Finding, c.findings)
		for i := range findings {
			noise := make([]byte, c.noise)
			_, _ = random.Read(noise)
			findings[i] = finding(report.Low, base64.StdEncoding.EncodeToString(noise))
		}
		run, encoded := written(t, sarif.Options{}, reporttest.Skill("a", findings...), reporttest.Skill("z", finding(report.Medium, "Worst")))
		var gzipped bytes.Buffer
		compressor := gzip.NewWriter(&gzipped)
		_, _ = compressor.Write(encoded)
		_ = compressor.Close()
		if n := len(run.Results); n > 25_000 || n < c.findings/2 || gzipped.Len() > 10_000_000 || *run.Results[0].Message.Text != "Worst." {
			t.Errorf("%+v gives %d results in %d bytes", c, n, gzipped.Len())
		}
		want := fmt.Sprintf("the mildest %d findings", c.findings+1-len(run.Results))
		if notes := run.Invocations[0].ToolExecutionNotifications; len(notes) != 1 || !strings.Contains(*notes[0].Message.Text, want) {
			t.Errorf("%+v does not say %q", c, want)
		}
	}
}

func TestFindingsThatShareAFingerprintStayTwoAlerts(t *testing.T) {
	f := finding(report.High, "m")
	f.Location.LineHash = ""
	run, _ := written(t, sarif.Options{}, reporttest.Skill("a", f, f))
	for i, result := range run.Results {
		if got, want := result.PartialFingerprints["primaryLocationLineHash"], fmt.Sprint(f.Fingerprint[:16], ":", i+1); got != want {
			t.Errorf("got the hash %v, want %s", got, want)
		}
	}
}
