package prose

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/org/skillscan-action/scan/internal/source"
)

// passages yields the parts of a document that may hold sentences: all of its
// running text, and those lines of its code and data that have words in a row.
func passages(doc *source.Document) iter.Seq[source.Span] {
	return func(yield func(source.Span) bool) {
		if doc.Language.IsCode() && len(doc.Regions) > 0 {
			commentsAndStrings(doc, yield)
			return
		}
		if doc.Language != source.Markdown {
			wordedLines(doc.Text, source.Span{End: len(doc.Text)}, yield)
			return
		}
		at := 0
		for _, region := range doc.Regions {
			if region.Kind != source.Fence {
				continue
			}
			if !yield(source.Span{Start: at, End: region.Start}) || !wordedLines(doc.Text, region.Span, yield) {
				return
			}
			at = region.End
		}
		yield(source.Span{Start: at, End: len(doc.Text)})
	}
}

// commentsAndStrings reads neighbouring ones together, since a sentence may span them.
func commentsAndStrings(doc *source.Document, yield func(source.Span) bool) {
	const neighbouring, shortest = 24, 16
	var run source.Span
	for _, region := range doc.Regions {
		if region.End-region.Start < shortest && region.Kind == source.Literal {
			continue
		}
		if region.Start-run.End > neighbouring {
			if !wordedLines(doc.Text, run, yield) {
				return
			}
			run.Start = max(region.Start-1, 0)
		}
		run.End = region.End
	}
	wordedLines(doc.Text, run, yield)
}

// wordedLines yields each run of lines with words in a row, and the line after it, where a sentence may end.
func wordedLines(text string, within source.Span, yield func(source.Span) bool) bool {
	start, at := -1, within.Start
	for line := range strings.Lines(within.In(text)) {
		switch has := hasWords(line); {
		case has && start < 0:
			start = at
		case !has && start >= 0:
			if !yield(source.Span{Start: start, End: at + len(line)}) {
				return false
			}
			start = -1
		}
		at += len(line)
	}
	return start < 0 || yield(source.Span{Start: start, End: at})
}

// hasWords reports whether a line has three words in a row, two at its end, or any text beyond ASCII.
func hasWords(line string) bool {
	gaps, afterWord, inGap := 0, false, false
	for i := len(line) - len(strings.TrimLeft(line, " ")); i < len(line); i++ {
		switch b := line[i]; {
		case folded[b] != 0:
			if inGap {
				if gaps++; gaps == 2 {
					return true
				}
			}
			afterWord, inGap = true, false
		case b == ' ' || b == '\t' || b == '*':
			inGap = afterWord
		case b >= utf8.RuneSelf:
			return true
		case b == '\n':
		default:
			afterWord, inGap = false, false
		}
	}
	return gaps > 0 && afterWord
}
