package summary

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

// finding writes one finding with all of its evidence. With advise, it adds the rule's explanation and advice.
func (p *page) finding(s *view.Skill, f *report.Finding, opinion string, advise bool) {
	p.printf("%s<br>%s · %s\n\n", title(f), p.place(s.Skill, &f.Location), ruleName(f))
	if lines := view.Evidence(f); len(lines) > 0 {
		texts := make([]string, len(lines))
		for i, line := range lines {
			texts[i] = line.Gutter + line.Text
		}
		p.printf("%s\n", escape.Block("text", texts...))
	}
	var notes []string
	if advise && f.Explanation != "" {
		notes = append(notes, "**The risk:** "+escape.Markdown(f.Explanation))
	}
	if f.Context != "" {
		notes = append(notes, "**Why "+escape.Markdown(view.Label(f))+":** "+escape.Markdown(f.Context))
	}
	if opinion != "" {
		notes = append(notes, "**Model review:** "+escape.Markdown(opinion))
	}
	if advise && f.Remediation != "" {
		notes = append(notes, "**What to do:** "+escape.Markdown(f.Remediation))
	}
	if len(notes) > 0 {
		p.printf("> %s\n\n", strings.Join(notes, "<br>"))
	}
}

func title(f *report.Finding) string {
	label := view.Label(f)
	dots := map[string]string{"critical": "🔴", "high": "🟠", "medium": "🟡", "low": "⚪", "incomplete": icon(view.Incomplete)}
	return fmt.Sprintf("%s **%s** %s", dots[label], escape.Markdown(strings.ToUpper(label)), escape.Markdown(f.Message))
}

// place names a location, as a link if there is somewhere to link to.
func (p *page) place(skill *report.Skill, at *report.Location) string {
	name, path := at.File, view.Path(skill, at.File)
	if skill.Upstream != nil {
		name = path
	}
	place := escape.Code(fmt.Sprintf("%s:%d", view.Clip(name, longestPath), at.StartLine))
	if p.FilesURL != "" && fs.ValidPath(path) {
		// A rendered Markdown file has no lines to point at, and hides comments.
		place = fmt.Sprintf("[%s](%s/%s?plain=1#L%d)", place, p.FilesURL, escape.URLPath(path), at.StartLine)
	}
	if inside := view.Inside(at); at.URL != "" {
		place += fmt.Sprintf(" [%s](%s)", escape.Code(inside), at.URL)
	} else if inside != "" {
		place += " " + escape.Markdown(inside)
	}
	return place
}

func ruleName(f *report.Finding) string { return escape.Code(strings.TrimSpace(f.ID + " " + f.Name)) }

// groups lists findings by rule, with one line of source for each.
func (p *page) groups(s *view.Skill, findings []*report.Finding, opinion func(*report.Finding) string) {
	for _, group := range view.ByRule(findings) {
		p.printf("%s\n", ruleName(group[0]))
		for _, f := range group {
			p.printf("- %s · %s", title(f), p.place(s.Skill, &f.Location))
			if excerpt := view.Excerpt(f); excerpt != "" {
				p.printf("<br>%s", escape.Code(excerpt))
			}
			if text := opinion(f); text != "" {
				p.printf("<br>**Model review:** %s", escape.Markdown(text))
			}
			p.printf("\n")
		}
		p.printf("\n")
		if advice := group[0].Remediation; advice != "" {
			p.printf("> **What to do:** %s\n\n", escape.Markdown(advice))
		}
	}
}

// commands writes a command that accepts each cause, and one for the lesser findings of each rule.
func (p *page) commands(skill *report.Skill, causes, lesser []*report.Finding) {
	var list page
	add := func(findings ...*report.Finding) {
		command := p.accept.Command(skill, findings...)
		if command == "" {
			return
		}
		where := "at " + p.place(skill, &findings[0].Location)
		if len(findings) > 1 {
			where = "in " + view.Number(len(findings)) + " places"
		}
		// The names stay outside the code block, so that the reader copies only our command.
		list.printf("\n%s %s\n%s", escape.Code(findings[0].ID), where, escape.Block("sh", command))
	}
	for _, f := range causes {
		add(f)
	}
	for _, group := range view.ByRule(lesser) {
		add(group...)
	}
	if list.Len() == 0 {
		return
	}
	label, how := "False alarm? Accept it", `Replace "why this is safe" at the end of the command with your reason. Run it at the top of your clone, and commit the baseline file.`
	if p.accept.ByMaintainer {
		label, how = "For maintainers: accept a false alarm", how+" You do not need to check out the fork."
	}
	if p.accept.OnBase {
		how += " " + view.AdviceOnBase
	}
	p.fold(label, func() { p.printf("%s %s\n%s", how, manualLink, list.String()) })
}

const manualLink = "[How to get the `skillscan` command](https://github.com/org/skillscan-action/blob/v1/docs/baseline.md)."
