package terminal

import (
	"fmt"
	"io"
	"strings"

	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

// Write prints each skill's findings, worst first. The result comes last, so that it stays on the screen.
func Write(w io.Writer, r *report.Report, options Options) error {
	p, run := newPrinter(w, options), view.Arrange(r)
	p.line(span{dim, "Read " + run.Coverage() + run.Unread() + "."})
	p.line()
	p.controls(run.Changes)
	alone, accept := len(run.Ranked) == 1, run.Accept(options.Accept)
	for i := range run.Ranked {
		if s := &run.Ranked[i]; s.Notable() || alone {
			p.skill(s, alone, accept)
		}
	}
	if !alone {
		p.overview(run.Ranked, run.Noun())
	}
	p.advice(run, accept)
	for _, remark := range run.Remarks() {
		p.line(span{bold, "note: "}, span{plain, remark})
	}
	for _, caution := range run.Cautions() {
		p.line(span{yellow, "warning: "}, span{plain, caution})
	}
	gate := span{[...]style{green, yellow, red}[max(run.Gate.Rank(), 0)], strings.ToUpper(string(run.Gate))}
	if run.Advisory() {
		gate.text += " (not enforced)"
	}
	p.line(gate, span{bold, ": " + run.Tally()})
	p.line(span{dim, strings.Join(run.Totals(), " · ")})
	return p.Flush()
}

// advice says what a reader can do next.
func (p printer) advice(run *view.Run, accept view.Accept) {
	if run.Gate == report.Pass {
		return
	}
	help := func(text string) { p.paragraph(span{bold, "help: "}, text) }
	if causes, _ := run.Ranked[0].Split(); len(causes) > 0 {
		help(fmt.Sprintf("A score of %d warns, and %d blocks. `skillscan rules %s` explains that rule.", report.CautionScore, report.BlockScore, causes[0].ID))
	}
	switch {
	case accept.ByMaintainer:
		help(view.AdviceToFork)
	case accept.OnBase:
		help(view.AdviceOnBase)
	case accept.All != "":
		help(view.AdviceOnFirstRun)
		p.line(span{plain, "      " + accept.All})
	}
}

func (p printer) controls(changes *report.Changes) {
	if changes == nil || len(changes.Controls) == 0 {
		return
	}
	p.line(span{yellow, "This change edits how skills are checked:"})
	for _, c := range changes.Controls {
		p.line(span{bold, "  " + c.Path}, span{plain, "  " + view.Control(c)})
	}
	p.line()
}

func outcome(s *view.Skill) span {
	o := s.Outcome()
	return span{[...]style{view.Blocked: red, view.OutsidePolicy: red, view.Incomplete: purple, view.Cautioned: yellow, view.Passed: green}[o], o.String()}
}

// overview prints a table of the notable skills, or of all skills if there are only a few.
func (p printer) overview(skills []view.Skill, noun string) {
	const few = 10
	rows := [][]span{{{dim, "gate"}, {dim, "verdict"}, {dim, "score"}, {dim, "new"}, {dim, "accepted"}, {dim, noun}}}
	number := func(n, width int) span { return span{plain, fmt.Sprintf("%*d", width, n)} }
	for i := range skills {
		if s := &skills[i]; s.Notable() || len(skills) <= few {
			rows = append(rows, []span{
				outcome(s), {plain, s.VerdictText()}, number(s.Risk.Score, len("score")),
				number(len(s.New), len("new")), number(s.Accepted, len("accepted")), {plain, s.Identity.Source + view.Tag(s.Skill)},
			})
		}
	}
	if len(rows) > 1 {
		p.table(rows)
		p.line()
	}
}
