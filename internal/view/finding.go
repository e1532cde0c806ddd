package view

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/org/skillscan-action/internal/escape"
	"github.com/org/skillscan-action/scan/report"
)

// Label returns the word that heads a finding: its severity, unless it stands for unread content.
func Label(f *report.Finding) string {
	if f.Has(report.TagIncomplete) {
		return "incomplete"
	}
	return strings.ToLower(string(f.Severity))
}

// Trail returns the places that make up a finding: a chain's steps, and its own place unless a step is on that line.
func Trail(f *report.Finding) []report.Step {
	for i := range f.Steps {
		if SameLine(&f.Steps[i].Location, &f.Location) {
			return f.Steps
		}
	}
	return append(f.Steps[:len(f.Steps):len(f.Steps)], report.Step{Location: f.Location})
}

// SameLine reports whether two locations start on one line of one text.
func SameLine(a, b *report.Location) bool {
	return a.File == b.File && a.Member == b.Member && a.StartLine == b.StartLine && a.MemberLine == b.MemberLine
}

// Line is a line of a finding's evidence, escaped.
type Line struct {
	Gutter, Text string
	Kind         LineKind
}

// LineKind is what a line of evidence shows.
type LineKind int

// A FileLine names the file that a chain moves on to; a MarkLine underlines the SourceLine above.
const (
	SourceLine LineKind = iota
	MarkLine
	FileLine
)

// Evidence lays out a finding as a compiler would: numbered source lines, and
// under each the marks and numbered labels of its steps.
func Evidence(f *report.Finding) []Line {
	steps, digits := Trail(f), 1
	for _, step := range steps {
		digits = max(digits, len(strconv.Itoa(lineNumber(&step.Location))))
	}
	blank := strings.Repeat(" ", digits) + " │ "
	var lines []Line
	previous, shown := &f.Location, ""
	for i := range steps {
		at, label := &steps[i].Location, escape.Line(steps[i].Message)
		if label != "" {
			label = fmt.Sprintf("%d. %s", i+1, label)
		}
		if at.File != previous.File || at.Member != previous.Member {
			lines = append(lines, Line{strings.Repeat(" ", digits) + " ├ ", escape.Line(strings.TrimSpace(at.File + " " + Inside(at))), FileLine})
		}
		s := at.Snippet
		text := strings.TrimRight(escape.Line(s.Before+s.Match+s.After), " ")
		gutter := fmt.Sprintf("%*d │ ", digits, lineNumber(at))
		if text != "" {
			if text != shown || !SameLine(at, previous) {
				lines = append(lines, Line{gutter, text, SourceLine})
			}
			indent := Width(escape.Line(s.Before))
			marks := strings.Repeat("^", max(Width(escape.Line(s.Before+s.Match))-indent, 1))
			lines = append(lines, underline(blank, indent, marks, label)...)
		} else if label != "" {
			lines = append(lines, Line{gutter, label, MarkLine})
		}
		previous, shown = at, text
	}
	return lines
}

// underline puts the label after the marks, or below them if it would be far out to the right.
func underline(gutter string, indent int, marks, label string) []Line {
	const farRight = 60
	margin := strings.Repeat(" ", indent)
	if label == "" || indent+len(marks) <= farRight {
		return []Line{{gutter, strings.TrimRight(margin+marks+" "+label, " "), MarkLine}}
	}
	return []Line{{gutter, margin + marks, MarkLine}, {gutter, margin[:min(indent, farRight)] + label, MarkLine}}
}

func lineNumber(at *report.Location) int { return cmp.Or(at.MemberLine, at.StartLine) }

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

// AcceptCommand completes the command that accepts a finding. It is safe
// to paste into a shell whatever the skill is called.
func AcceptCommand(command string, skill *report.Skill, f *report.Finding) string {
	command += " --skill " + escape.Argument(skill.Identity.Source)
	if FromLookup(f.ID) {
		command += " --rule " + escape.Argument(f.ID)
	}
	return command + " --fingerprint " + escape.Argument(f.Fingerprint) + ` --reason "why this is safe"`
}

// Opinions returns a look-up of what the model review made of each of the skill's findings, or "".
func Opinions(skill *report.Skill) func(*report.Finding) string {
	opinions := map[string]string{}
	if skill.Assessment != nil {
		for _, j := range skill.Assessment.Judgements {
			stance := "Doubted."
			if j.Real {
				stance = "Confirmed, intent " + j.Intent + "."
			}
			opinions[j.Fingerprint] = strings.Join(strings.Fields(stance+" "+j.Reason+labelled(" Impact: ", j.Impact)+labelled(" Remedy: ", j.Remedy)), " ")
		}
	}
	return func(f *report.Finding) string { return opinions[f.Fingerprint] }
}

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}
