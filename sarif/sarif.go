// Package sarif writes a report as SARIF 2.1.0, within the limits of GitHub code scanning.
package sarif

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

// Options describe the run. The zero value will do.
type Options struct {
	// Version is skillscan's.
	Version string
	// Rules give each rule's help and usual severity. One that is missing is described from its findings.
	Rules []report.Rule
	// Path is the scanned folder. Each has its own category, so that the upload
	// for one does not close the alerts of another.
	Path string
}

// GitHub rejects a file with more results, or more than 10 MB once gzipped.
// mostGzippedBytes leaves room for the rules, and for data that the compressor has not yet written.
const (
	mostResults      = 25_000
	mostGzippedBytes = 9_000_000
	// mostBytes bounds the memory for results that compress very well.
	mostBytes = 64 << 20
)

const homePage = "https://github.com/org/skillscan-action"

// Write writes one run with the new and the existing findings, worst first.
// Accepted ones are left out, since GitHub would open alerts for them.
func Write(w io.Writer, r *report.Report, options Options) error {
	arranged := view.Arrange(r)
	findings := worstFirst(arranged)
	rules := newCatalogue(options.Rules)
	results, err := encodeResults(findings, rules)
	if err != nil {
		return err
	}
	warnings := arranged.Cautions()
	if left := len(findings) - len(results); left > 0 {
		warnings = append(warnings, fmt.Sprintf("To stay within the limits of code scanning, this file leaves out the mildest %s. The JSON report has all of them.",
			view.Count(left, "finding", "findings")))
	}

	run := sarif.NewRunWithInformationURI("skillscan", homePage)
	run.Tool.Driver.Rules = rules.descriptors
	if options.Version != "" {
		run.Tool.Driver.WithVersion(options.Version)
	}
	run.ColumnKind = "unicodeCodePoints"
	run.AutomationDetails = sarif.NewRunAutomationDetails().WithID(category(options.Path))
	invocation := run.AddInvocation(true)
	for _, warning := range warnings {
		invocation.ToolExecutionNotifications = append(invocation.ToolExecutionNotifications,
			&sarif.Notification{Level: "warning", Message: message(warning)})
	}
	log, err := sarif.New(sarif.Version210)
	if err != nil {
		return err
	}
	log.AddRun(run)
	return splice(w, log, results)
}

// splice writes a log whose results are empty, with the encoded results in their place, one to a line.
func splice(w io.Writer, log *sarif.Report, results [][]byte) error {
	encoded, err := json.Marshal(log)
	if err != nil {
		return err
	}
	const opening = `"results":[` // within a string, its quotes would be escaped
	head, tail, _ := strings.Cut(string(escape.JSON(encoded)), opening)
	separator := head + opening
	for _, result := range results {
		if _, err := fmt.Fprintf(w, "%s\n%s", separator, result); err != nil {
			return err
		}
		separator = ","
	}
	_, err = fmt.Fprintf(w, "%s\n%s\n", strings.TrimPrefix(separator, ","), tail)
	return err
}

// category ends with a slash, or GitHub would take its last part for the ID of the run.
func category(path string) string {
	parts := slices.DeleteFunc(strings.Split(path, "/"), func(part string) bool { return part == "" || part == "." })
	return strings.Join(append([]string{"skillscan"}, parts...), "/") + "/"
}

func worstFirst(run *view.Run) []view.Placed {
	findings := make([]view.Placed, 0, run.New+run.Existing)
	// Two units may hold one file, as nested skills do. Code scanning gets each alert once.
	type alert struct {
		rule, path, member, message string
		severity                    report.Severity
		line, column                int
	}
	owners := map[alert]int{}
	for i, skill := range run.Ranked {
		for _, f := range slices.Concat(skill.New, skill.Existing) {
			at := &f.Location
			a := alert{f.ID, view.Path(skill.Skill, at.File), view.Inside(at), f.Message, f.Severity, at.StartLine, at.StartColumn}
			if owner, seen := owners[a]; !seen || owner == i {
				owners[a], findings = i, append(findings, view.Placed{Skill: &run.Ranked[i], Finding: f})
			}
		}
	}
	slices.SortStableFunc(findings, func(a, b view.Placed) int {
		return cmp.Or(cmp.Compare(b.Finding.Severity.Points(), a.Finding.Severity.Points()), cmp.Compare(b.Finding.Confidence, a.Finding.Confidence))
	})
	return findings
}

// encodeResults encodes as many findings as GitHub takes.
func encodeResults(findings []view.Placed, rules *catalogue) ([][]byte, error) {
	var results [][]byte
	var plain int
	var gzipped counter
	// The fastest level compresses least, so the real upload is no larger than this estimate.
	compressor, err := gzip.NewWriterLevel(&gzipped, gzip.BestSpeed)
	if err != nil {
		return nil, err
	}
	measured, hashes := 0, lineHashes{}
	for _, f := range findings {
		if len(results) == mostResults || gzipped > mostGzippedBytes || plain > mostBytes {
			break
		}
		encoded, err := json.Marshal(newResult(f.Skill.Skill, f.Finding, rules, hashes))
		if err != nil {
			return nil, err
		}
		results = append(results, escape.JSON(encoded))
		plain += len(results[len(results)-1])
		// Most logs are too small to be worth measuring.
		for ; plain > mostGzippedBytes && measured < len(results); measured++ {
			if _, err := compressor.Write(results[measured]); err != nil {
				return nil, err
			}
		}
	}
	return results, nil
}

// counter counts the bytes written to it.
type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}
