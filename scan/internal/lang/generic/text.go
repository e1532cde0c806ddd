package generic

import (
	"iter"
	"strings"
	"unicode"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// statements yields each statement that is not a comment. One ends at a semicolon or
// with its line, unless a parenthesis is open or a backslash continues it.
func statements(text string) iter.Seq[source.Span] {
	const longest = 2 << 10
	return func(yield func(source.Span) bool) {
		for start := 0; start < len(text); {
			start += len(text[start:]) - len(strings.TrimLeft(text[start:], " \t\n;"))
			if isComment(text[start:]) {
				line, _, _ := strings.Cut(text[start:], "\n")
				start += len(line)
				continue
			}
			end, open := start, 0
			for ; end < len(text); end++ {
				c := text[end]
				if (c == ';' || c == '\n') && (open <= 0 || end-start > longest) {
					break
				}
				switch c {
				case '"', '\'':
					end += literalLength(text[end:]) - 1
				case '\\':
					end = min(end+1, len(text)-1)
				case '(':
					open++
				case ')':
					open--
				}
			}
			if end > start && !yield(source.Span{Start: start, End: end}) {
				return
			}
			start = end
		}
	}
}

func isComment(line string) bool {
	for _, marker := range []string{"#", "//", "-- ", "::", "REM ", "rem ", "* ", "/*"} {
		if strings.HasPrefix(line, marker) {
			return true
		}
	}
	return false
}

// literalLength returns the length of the quoted text at the start, with its quotes. It is 1 for a quote that is not closed soon.
func literalLength(text string) int {
	const longest = 1 << 10
	for i := 1; i < min(len(text), longest) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return 1
}

func isNotName(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }

// nameLength returns the length of the name at the start of a text.
func nameLength(text string) int {
	if n := strings.IndexFunc(text, isNotName); n >= 0 {
		return n
	}
	return len(text)
}

// assignment returns the names that a statement assigns to, and the rest of it.
func assignment(text string) (names []string, right string) {
	if fields := strings.Fields(text[:min(len(text), 256)]); len(fields) == 3 && fields[0] == "ENV" && !strings.Contains(fields[1], "=") {
		return fields[1:2], fields[2]
	}
	if quoted, found := strings.CutPrefix(text, `set "`); found {
		text = strings.TrimSuffix(quoted, `"`)
	}
	left, right, found := strings.Cut(text, "=")
	if !found || strings.ContainsAny(left, `("'<>!`) || strings.HasPrefix(right, "=") {
		return nil, text
	}
	for name := range strings.FieldsFuncSeq(left, isNotName) {
		if !wordlist.Has(" my our local var let val const final set export ENV ARG String string err _ if ", name) {
			names = append(names, name)
		}
	}
	return names, right
}

// isBare reports whether a value is written without quotes, as in a Makefile, a Dockerfile or a batch file.
func isBare(right string) bool {
	right = strings.TrimSpace(strings.ReplaceAll(right, "$(", ""))
	return !strings.ContainsAny(right, `"'( `) && strings.ContainsAny(right, `/\`)
}

// operands returns the literals and known variables of an expression, and in lower case all that stands outside its literals.
func (p *Program) operands(text string) (parts []flow.Value, words string) {
	var outside strings.Builder
	for text != "" {
		n := max(nameLength(text), 1)
		switch text[0] {
		case '"', '\'':
			n = literalLength(text)
		case '\\':
			n = min(2, len(text))
		}
		if token := text[:n]; n > 1 && (token[0] == '"' || token[0] == '\'') {
			parts = append(parts, p.interpolate(token[1:n-1]))
			if wordlist.Has(" POST PUT ", token[1:n-1]) {
				outside.WriteString("post")
			}
			outside.WriteString(`""`)
		} else if outside.WriteString(token); p.variables[token].Known() || p.variables[token].Taint != nil {
			parts = append(parts, p.variables[token])
		}
		text = text[n:]
	}
	return parts, strings.ToLower(outside.String())
}

// Expand replaces the variables that the program has set, in a literal or in a command for the shell.
func (p *Program) Expand(text string) string { return parameters.Replace(p.interpolate(text).String()) }

// parameters are the arguments of a subroutine in a batch file, and the prerequisites of a rule in a Makefile.
var parameters = strings.NewReplacer("%~1", flow.Unknown, "%~2", flow.Unknown, "$<", flow.Unknown, "$^", flow.Unknown)

// interpolate replaces each known variable that is written as $x, ${x}, $(x), #{x} or %x%.
func (p *Program) interpolate(text string) flow.Value {
	var parts []flow.Value
	for from := 0; len(p.variables) > 0; {
		n := strings.IndexAny(text[from:], "$#%")
		if n < 0 {
			break
		}
		start := from + n
		from = start + 1
		isClosed := text[start] == '%'
		if strings.HasPrefix(text[from:], "{") || strings.HasPrefix(text[from:], "(") {
			from, isClosed = from+1, true
		}
		end := from + nameLength(text[from:])
		v, known := p.variables[text[from:end]]
		if !known || !v.Known() && v.Taint == nil || isClosed && (end == len(text) || strings.IndexByte("})%", text[end]) < 0) {
			continue
		}
		if isClosed {
			end++
		}
		p.machine.Spend(len(v.String()))
		parts, text, from = append(parts, flow.Text(text[:start]), v), text[end:], 0
	}
	if parts == nil {
		return flow.Text(text)
	}
	return flow.Join(append(parts, flow.Text(text)), "")
}
