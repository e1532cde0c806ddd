package terminal

import (
	"fmt"
	"strings"

	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

// skill prints the findings that cause the result in full, then the lesser ones in short, then the rest.
func (p printer) skill(s *view.Skill, alone bool, accept view.Accept) {
	facts := fmt.Sprintf(" · %s · score %d", s.VerdictText(), s.Risk.Score)
	if history := s.History(); history != "" {
		facts += " · " + history
	}
	p.line(span{dim, "── "}, span{bold, s.Identity.Source + view.Tag(s.Skill)}, span{dim, " ── "}, outcome(s), span{plain, facts})
	causes, lesser := s.Split()
	if lead := strings.TrimSpace(s.Why() + " " + s.NextStep(causes, accept)); lead != "" {
		p.paragraph(span{plain, "   "}, lead)
	}
	p.line()
	opinion := view.Opinions(s.Skill)
	for i, f := range causes {
		p.finding(s, f, opinion(f), i == 0 || causes[i-1].ID != f.ID, accept)
	}
	if len(causes) > 0 && len(lesser) > 0 {
		p.line(span{dim, "   " + s.LesserTitle(lesser) + ":"})
	}
	for _, group := range view.ByRule(lesser) {
		p.group(s, group, opinion, accept)
	}
	if len(lesser) > 0 {
		p.line()
	}
	p.review(s)
	p.changes(s, alone)
}

// changes prints the skill's capabilities, and its old and fixed findings.
func (p printer) changes(s *view.Skill, alone bool) {
	capabilities, areNew := s.ShownCapabilities(alone)
	lead := "   it "
	if areNew {
		lead = "   now "
	}
	phrases := view.Abilities(capabilities, func(c report.Capability) string { return c.Value })
	for _, phrase := range phrases {
		p.paragraph(span{plain, lead}, phrase)
	}
	brief := func(label span, f *report.Finding) {
		p.line(label, span{plain, fmt.Sprintf("%s[%s] %s: %s", view.Label(f), f.ID, place(s.Skill, &f.Location), f.Message)})
	}
	for _, f := range s.Existing {
		brief(span{dim, "   existing "}, f)
	}
	var fixed []report.Finding
	if s.Change != nil {
		fixed = s.Change.Fixed
	}
	for i := range fixed {
		brief(span{green, "   fixed "}, &fixed[i])
	}
	if len(phrases)+len(s.Existing)+len(fixed) > 0 {
		p.line()
	}
}

func place(skill *report.Skill, at *report.Location) string {
	return strings.TrimSpace(fmt.Sprintf("%s:%d:%d %s", view.Path(skill, at.File), at.StartLine, at.StartColumn, view.Inside(at)))
}

func title(f *report.Finding) span {
	return span{styleOf(view.Label(f)), fmt.Sprintf("%s[%s]", view.Label(f), f.ID)}
}

// finding prints one finding with all of its evidence.
func (p printer) finding(s *view.Skill, f *report.Finding, opinion string, advise bool, accept view.Accept) {
	lines := view.Evidence(f)
	p.line(title(f), span{bold, ": " + f.Message})
	margin := "   "
	if len(lines) > 0 {
		margin = strings.Repeat(" ", view.Width(lines[0].Gutter)-1)
	}
	p.line(span{blue, margin + "→ "}, span{plain, place(s.Skill, &f.Location)})
	for _, line := range lines {
		text := span{plain, line.Text}
		if line.Marks {
			text.style = title(f).style
		}
		p.line(span{blue, " " + line.Gutter}, text)
	}
	p.unwrapped(margin, "upstream", f.Location.URL)
	p.remark(margin, "why", f.Context)
	p.remark(margin, "review", opinion)
	if advise {
		p.remark(margin, "fix", f.Remediation)
	}
	p.unwrapped(margin, "accept", accept.Command(s.Skill, f))
	p.line()
}

// group prints the lesser findings of one rule, with one line of source for each.
func (p printer) group(s *view.Skill, findings []*report.Finding, opinion func(*report.Finding) string, accept view.Accept) {
	const margin = "     "
	for i, f := range findings {
		if i == 0 || f.Message != findings[i-1].Message || f.Severity != findings[i-1].Severity {
			p.line(span{plain, "   "}, title(f), span{plain, ": " + f.Message})
		}
		p.line(span{blue, margin + "→ "}, span{plain, place(s.Skill, &f.Location)})
		if excerpt := view.Excerpt(f); excerpt != "" {
			p.line(span{blue, margin + "│ "}, span{dim, excerpt})
		}
		p.unwrapped(margin, "upstream", f.Location.URL)
		p.remark(margin, "review", opinion(f))
	}
	p.remark(margin, "fix", findings[0].Remediation)
	p.unwrapped(margin, "accept", accept.Command(s.Skill, findings...))
}

func (p printer) remark(margin, label, text string) {
	if text != "" {
		p.paragraph(span{blue, margin + "= " + label + ": "}, text)
	}
}

// unwrapped prints a command or an address on one line, so that it can be copied.
func (p printer) unwrapped(margin, label, text string) {
	if text != "" {
		p.line(span{blue, margin + "= " + label + ": "}, span{dim, text})
	}
}

func (p printer) review(s *view.Skill) {
	if s.Metadata.LLMError != "" {
		p.paragraph(span{yellow, "   review failed: "}, s.Metadata.LLMError)
		p.line()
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
	p.line()
}
