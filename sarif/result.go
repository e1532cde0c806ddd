package sarif

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

// mostSteps is well within the 1,000 that GitHub shows, and keeps one result small.
const mostSteps = 100

// lineHashes makes a line hash for each finding that has none, such as a policy's or a
// review's. Like GitHub's own hashes, they end in a count, so that equal findings in one file differ.
type lineHashes map[[2]string]int

func (seen lineHashes) lineHash(skill *report.Skill, f *report.Finding) string {
	if f.Location.LineHash != "" {
		return f.Location.LineHash
	}
	key := [2]string{view.Path(skill, f.Location.File), f.Fingerprint}
	seen[key]++
	return fmt.Sprintf("%.16s:%d", f.Fingerprint, seen[key])
}

func newResult(skill *report.Skill, f *report.Finding, rules *catalogue, hashes lineHashes) *sarif.Result {
	id, index := rules.add(f)
	result := sarif.NewRuleResult(id).WithRuleIndex(index).WithLevel(level(f.Severity)).
		WithMessage(message(describe(f))).WithLocations([]*sarif.Location{newLocation(skill, &f.Location)})
	result.PartialFingerprints = map[string]any{"primaryLocationLineHash": hashes.lineHash(skill, f), "skillscan/v1": f.Fingerprint}
	if len(f.Steps) == 0 {
		return result
	}
	steps := view.Trail(f)
	if len(steps) > mostSteps {
		steps = append(steps[:mostSteps-1:mostSteps-1], steps[len(steps)-1])
	}
	flow := sarif.NewThreadFlow()
	for _, step := range steps {
		location := newLocation(skill, &step.Location).WithMessage(message(within(cmp.Or(step.Message, f.Message), &step.Location)))
		flow.Locations = append(flow.Locations, sarif.NewThreadFlowLocation().WithLocation(location))
	}
	return result.WithCodeFlows([]*sarif.CodeFlow{sarif.NewCodeFlow().WithThreadFlows([]*sarif.ThreadFlow{flow})})
}

// describe adds to a finding's message what a viewer cannot see on its line.
func describe(f *report.Finding) string {
	text := strings.TrimSuffix(within(cmp.Or(f.Message, f.ID), &f.Location), ".") + "."
	if f.Has(report.TagIncomplete) {
		text = "Incomplete: " + text
	}
	if f.Context != "" {
		text += " " + f.Context
	}
	if f.Location.URL != "" {
		text += " See " + f.Location.URL + " ."
	}
	if at := &f.Location; at.Snippet.Match != "" && (at.Member != "" || len(at.Layers) > 0) {
		text += " It reads: `" + at.Snippet.Match + "`"
	}
	return text
}

func within(text string, at *report.Location) string {
	if inside := view.Inside(at); inside != "" {
		return text + " (" + inside + ")"
	}
	return text
}

func message(text string) *sarif.Message { return sarif.NewTextMessage(escape.SARIF(text)) }

func level(severity report.Severity) string {
	switch severity {
	case report.Critical, report.High:
		return "error"
	case report.Medium:
		return "warning"
	}
	return "note"
}

func newLocation(skill *report.Skill, at *report.Location) *sarif.Location {
	line, column := max(at.StartLine, 1), max(at.StartColumn, 1)
	endLine, endColumn := max(at.EndLine, line), max(at.EndColumn, 1)
	if endLine == line {
		endColumn = max(endColumn, column+1)
	}
	region := sarif.NewSimpleRegion(line, endLine).WithStartColumn(column).WithEndColumn(endColumn)
	file := sarif.NewSimpleArtifactLocation(uri(view.Path(skill, at.File)))
	return sarif.NewLocationWithPhysicalLocation(sarif.NewPhysicalLocation().WithArtifactLocation(file).WithRegion(region))
}

// uri is relative to the repository, unless the target was an absolute path.
func uri(path string) string {
	if volume := filepath.VolumeName(path); strings.HasSuffix(volume, ":") {
		return "file:///" + volume + escape.URLPath(path[len(volume):])
	}
	if strings.HasPrefix(path, "/") {
		return "file://" + escape.URLPath(path)
	}
	return escape.URLPath(path)
}
