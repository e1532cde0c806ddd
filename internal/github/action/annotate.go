package action

import (
	"fmt"
	"slices"

	"github.com/org/skillscan-action/internal/github/runner"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

// annotate marks the new findings, worst first, up to the runner's limit on annotations.
// A finding is an error only if it is a reason why the step fails.
func annotate(r *runner.Runner, run *view.Run) {
	if !r.Present() {
		return
	}
	byLevel := map[runner.Level][]view.Placed{}
	for i := range run.Ranked {
		skill := &run.Ranked[i]
		causes, lesser := skill.Split()
		for n, f := range slices.Concat(causes, lesser) {
			level := runner.Warning
			if isCause := n < len(causes); isCause && view.Stops(skill.Skill) {
				level = runner.Error
			} else if !isCause && f.Severity == report.Low {
				level = runner.Notice
			}
			byLevel[level] = append(byLevel[level], view.Placed{Skill: skill, Finding: f})
		}
	}
	for _, level := range [...]runner.Level{runner.Error, runner.Warning, runner.Notice} {
		findings := byLevel[level]
		slices.SortStableFunc(findings, func(a, b view.Placed) int { return view.WorstFirst(a.Finding, b.Finding) })
		for _, p := range findings[:min(len(findings), max(r.Room(level), 0))] {
			r.Annotate(annotation(level, p.Skill, p.Finding))
		}
	}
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
