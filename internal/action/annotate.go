package action

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/skillscan-action/internal/runner"
	"github.com/org/skillscan-action/internal/view"
	"github.com/org/skillscan-action/scan/report"
)

// annotate marks the new findings, worst first, for as long as the runner keeps them.
func annotate(r *runner.Runner, rep *report.Report) {
	if !r.Present() {
		return
	}
	type placed struct {
		skill   *report.Skill
		finding *report.Finding
	}
	var findings []placed
	for _, skill := range view.Arrange(rep).Ranked {
		for _, finding := range skill.New {
			findings = append(findings, placed{skill.Skill, finding})
		}
	}
	slices.SortStableFunc(findings, func(a, b placed) int {
		return cmp.Or(cmp.Compare(b.skill.Gate.Rank(), a.skill.Gate.Rank()), view.WorstFirst(a.finding, b.finding))
	})
	for _, p := range findings {
		if level := levelOf(p.skill, p.finding); r.Room(level) > 0 {
			r.Annotate(annotation(level, p.skill, p.finding))
		}
	}
}

// levelOf makes an error only of what stops the merge.
func levelOf(skill *report.Skill, f *report.Finding) runner.Level {
	mustFail := f.Has(report.TagIncomplete) || f.Has(report.TagPolicy)
	switch {
	case f.Severity == report.Low && !mustFail:
		return runner.Notice
	case skill.Gate == report.Fail && skill.Metadata.FailOn != report.FailOnNever:
		return runner.Error
	}
	return runner.Warning
}

func annotation(level runner.Level, skill *report.Skill, f *report.Finding) runner.Annotation {
	lines := []string{f.Message}
	for i, step := range f.Steps {
		lines = append(lines, fmt.Sprintf("%d. %s (%s:%d)", i+1, step.Message, step.Location.File, step.Location.StartLine))
	}
	lines = append(lines, view.Inside(&f.Location), f.Context, f.Remediation)
	return runner.Annotation{
		Level: level, Title: fmt.Sprintf("%s %s (%s)", f.ID, f.Name, view.Label(f)),
		Lines: slices.DeleteFunc(lines, func(line string) bool { return line == "" }),
		File:  view.Path(skill, f.Location.File),
		Line:  f.Location.StartLine, EndLine: f.Location.EndLine,
		// The runner's last column is inclusive.
		Column: f.Location.StartColumn, EndColumn: f.Location.EndColumn - 1,
	}
}
