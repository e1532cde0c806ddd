package review

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/org/skillscan-action/internal/system/excerpt"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

const (
	maxQuotes = 5
	// shortestQuote, in bytes, rejects short words, which any file contains.
	shortestQuote = 6
)

// evidence is a quotation that was found in the unit.
type evidence struct {
	report.Quote
	// changed says that the change added the passage.
	changed bool
}

func quotes(found []evidence) []report.Quote {
	list := make([]report.Quote, len(found))
	for i := range found {
		list[i] = found[i].Quote
	}
	return list
}

// fold normalises a text for comparison. It removes what a model does not copy exactly: letter case, white
// space and invisible characters. Otherwise an author could use them to make every quotation fail to match.
func fold(r rune) rune {
	if unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
		return -1
	}
	return unicode.ToLower(r)
}

// foldedText is a text, folded when it is first searched.
type foldedText struct {
	scan.Content
	folded string
}

func (t *foldedText) text() string {
	if t.folded == "" {
		t.folded = strings.Map(fold, t.Text)
	}
	return t.folded
}

// quoteFinder checks quotations against a unit. It is not safe for concurrent use.
type quoteFinder struct {
	change     *report.SkillChange
	head, base []*foldedText
}

func newQuoteFinder(change *report.SkillChange, head, base []scan.Content) *quoteFinder {
	f := &quoteFinder{change: change}
	for _, c := range head {
		f.head = append(f.head, &foldedText{Content: c})
	}
	for _, c := range base {
		f.base = append(f.base, &foldedText{Content: c})
	}
	return f
}

// verify returns the model's quotations that really occur in the unit.
func (f *quoteFinder) verify(claims []quoteReply) (found []evidence) {
	for _, claim := range claims[:min(len(claims), 4*maxQuotes)] {
		if e, ok := f.find(claim); ok && len(found) < maxQuotes {
			found = append(found, e)
		}
	}
	return found
}

// find looks in the file that the model named, and then in the others.
func (f *quoteFinder) find(claim quoteReply) (evidence, bool) {
	wanted := strings.Map(fold, claim.Quote)
	if len(wanted) < shortestQuote {
		return evidence{}, false
	}
	for _, named := range []bool{true, false} {
		for _, t := range f.head {
			if (label(t.Content) == claim.File) != named {
				continue
			}
			if at := strings.Index(t.text(), wanted); at >= 0 {
				start, end := unfold(t.Text, at, at+len(wanted))
				quote := report.Quote{Location: locate(t.Content, start, end), Concern: clip(claim.Concern, sentenceSize)}
				return evidence{quote, f.isChanged(t, wanted)}, true
			}
		}
	}
	return evidence{}, false
}

// isChanged reports whether a text holds a passage more often than its base version does.
func (f *quoteFinder) isChanged(t *foldedText, passage string) bool {
	// If a secret was redacted from the file's name, the change does not list the file under this name.
	if !f.change.Touches(t.File) && !strings.Contains(t.File, "[REDACTED]") {
		return false
	}
	count := func(texts []*foldedText) (n int) {
		for _, other := range texts {
			if other.File == t.File && other.Member == t.Member && slices.Equal(other.Layers, t.Layers) {
				n += strings.Count(other.text(), passage)
			}
		}
		return n
	}
	return count(f.head) > count(f.base)
}

// unfold maps a span of the folded text back to the text.
func unfold(text string, foldedStart, foldedEnd int) (start, end int) {
	folded := 0
	for i, r := range text {
		if folded == foldedEnd {
			return start, i
		}
		if r = fold(r); r >= 0 {
			if folded == foldedStart {
				start = i
			}
			folded += utf8.RuneLen(r)
		}
	}
	return start, len(text)
}

// locate describes a span by its first line, as static findings do.
func locate(c scan.Content, start, end int) report.Location {
	before := c.Text[strings.LastIndexByte(c.Text[:start], '\n')+1 : start]
	match, _, _ := strings.Cut(c.Text[start:end], "\n")
	after, _, _ := strings.Cut(c.Text[start+len(match):], "\n")
	line, column := 1+strings.Count(c.Text[:start], "\n"), 1+utf8.RuneCountInString(before)

	const contextSize = 80
	at := report.Location{File: c.File, StartLine: 1, StartColumn: 1, EndLine: 1, EndColumn: 2, Member: c.Member, Layers: c.Layers}
	at.Snippet = report.Snippet{Before: before, Match: clip(match, sentenceSize), After: excerpt.Prefix(after, contextSize)}
	if len(before) > contextSize {
		at.Snippet.Before = "…" + before[len(excerpt.Prefix(before, len(before)-contextSize)):]
	}
	switch {
	case isPlain(c):
		at.StartLine, at.StartColumn, at.EndLine, at.EndColumn = line, column, line, column+utf8.RuneCountInString(match)
	case c.Member != "":
		at.MemberLine = line
	}
	return at
}

// samePlace reports whether two quotations start on one line.
func samePlace(a, b report.Location) bool {
	return a.File == b.File && a.Member == b.Member && slices.Equal(a.Layers, b.Layers) &&
		a.StartLine == b.StartLine && a.MemberLine == b.MemberLine
}
