package markdown

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// scanner reads blocks line by line. It builds no tree, so nesting costs it nothing.
type scanner struct {
	regions []source.Region
	// open is what the next line may continue, and started says whether that has a region yet.
	open    block
	started bool
	// quotes counts the open block quotes, and items holds the column of each open list item's content.
	quotes int
	items  []int
	// fence is the run that opened the fence, and info what followed it.
	fence, info string
}

type block uint8

const (
	nothing block = iota
	paragraph
	fenced
	indented
)

// codeIndent is how far in a line must be to be code.
const codeIndent = 4

// line is what is left to read of a line.
type line struct {
	text          string
	start, column int
}

func (l *line) advance(n int) { l.text, l.start, l.column = l.text[n:], l.start+n, l.column+n }

func (l *line) skipBlanks() {
	for l.text != "" && (l.text[0] == ' ' || l.text[0] == '\t') {
		if l.text[0] == '\t' {
			l.column += codeIndent - 1 - l.column%codeIndent
		}
		l.advance(1)
	}
}

// skipQuotes passes at most so many quotation marks, and returns their number.
func (l *line) skipQuotes(most int) (quotes int) {
	for l.skipBlanks(); quotes < most && strings.HasPrefix(l.text, ">"); l.skipBlanks() {
		if l.advance(1); strings.HasPrefix(l.text, " ") {
			l.advance(1)
		}
		quotes, l.column = quotes+1, 0
	}
	return quotes
}

// textEnd returns where the line ends, without its last blanks.
func (l *line) textEnd() int {
	n := len(l.text)
	for n > 0 && (l.text[n-1] == '\n' || l.text[n-1] == ' ' || l.text[n-1] == '\t') {
		n--
	}
	return l.start + n
}

func (l *line) isBlank() bool { return l.text == "" || l.text[0] == '\n' }

func (s *scanner) margin() int {
	if len(s.items) == 0 {
		return 0
	}
	return s.items[len(s.items)-1]
}

func (s *scanner) read(whole line) {
	if s.open == fenced && s.continueFence(whole) {
		return
	}
	l := whole
	quotes := l.skipQuotes(len(l.text))
	if l.isBlank() {
		if s.open != indented {
			s.open = nothing
		}
		return
	}
	if quotes > s.quotes || s.open != paragraph && quotes < s.quotes {
		s.open, s.quotes, s.items = nothing, quotes, s.items[:0]
	}
	// A line that only continues a paragraph ends no list item, however little it is indented.
	if l.column < s.margin() && (s.open != paragraph || startsBlock(l.text)) {
		for l.column < s.margin() {
			s.items = s.items[:len(s.items)-1]
		}
	}
	switch {
	case l.column < s.margin()+codeIndent:
		s.startBlock(l)
	case s.open == paragraph:
		s.addText(l)
	default:
		s.begin(indented)
		s.add(source.Fence, l.start, l.start+len(l.text))
	}
}

// continueFence reads a line of the fence, unless the quote or list item that holds it has ended.
func (s *scanner) continueFence(l line) bool {
	end := l.start + len(l.text)
	if l.skipQuotes(s.quotes) < s.quotes || l.column < s.margin() && !l.isBlank() {
		s.open = nothing
		return false
	}
	if strings.HasPrefix(l.text, s.fence) && l.column < s.margin()+codeIndent && strings.TrimSpace(strings.TrimLeft(l.text, s.fence[:1])) == "" {
		s.open = nothing
	} else {
		s.add(source.Fence, l.start, end)
	}
	return true
}

func (s *scanner) startBlock(l line) {
	if l.text[0]|0x20-'a' < 26 { // only a paragraph starts with a letter
		s.addText(l)
		return
	}
	if isRule(l.text) {
		s.open = nothing
		return
	}
	for n := markerLength(l.text); n > 0; n = markerLength(l.text) {
		l.advance(n)
		l.skipBlanks()
		s.open, s.items = nothing, append(s.items, l.column)
	}
	if fence := fenceAt(l.text); fence != "" {
		s.open, s.started, s.fence, s.info = fenced, false, fence, strings.TrimSpace(l.text[len(fence):])
	} else if level := headingLevel(l.text); level > 0 {
		l.advance(level)
		l.skipBlanks()
		s.open, s.started, s.info = nothing, false, ""
		s.add(source.Heading, l.start, l.textEnd())
	} else {
		s.addText(l)
	}
}

func (s *scanner) begin(b block) {
	if s.open != b {
		s.open, s.started, s.info = b, false, ""
	}
}

func (s *scanner) addText(l line) {
	s.begin(paragraph)
	s.add(source.Paragraph, l.start, l.textEnd())
}

// add makes a stretch part of the open block's region.
func (s *scanner) add(kind source.RegionKind, start, end int) {
	switch {
	case s.started:
		s.regions[len(s.regions)-1].End = end
	case start < end:
		s.regions, s.started = append(s.regions, source.Region{Kind: kind, Span: source.Span{Start: start, End: end}, Info: s.info}), true
	}
}

func startsBlock(text string) bool {
	return markerLength(text) > 0 || fenceAt(text) != "" || headingLevel(text) > 0 || isRule(text)
}

// markerLength returns the length of a list item's marker, or 0.
func markerLength(text string) int {
	const longestNumber = 9
	n := 0
	for n < min(len(text), longestNumber) && text[n]-'0' < 10 {
		n++
	}
	if n+1 >= len(text) || text[n+1] != ' ' && text[n+1] != '\t' {
		return 0
	}
	if c := text[n]; n == 0 && (c == '-' || c == '*' || c == '+') || n > 0 && (c == '.' || c == ')') {
		return n + 1
	}
	return 0
}

func fenceAt(text string) string {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}
	info := strings.TrimLeft(text, text[:1])
	if text[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return text[:len(text)-len(info)]
}

func headingLevel(text string) int {
	const deepest = 6
	rest := strings.TrimLeft(text, "#")
	if level := len(text) - len(rest); level <= deepest && rest != "" && rest[0] <= ' ' {
		return level
	}
	return 0
}

func isRule(text string) bool {
	return text != "" && (text[0] == '-' || text[0] == '*' || text[0] == '_') &&
		!strings.ContainsFunc(text, func(r rune) bool { return r != rune(text[0]) && r != ' ' && r != '\t' && r != '\n' }) && strings.Count(text, text[:1]) >= 3
}
