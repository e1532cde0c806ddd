package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/scan/report"
)

// Trail returns a finding's steps. It adds the finding's own location, unless a step is on that line.
func Trail(f *report.Finding) []report.Step {
	if slices.ContainsFunc(f.Steps, func(s report.Step) bool { return sameLine(&s.Location, &f.Location) }) {
		return f.Steps
	}
	return append(slices.Clip(f.Steps), report.Step{Location: f.Location})
}

func sameText(a, b *report.Location) bool { return a.File == b.File && a.Member == b.Member }

func sameLine(a, b *report.Location) bool { return sameText(a, b) && lineNumber(a) == lineNumber(b) }

func lineNumber(at *report.Location) int { return cmp.Or(at.MemberLine, at.StartLine) }

// Line is a line of a finding's evidence, escaped.
type Line struct {
	Gutter, Text string
	// Marks says that the line is not source text: it underlines or labels the line above.
	Marks bool
}

// Evidence lays out a finding as a compiler would: numbered source lines, and
// under each the marks and numbered labels of its steps.
func Evidence(f *report.Finding) []Line {
	const mostSteps = 12
	steps := Trail(f)
	l := layout{previous: &f.Location}
	for i := range steps {
		l.digits = max(l.digits, len(strconv.Itoa(lineNumber(&steps[i].Location))))
	}
	for i := 0; i < len(steps); i++ {
		if left := len(steps) - mostSteps; i == mostSteps/2 && left > 1 {
			l.add("", "┆", Number(left)+" more steps", true)
			i, l.shown = i+left, ""
		}
		label := escape.Line(steps[i].Message)
		if label != "" {
			label = fmt.Sprintf("%d. %s", i+1, label)
		}
		l.step(steps[i:min(i+mostSteps, len(steps))], label)
	}
	return l.lines
}

type layout struct {
	lines  []Line
	digits int
	// previous is the location of the last step, shown is the source text printed for it, and marks is its underline.
	previous     *report.Location
	shown, marks string
}

func (l *layout) add(number, rule, text string, marks bool) {
	l.lines = append(l.lines, Line{fmt.Sprintf("%*s %s ", l.digits, number, rule), strings.TrimRight(text, " "), marks})
}

// step lays out the first of the steps; the others may share its line.
func (l *layout) step(steps []report.Step, label string) {
	at := &steps[0].Location
	number := strconv.Itoa(lineNumber(at))
	if !sameText(at, l.previous) {
		l.add("", "├", escape.Line(at.File+" "+Inside(&report.Location{Member: at.Member})), false)
	}
	if !sameLine(at, l.previous) {
		l.shown = ""
	}
	if l.previous = at; strings.TrimSpace(whole(at.Snippet)) == "" {
		if label != "" {
			l.add(number, "│", label, true)
		}
		return
	}
	start := locate(at.Snippet, l.shown)
	if start < 0 {
		l.shown, l.marks = widest(steps), ""
		l.add(number, "│", escape.Line(l.shown), false)
		start = locate(at.Snippet, l.shown)
	}
	indent := Width(escape.Line(l.shown[:start]))
	length := Width(escape.Line(l.shown[:start+len(at.Snippet.Match)])) - indent
	margin := strings.Repeat(" ", indent)
	marks := margin + strings.Repeat("^", max(length, 1))
	const columns = 90
	switch {
	case marks != l.marks && (label == "" || len(marks)+Width(label) < columns):
		l.add("", "│", marks+" "+label, true)
	case marks != l.marks:
		l.add("", "│", marks, true)
		fallthrough
	case label != "":
		l.add("", "│", margin+label, true)
	}
	l.marks = marks
}

func whole(s report.Snippet) string { return s.Before + s.Match + s.After }

// Excerpt returns the finding's own line of source, unescaped. It is empty if the finding is about a whole file.
func Excerpt(f *report.Finding) string { return strings.TrimSpace(whole(f.Location.Snippet)) }

// widest returns the longest excerpt of the first step's line that holds its match.
func widest(steps []report.Step) string {
	at := &steps[0].Location
	text := whole(at.Snippet)
	for i := 1; i < len(steps) && sameLine(&steps[i].Location, at); i++ {
		if other := whole(steps[i].Location.Snippet); len(other) > len(text) && locate(at.Snippet, other) >= 0 {
			text = other
		}
	}
	return text
}

// locate returns the offset of a snippet's match in another excerpt of its
// line, or -1. It compares the text before the match too, in case the same words occur twice.
func locate(s report.Snippet, excerpt string) int {
	if excerpt == "" {
		return -1
	}
	if strings.HasPrefix(excerpt, s.Before+s.Match) {
		return len(s.Before)
	}
	const enough = 24
	before := strings.TrimPrefix(s.Before, "…")
	before = before[max(len(before)-enough, 0):]
	if strings.Count(excerpt, before+s.Match) != 1 {
		return -1
	}
	return strings.Index(excerpt, before+s.Match) + len(before)
}

// Width returns the columns that text takes in a fixed-width font.
func Width(text string) (columns int) {
	for _, r := range text {
		if r <= unicode.MaxASCII {
			columns++
		} else if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns += 2
		} else if !unicode.In(r, unicode.Mn, unicode.Me) {
			columns++
		}
	}
	return columns
}
