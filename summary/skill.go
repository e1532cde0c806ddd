package summary

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

// What one skill may show, so that it cannot push the next off the page.
const (
	mostFindings = 20
	mostListed   = 10
	longestPath  = 200
)

// sections writes the evidence for as many skills as end before the limit.
func (p *page) sections(skills []view.Skill, limit int) {
	const (
		closingWords = 128
		// A skill leaves a share of the room to each of the next few.
		mostSharers = 8
	)
	limit -= closingWords
	alone := len(skills) == 1
	notable := slices.DeleteFunc(slices.Clone(skills), func(s view.Skill) bool { return !s.Notable() && !alone })
	left := len(notable)
	for i, misses := 0, 0; i < len(notable) && misses < mostSharers; i++ {
		s, room := &notable[i], limit-p.Len()
		share := room / min(len(notable)-i, mostSharers)
		text := p.section(s, alone, mostFindings)
		for shown := min(len(s.New), mostFindings) / 2; len(text) > share && shown > 0; shown /= 2 {
			text = p.section(s, alone, shown)
		}
		if len(text) > room {
			misses++
			continue
		}
		p.WriteString(text)
		left--
	}
	if left > 0 {
		p.printf("There is no room for the details of %s. The JSON report has them.\n\n", view.Count(left, "more "+p.noun, "more "+p.noun+"s"))
	}
}

// section returns a skill's evidence with at most so many findings, or "" if its row says it all.
func (p *page) section(s *view.Skill, alone bool, shown int) string {
	body := page{Options: p.Options}
	if why := s.Why(); why != "" {
		body.printf("%s\n\n", why)
	}
	body.changes(s, alone)
	body.review(s)
	opinion := view.Opinions(s.Skill)
	findings := s.New[:min(len(s.New), shown)]
	for i, f := range findings {
		body.finding(s, f, opinion(f), i == 0 || findings[i-1].ID != f.ID)
	}
	if hidden := len(s.New) - len(findings); hidden > 0 {
		body.printf("The JSON report has %s.\n\n", view.Count(hidden, "more new finding", "more new findings"))
	}
	body.existing(s)
	body.accept(s.Skill, findings)
	if body.Len() == 0 {
		return ""
	}
	return fmt.Sprintf("### %s %s\n\n%s", icon(s.Outcome()), escape.Code(view.Clip(s.Identity.Source, longestPath))+view.Tag(s.Skill), body.String())
}

// changes says what the skill can newly do, and what was fixed.
func (p *page) changes(s *view.Skill, alone bool) {
	capabilities, newly := s.News(alone)
	title := "What it does"
	if newly {
		title = "What it newly does"
	}
	phrases := view.Abilities(capabilities, func(c report.Capability) string {
		if c.Sensitive {
			return "**" + escape.Code(c.Value) + "**"
		}
		return escape.Code(c.Value)
	})
	if len(phrases) > 0 {
		p.printf("**%s:** %s\n\n", title, strings.Join(phrases, "; "))
	}
	if s.Change == nil {
		return
	}
	if s.Change.Kind == report.Moved {
		p.printf("Moved from %s, with no other change.\n\n", escape.Code(s.Change.From))
	}
	if fixed := s.Change.Fixed; len(fixed) > 0 {
		names := make([]string, len(fixed))
		for i, f := range fixed {
			names[i] = escape.Code(f.ID) + " in " + escape.Code(f.Location.File)
		}
		p.printf("**Fixed:** %s\n\n", view.Some(names, mostListed))
	}
}

func (p *page) finding(s *view.Skill, f *report.Finding, opinion string, advise bool) {
	p.printf("%s<br>%s · %s\n\n", title(f), p.place(s.Skill, &f.Location), escape.Code(strings.TrimSpace(f.ID+" "+f.Name)))
	if lines := view.Evidence(f); len(lines) > 0 {
		texts := make([]string, len(lines))
		for i, line := range lines {
			texts[i] = line.Gutter + line.Text
		}
		p.printf("%s\n", escape.Block("text", texts...))
	}
	var notes []string
	if f.Context != "" {
		notes = append(notes, escape.Markdown(f.Context))
	}
	if opinion != "" {
		notes = append(notes, "**Model review:** "+escape.Markdown(opinion))
	}
	if advise && f.Explanation != "" {
		notes = append(notes, escape.Markdown(f.Explanation))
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

func (p *page) fold(label string, write func()) {
	p.printf("<details><summary>%s</summary>\n\n", label)
	write()
	p.printf("\n</details>\n\n")
}

func (p *page) existing(s *view.Skill) {
	if len(s.Existing) == 0 {
		return
	}
	p.fold(view.Count(len(s.Existing), "finding was", "findings were")+" there before this change", func() {
		for _, f := range s.Existing[:min(len(s.Existing), mostListed)] {
			p.printf("- %s · %s · %s\n", title(f), p.place(s.Skill, &f.Location), escape.Code(f.ID))
		}
		if hidden := len(s.Existing) - mostListed; hidden > 0 {
			p.printf("- and %s more\n", view.Number(hidden))
		}
	})
}

func (p *page) accept(skill *report.Skill, findings []*report.Finding) {
	if p.Accept == "" || len(findings) == 0 {
		return
	}
	p.fold("False alarm? Accept it", func() {
		p.printf("Run its command at the root of the repository with your own reason, and commit the baseline.\n")
		// The names stay outside the block, so that nothing but our command is pasted.
		for _, f := range findings {
			p.printf("\n%s at %s\n%s", escape.Code(f.ID), p.place(skill, &f.Location), escape.Block("sh", view.AcceptCommand(p.Accept, skill, f)))
		}
	})
}

func (p *page) review(s *view.Skill) {
	if s.Metadata.LLMError != "" {
		p.printf("⚠️ **The model review failed,** so the static result stands: %s\n\n", escape.Markdown(s.Metadata.LLMError))
	}
	a := s.Assessment
	if a == nil {
		return
	}
	p.printf("**Model review: %s.** %s\n\n", a.Verdict, escape.Markdown(a.Action))
	p.points(s.Skill, view.Conclusions(a))
	p.printf("\n")
	p.fold("How the review decided", func() { p.points(s.Skill, view.Layers(a)) })
}

func (p *page) points(skill *report.Skill, points []view.Point) {
	for _, point := range points {
		p.printf("- **%s:** %s\n", escape.Markdown(point.Title), escape.Markdown(point.Text))
		for _, quote := range point.Evidence {
			p.printf("  - %s %s %s\n", p.place(skill, &quote.Location), escape.Code(quote.Location.Snippet.Match), escape.Markdown(quote.Concern))
		}
	}
}
