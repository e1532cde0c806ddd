package markdown

import (
	"html"
	"iter"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// The functions here return code as the reader of the page sees it. Where they
// can, they put spaces in place of markup, so that offsets stay the same.

// InlineCode returns the code at a span of a paragraph. A line break in it is
// a space, and in a table "\|" is "|".
func InlineCode(markdown string, span source.Span) string {
	code := span.In(markdown)
	if strings.Contains(code, `\|`) && strings.Contains(linePrefix(markdown, span.Start), "|") {
		code = strings.ReplaceAll(code, `\|`, " |")
	}
	// Three backticks that do not start a line still mean a block to an agent.
	if !strings.Contains(code, "\n") || !strings.HasSuffix(markdown[:span.Start], "`") || strings.HasSuffix(markdown[:span.Start], "```") {
		return code
	}
	return strings.NewReplacer("\\\n", "  ", "\n", " ").Replace(withoutQuotes(code, linePrefix(markdown, span.Start)))
}

// BlockCode returns the code in a fence, without the marks of a block quote
// around it, and without the prompts of a terminal.
func BlockCode(markdown string, span source.Span) string {
	prefix := linePrefix(markdown, span.Start)
	return withoutPrompts(withoutQuotes(span.In(markdown), prefix), len(prefix))
}

// linePrefix returns what stands on a line before an offset.
func linePrefix(markdown string, offset int) string {
	const reach = 1024
	before := markdown[max(offset-reach, 0):offset]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// withoutQuotes blanks, on each later line, as many ">" marks as stand at the start of the first line's prefix.
func withoutQuotes(code, prefix string) string {
	depth := strings.Count(prefix[:len(prefix)-len(strings.TrimLeft(prefix, "> \t"))], ">")
	if depth == 0 {
		return code
	}
	plain, left := []byte(code), 0
	for i, c := range plain {
		switch {
		case c == '\n':
			left = depth
		case c == '>' && left > 0:
			plain[i], left = ' ', left-1
		case c != ' ' && c != '\t':
			left = 0
		}
	}
	return string(plain)
}

// withoutPrompts blanks the prompt before each command, and the "> " or "... " before each line that continues one.
// Margin is the column where the code starts.
func withoutPrompts(code string, margin int) string {
	var plain []byte
	offset, column := 0, -1 // column is that of the last prompt
	for line := range strings.Lines(code) {
		rest := strings.TrimLeft(line, " \t")
		indent, length := len(line)-len(rest), promptLength(rest)
		if length > 0 {
			column = indent
			if offset == 0 { // the first line's indentation is not part of the block
				column = margin
			}
		} else if column >= 0 && indent <= column && (strings.HasPrefix(rest, "> ") || strings.HasPrefix(rest, ">> ") || strings.HasPrefix(rest, "... ")) {
			length = strings.IndexByte(rest, ' ')
		}
		if length > 0 && plain == nil {
			plain = []byte(code)
		}
		for i := range length {
			plain[offset+indent+i] = ' '
		}
		offset += len(line)
	}
	if plain == nil {
		return code
	}
	return string(plain)
}

// promptLength returns the length of a prompt such as "$", ">>>", "me@box:~$" or "PS C:\>" at the start of a line, or 0.
func promptLength(line string) int {
	const longest = 80
	if strings.HasPrefix(line, "PS ") || strings.HasPrefix(line, "PS>") {
		return strings.IndexByte(line[:min(len(line), longest)], '>') + 1
	}
	first, _, found := strings.Cut(line[:min(len(line), longest)], " ")
	isLogin := (strings.HasSuffix(first, "$") || strings.HasSuffix(first, "#")) && strings.Contains(first, "@") && !strings.ContainsAny(first, `="'`)
	if found && (first == "$" || first == "%" || first == "❯" || first == ">>>" || isLogin) {
		return len(first)
	}
	return 0
}

// HTMLCode yields the span and the text of each <pre> or <code> element that
// starts in a paragraph. The text has its entities decoded and its tags removed.
func HTMLCode(markdown string, block source.Span) iter.Seq2[source.Span, string] {
	return func(yield func(source.Span, string) bool) {
		text := markdown[:block.End]
		for at := block.Start; ; {
			n := strings.IndexByte(text[at:], '<')
			if n < 0 {
				return
			}
			at += n + 1
			name := text[at : at+max(strings.IndexAny(text[at:min(at+len("code>"), len(text))], "> "), 0)]
			if name != "pre" && name != "code" || strings.HasSuffix(text[:at], "`<") {
				continue
			}
			_, content, _ := strings.Cut(text[at:], ">")
			at = len(text) - len(content)
			content, _, _ = strings.Cut(content, "</"+name+">")
			if !yield(source.Span{Start: at, End: at + len(content)}, html.UnescapeString(withoutTags(content))) {
				return
			}
			at += len(content)
		}
	}
}

// withoutTags removes the tags that mark up code.
func withoutTags(text string) string {
	var plain strings.Builder
	for i, piece := range strings.Split(text, "<") {
		tag, rest, closed := strings.Cut(piece, ">")
		name, _, _ := strings.Cut(strings.Trim(tag, "/"), " ")
		switch {
		case i == 0:
			plain.WriteString(piece)
		case closed && name == "br":
			plain.WriteString("\n" + rest)
		case closed && wordlist.Has(" code span b i em strong kbd a ", name):
			plain.WriteString(rest)
		default:
			plain.WriteString("<" + piece)
		}
	}
	return plain.String()
}
