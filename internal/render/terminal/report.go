package terminal

import (
	"fmt"
	"io"
	"strings"

	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

// Write prints each skill's findings, worst first, and ends with the answer, where the eye rests.
func Write(w io.Writer, r *report.Report, options Options) error {
	p, run := newPrinter(w, options), view.Arrange(r)
	p.line(span{dim, "Read " + run.Coverage() + run.Unread() + "."})
	p.line()
	p.controls(run.Changes)
	alone := len(run.Ranked) == 1
	for i := range run.Ranked {
		if s := &run.Ranked[i]; s.Notable() || alone {
			p.skill(s, alone)
		}
	}
	if !alone {
		p.overview(run.Ranked, run.Noun())
	}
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

func (p printer) skill(s *view.Skill, alone bool) {
	facts := fmt.Sprintf(" · %s · score %d", s.Verdict, s.Risk.Score)
	if provenance := s.Provenance(); provenance != "" {
		facts += " · " + provenance
	}
	p.line(span{dim, "── "}, span{bold, s.Identity.Source + view.Tag(s.Skill)}, span{dim, " ── "}, outcome(s), span{plain, facts})
	if why := s.Why(); why != "" {
		p.paragraph(span{plain, "   "}, why)
	}
	p.changes(s, alone)
	p.review(s)
	p.line()
	opinion := view.Opinions(s.Skill)
	for i, f := range s.New {
		p.finding(s, f, opinion(f), i == 0 || s.New[i-1].ID != f.ID)
	}
}

func (p printer) changes(s *view.Skill, alone bool) {
	capabilities, newly := s.News(alone)
	lead := "   it "
	if newly {
		lead = "   now "
	}
	for _, phrase := range view.Abilities(capabilities, func(c report.Capability) string { return c.Value }) {
		p.paragraph(span{plain, lead}, phrase)
	}
	brief := func(label span, f *report.Finding) {
		p.line(label, span{plain, fmt.Sprintf("%s[%s] %s: %s", view.Label(f), f.ID, place(s.Skill, &f.Location), f.Message)})
	}
	for _, f := range s.Existing {
		brief(span{dim, "   existing "}, f)
	}
	if s.Change != nil {
		for i := range s.Change.Fixed {
			brief(span{green, "   fixed "}, &s.Change.Fixed[i])
		}
	}
}

func place(skill *report.Skill, at *report.Location) string {
	return strings.TrimSpace(fmt.Sprintf("%s:%d:%d %s", view.Path(skill, at.File), at.StartLine, at.StartColumn, view.Inside(at)))
}

func (p printer) finding(s *view.Skill, f *report.Finding, opinion string, advise bool) {
	label, lines := view.Label(f), view.Evidence(f)
	p.line(span{styleOf(label), fmt.Sprintf("%s[%s]", label, f.ID)}, span{bold, ": " + f.Message})
	margin := "   "
	if len(lines) > 0 {
		margin = strings.Repeat(" ", view.Width(lines[0].Gutter)-1)
	}
	p.line(span{blue, margin + "→ "}, span{plain, place(s.Skill, &f.Location)})
	for _, line := range lines {
		text := span{plain, line.Text}
		if line.Marks {
			text.style = styleOf(label)
		}
		p.line(span{blue, " " + line.Gutter}, text)
	}
	remark := func(label, text string) {
		if text != "" {
			p.paragraph(span{blue, margin + "= " + label + ": "}, text)
		}
	}
	if f.Location.URL != "" {
		p.line(span{blue, margin + "= upstream: "}, span{plain, f.Location.URL})
	}
	remark("note", f.Context)
	remark("review", opinion)
	if advise {
		remark("help", f.Remediation)
	}
	if p.Accept != "" {
		p.line(span{blue, margin + "= accept: "}, span{dim, view.AcceptCommand(p.Accept, s.Skill, f)})
	}
	p.line()
}

func (p printer) review(s *view.Skill) {
	if s.Metadata.LLMError != "" {
		p.paragraph(span{yellow, "   review failed: "}, s.Metadata.LLMError)
	}
	a := s.Assessment
	if a == nil {
		return
	}
	p.paragraph(span{bold, fmt.Sprintf("   review: %s. ", a.Verdict)}, a.Action)
	for _, point := range append(view.Conclusions(a), view.Layers(a)...) {
		p.paragraph(span{blue, "     - "}, point.Title+": "+point.Text)
		for _, quote := range point.Evidence {
			p.line(span{dim, "       " + place(s.Skill, &quote.Location)}, span{plain, "  " + quote.Location.Snippet.Match})
			p.paragraph(span{plain, "         "}, quote.Concern)
		}
	}
}

// overview lists the skills of which there is news, or all of a few.
func (p printer) overview(skills []view.Skill, noun string) {
	const few = 10
	rows := [][]span{{{dim, "gate"}, {dim, "verdict"}, {dim, "score"}, {dim, "new"}, {dim, "accepted"}, {dim, noun}}}
	number := func(n, width int) span { return span{plain, fmt.Sprintf("%*d", width, n)} }
	for i := range skills {
		if s := &skills[i]; s.Notable() || len(skills) <= few {
			rows = append(rows, []span{
				outcome(s), {plain, string(s.Verdict)}, number(s.Risk.Score, len("score")),
				number(len(s.New), len("new")), number(s.Accepted, len("accepted")), {plain, s.Identity.Source + view.Tag(s.Skill)},
			})
		}
	}
	if len(rows) > 1 {
		p.table(rows)
		p.line()
	}
}
