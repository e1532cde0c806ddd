// Package markdown divides a Markdown text into frontmatter, headings,
// paragraphs and code, and finds the inline code and comments in it.
package markdown

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Regions returns the text's blocks in order, as CommonMark has them. A table
// or an HTML block is a Paragraph: an agent reads a fence between <tags> as a fence.
func Regions(markdown string) []source.Region {
	const bytesPerRegion = 64
	s := scanner{regions: make([]source.Region, 0, len(markdown)/bytesPerRegion+1)}
	front, start := Frontmatter(markdown)
	if start > 0 {
		s.regions = append(s.regions, source.Region{Kind: source.Frontmatter, Span: front})
	}
	for text := range strings.Lines(markdown[start:]) {
		s.read(line{text: text, start: start})
		start += len(text)
	}
	return s.regions
}

// Frontmatter returns the YAML between the dashes and where the body starts, which is 0 without any.
func Frontmatter(markdown string) (yaml source.Span, body int) {
	at := len(markdown) - len(strings.TrimLeft(markdown, " \t\n"))
	for line := range strings.Lines(markdown[at:]) {
		dashes := strings.TrimRight(line, " \t\n") == "---"
		switch {
		case yaml.Start == 0 && !dashes:
			return source.Span{}, 0
		case yaml.Start == 0:
			yaml.Start = at + len(line)
		case dashes:
			return source.Span{Start: yaml.Start, End: at}, at + len(line)
		}
		at += len(line)
	}
	return source.Span{}, 0
}
