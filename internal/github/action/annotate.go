package action

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/skillscan-action/internal/github/runner"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

// annotate marks the new findings, worst first, up to the runner's limit on annotations.
func annotate(r *runner.Runner, run *view.Run) {
	if !r.Present() {
		return
	}
	var findings []view.Placed
	for i := range run.Ranked {
		for _, finding := range run.Ranked[i].New {
			findings = append(findings, view.Placed{Skill: &run.Ranked[i], Finding: finding})
		}
	}
	slices.SortStableFunc(findings, func(a, b view.Placed) int {
		return cmp.Or(cmp.Compare(b.Skill.Gate.Rank(), a.Skill.Gate.Rank()), view.WorstFirst(a.Finding, b.Finding))
	})
	for _, p := range findings {
		if level := levelOf(p.Skill, p.Finding); r.Room(level) > 0 {
			r.Annotate(annotation(level, p.Skill, p.Finding))
		}
	}
}

// levelOf makes a finding an error only if its unit stops the merge.
func levelOf(skill *view.Skill, f *report.Finding) runner.Level {
	mustFail := f.Has(report.TagIncomplete) || f.Has(report.TagPolicy)
	switch {
	case f.Severity == report.Low && !mustFail:
		return runner.Notice
	case view.Stops(skill.Skill):
		return runner.Error
	}
	return runner.Warning
}

func annotation(level runner.Level, skill *view.Skill, f *report.Finding) runner.Annotation {
	lines := []string{f.Message}
	for i, step := range f.Steps {
		lines = append(lines, fmt.Sprintf("%d. %s (%s:%d)", i+1, step.Message, step.Location.File, step.Location.StartLine))
	}
	lines = append(lines, view.Inside(&f.Location), f.Context, f.Remediation)
	return runner.Annotation{
		Level: level, Title: fmt.Sprintf("%s %s (%s)", f.ID, f.Name, view.Label(f)),
		Lines: slices.DeleteFunc(lines, func(line string) bool { return line == "" }),
		File:  view.Path(skill.Skill, f.Location.File),
		Line:  f.Location.StartLine, EndLine: f.Location.EndLine,
		// The runner's last column is inclusive.
		Column: f.Location.StartColumn, EndColumn: f.Location.EndColumn - 1,
	}
}
