// Package terminal writes reports and rules as text, in the manner of a compiler.
package terminal

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/internal/render/view"
)

// Options adapt the text. The zero value is plain text for a file or a log.
type Options struct {
	Color bool
	// Accept starts the command that accepts a finding, as "skillscan baseline". Empty shows none.
	Accept string
}

// style is the parameters of an ANSI graphics sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
	blue   style = "1;34"
	purple style = "1;35"
	cyan   style = "1;36"
)

// span is text in one style.
type span struct {
	style style
	text  string
}

// printer escapes all that it prints. Its writer keeps the first error for Flush.
type printer struct {
	*bufio.Writer
	Options
}

func newPrinter(w io.Writer, options Options) printer { return printer{bufio.NewWriter(w), options} }

func (p printer) line(spans ...span) {
	if !p.Color {
		// Escape the whole line, because two harmless spans such as "##" and "[error]" can join into a log command.
		var whole strings.Builder
		for _, s := range spans {
			whole.WriteString(s.text)
		}
		spans = []span{{plain, strings.TrimRight(whole.String(), " ")}}
	}
	for _, s := range spans {
		if p.Color {
			fmt.Fprintf(p, "\x1b[%sm%s\x1b[0m", s.style, escape.Line(s.text))
		} else {
			fmt.Fprint(p, escape.Line(s.text))
		}
	}
	fmt.Fprintln(p)
}

// paragraph prints a label and wraps the text beside it.
func (p printer) paragraph(label span, text string) {
	const columns, deepest = 100, 24
	margin := min(view.Width(label.text), deepest)
	var words []string
	used := view.Width(label.text)
	for word := range strings.FieldsSeq(text) {
		if len(words) > 0 && used+view.Width(word) > columns {
			p.line(label, span{plain, strings.Join(words, " ")})
			label, words, used = span{plain, strings.Repeat(" ", margin)}, nil, margin
		}
		words, used = append(words, word), used+view.Width(word)+1
	}
	p.line(label, span{plain, strings.Join(words, " ")})
}

// table prints rows with their columns aligned.
func (p printer) table(rows [][]span) {
	const gap = 2
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], view.Width(cell.text))
		}
	}
	for _, row := range rows {
		for i := range row[:len(row)-1] {
			row[i].text += strings.Repeat(" ", widths[i]-view.Width(row[i].text)+gap)
		}
		p.line(row...)
	}
}

// styleOf returns the colour for a result of view.Label.
func styleOf(label string) style {
	switch label {
	case "critical", "high":
		return red
	case "medium":
		return yellow
	case "incomplete":
		return purple
	}
	return cyan
}
