package secret

import (
	"iter"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Limits on how far one command or call is read. They keep the search linear.
const (
	mostArguments   = 24
	longestGap      = 128
	longestArgument = 4096
)

// argument is one word of a shell command, or one item of a list or a call.
// Its span leaves out the quotes.
type argument struct {
	source.Span
	quoted bool
	// next is the offset after the argument and its closing quote.
	next int
}

// quoteAt returns the quote at the start of a text, if any. Inside a JSON string a quote is escaped.
func quoteAt(text string) string {
	for _, quote := range [...]string{`"`, `'`, `\"`} {
		if strings.HasPrefix(text, quote) {
			return quote
		}
	}
	return ""
}

// argumentAt reads the argument that starts at an offset. It returns an empty one after the
// finder has read the text many times over, which only a text such as "auth=auth=…" causes.
func (f *finder) argumentAt(start int) argument {
	const mostPasses = 16
	if f.argumentBytes > mostPasses*(len(f.text)+longestArgument) {
		return argument{Span: source.Span{Start: start, End: start}, next: start}
	}
	arg := f.readArgument(start)
	f.argumentBytes += arg.next - start
	return arg
}

func (f *finder) readArgument(start int) argument {
	quote := quoteAt(f.text[start:])
	if quote == "" {
		word := stretch(f.text, start, func(b byte) bool { return b > ' ' && b < 0x7F && strings.IndexByte("\"'`\\,;|<>)]}", b) < 0 })
		return argument{Span: word, next: word.End}
	}
	start += len(quote)
	for end := start; end < min(len(f.text), start+longestArgument) && f.text[end] != '\n'; end++ {
		if strings.HasPrefix(f.text[end:], quote) {
			return argument{source.Span{Start: start, End: end}, true, end + len(quote)}
		}
		if f.text[end] == '\\' && !strings.HasPrefix(f.text[end+1:], "\n") {
			end++
		}
	}
	return argument{Span: source.Span{Start: start, End: start}, next: start}
}

// arguments yields the arguments after an offset, up to the end of the command
// or list. The offset is the end of a word, which may still have its closing quote.
func (f *finder) arguments(at int) iter.Seq[argument] {
	return func(yield func(argument) bool) {
		at += len(quoteAt(f.text[at:]))
		for range mostArguments {
			start, inList := f.skipSeparator(at)
			arg := f.argumentAt(start)
			if start == at || arg.next == start || arg.In(f.text) == "&&" {
				return
			}
			if inList && !arg.quoted && f.isCode() {
				arg.End = arg.Start // a variable, and not a literal
			}
			if !yield(arg) {
				return
			}
			at = arg.next
		}
	}
}

// argumentAfter returns the first of the arguments after an offset. It is empty if there is none.
func (f *finder) argumentAfter(at int) argument {
	for arg := range f.arguments(at) {
		return arg
	}
	return argument{}
}

// skipSeparator skips what stands between two arguments: spaces, a line continuation,
// a comma and any white space after it, or the start of the next item of a YAML list.
func (f *finder) skipSeparator(at int) (next int, isComma bool) {
	gap := f.text[at:min(len(f.text), at+longestGap)]
	rest := strings.TrimLeft(gap, " \t")
	if after, found := strings.CutPrefix(rest, ","); found {
		rest, isComma = strings.TrimLeft(after, " \t\n"), true
	} else if after, found := strings.CutPrefix(rest, "\\\n"); found {
		rest = strings.TrimLeft(after, " \t")
	} else if after, found := strings.CutPrefix(strings.TrimLeft(rest, " \t\n"), "- "); found && rest[0] == '\n' {
		rest = after
	}
	return at + len(gap) - len(rest), isComma
}

// optionValue returns the value of the option that ends at an offset: the rest
// of the word in --name=value and -pvalue, and otherwise the next argument.
func (f *finder) optionValue(end int) argument {
	if strings.HasPrefix(f.text[end:], "=") {
		return f.argumentAt(end + 1)
	}
	if value := f.argumentAfter(end); value.next > 0 {
		return value
	}
	return f.argumentAt(end)
}

func (f *finder) isCode() bool {
	return f.doc.Language == source.Python || f.doc.Language == source.JavaScript
}
