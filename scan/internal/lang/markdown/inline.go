package markdown

import (
	"iter"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// CodeSpans yields what stands between backticks in a paragraph or heading.
func CodeSpans(markdown string, block source.Span) iter.Seq[source.Span] {
	return func(yield func(source.Span) bool) {
		text := markdown[:block.End]
		var unclosed [4]bool // by length of the run, so that each is searched for in vain only once
		for open := backticks(text, block.Start); open.Start < open.End; open = backticks(text, open.End) {
			length := open.End - open.Start
			if length >= len(unclosed) || unclosed[length] {
				continue
			}
			closing := backticks(text, open.End)
			for closing.Start < closing.End && closing.End-closing.Start != length {
				closing = backticks(text, closing.End)
			}
			if unclosed[length] = closing.Start == closing.End; unclosed[length] {
				continue
			}
			if !yield(source.Span{Start: open.End, End: closing.Start}) {
				return
			}
			open = closing
		}
	}
}

// backticks returns the next run of them, or an empty span.
func backticks(text string, from int) source.Span {
	n := strings.IndexByte(text[from:], '`')
	if n < 0 {
		return source.Span{}
	}
	run := source.Span{Start: from + n, End: from + n}
	for run.End < len(text) && text[run.End] == '`' {
		run.End++
	}
	return run
}

// Comments yields the content of each HTML comment that a renderer hides: those outside fences.
func Comments(doc *source.Document) iter.Seq[source.Span] {
	return func(yield func(source.Span) bool) {
		const opening, closing = "<!--", "-->"
		for at := 0; ; {
			n := strings.Index(doc.Text[at:], opening)
			if n < 0 {
				return
			}
			at += n + len(opening)
			inInlineCode := strings.HasSuffix(doc.Text[:at], "`"+opening)
			if inInlineCode || doc.RegionAt(at).Kind == source.Fence {
				continue
			}
			content, _, _ := strings.Cut(doc.Text[at:], closing)
			if !yield(source.Span{Start: at, End: at + len(content)}) {
				return
			}
			at += len(content)
		}
	}
}
