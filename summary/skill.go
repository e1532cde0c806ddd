package summary

import (
	"fmt"
	"strings"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

// Limits for one skill, so that it cannot push the next one off the page.
const (
	mostFindings = 40
	// mostInFull is how many findings are shown with all of their evidence.
	mostInFull  = 5
	mostListed  = 10
	longestPath = 200
)

// sections writes the details of as many skills as fit in the limit. It folds those that have only minor findings.
func (p *page) sections(skills []view.Skill, limit int) {
	const closingWords = 256
	limit -= closingWords
	alone := len(skills) == 1
	var open, minor []*view.Skill
	for i := range skills {
		if s := &skills[i]; s.Minor() && !alone {
			minor = append(minor, s)
		} else if s.Notable() || alone {
			open = append(open, s)
		}
	}
	left := p.fit(open, alone, limit)
	if left == 0 && len(minor) > 0 {
		p.fold("Minor findings in the "+view.Count(len(minor), "that passes", "that pass"), func() { left = p.fit(minor, alone, limit) })
	} else {
		left += len(minor)
	}
	if left > 0 {
		p.printf("There is no room for the details of %s. The JSON report has them.\n\n", view.Count(left, "more "+p.noun, "more "+p.noun+"s"))
	}
}

// fit writes the sections that fit in the limit, and returns how many did not.
func (p *page) fit(skills []*view.Skill, alone bool, limit int) (left int) {
	// Each skill shares the remaining room with this many of the next ones.
	const mostSharers = 8
	left = len(skills)
	for i, misses := 0, 0; i < len(skills) && misses < mostSharers; i++ {
		s, room := skills[i], limit-p.Len()
		share := room / min(len(skills)-i, mostSharers)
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
	return left
}

// section returns a skill's details with at most so many findings, or "" if there is nothing to add to its row.
// The findings that cause the result come first.
func (p *page) section(s *view.Skill, alone bool, shown int) string {
	body := page{Options: p.Options, accept: p.accept}
	causes, lesser := s.Split()
	if why := s.Why(); why != "" {
		body.printf("%s\n\n", why)
	}
	if next := s.NextStep(causes, p.accept); next != "" && s.Gate == report.Fail {
		body.printf("**%s**\n\n", next)
	} else if next != "" {
		body.printf("%s\n\n", next)
	}
	lesserTitle, total := s.LesserTitle(lesser), len(causes)+len(lesser)
	causes = causes[:min(len(causes), shown)]
	lesser = lesser[:min(len(lesser), shown-len(causes))]
	inFull, opinion := causes[:min(len(causes), mostInFull)], view.Opinions(s.Skill)
	for i, f := range inFull {
		body.finding(s, f, opinion(f), i == 0 || inFull[i-1].ID != f.ID)
	}
	if rest := causes[len(inFull):]; len(rest) > 0 {
		body.fold(view.Count(len(rest), "more finding", "more findings")+" to fix", func() { body.groups(s, rest, opinion) })
	}
	switch {
	case len(lesser) == 0:
	case s.Minor() && !alone: // the whole section is in a fold
		body.groups(s, lesser, opinion)
	default:
		body.fold(lesserTitle, func() { body.groups(s, lesser, opinion) })
	}
	if hidden := total - len(causes) - len(lesser); hidden > 0 {
		body.printf("The JSON report has %s.\n\n", view.Count(hidden, "more new finding", "more new findings"))
	}
	body.commands(s.Skill, causes, lesser)
	body.review(s)
	body.existing(s)
	body.changes(s, alone)
	if body.Len() == 0 {
		return ""
	}
	return fmt.Sprintf("### %s %s\n\n%s", icon(s.Outcome()), escape.Code(view.Clip(s.Identity.Source, longestPath))+view.Tag(s.Skill), body.String())
}

// changes lists the skill's capabilities, and the findings that the change fixed.
func (p *page) changes(s *view.Skill, alone bool) {
	capabilities, areNew := s.ShownCapabilities(alone)
	title := "What it does"
	if areNew {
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

func (p *page) review(s *view.Skill) {
	if s.Metadata.LLMError != "" {
		p.printf("⚠️ **The model review failed,** so the result comes from static analysis alone: %s\n\n", escape.Markdown(s.Metadata.LLMError))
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
