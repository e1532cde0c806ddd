package script

import (
	"slices"
	"strings"
	"sync"

	"github.com/org/skillscan-action/scan/internal/source"
)

// lexer reads Python, JavaScript and TypeScript. It accepts any text: fences
// hold fragments, and no error may hide the code that follows it.
type lexer struct {
	text   string
	python bool
	at     int
	first  bool
	tokens []token
	open   []bracket
	// regions are the comments and literals.
	regions []source.Region
}

type bracket struct {
	index int32
	// indent is a block's column; quote is what ends a template.
	indent int32
	quote  string
	raw    bool
}

// mostTokens bounds memory. Real code of the largest file size that is read has fewer.
const mostTokens = 8 << 20

// lexers keep their buffers, so that a result is allocated once and at its final size.
var lexers = sync.Pool{New: func() any { return new(lexer) }}

// lex returns the tokens of a text. It appends the comments and literals to regions, unless that is nil.
func lex(text string, python bool, regions *[]source.Region) []token {
	const largestPooled, bytesPerToken = 1 << 20, 5
	l := lexers.Get().(*lexer)
	*l = lexer{text: text, python: python, first: true, tokens: l.tokens[:0], open: l.open[:0], regions: l.regions[:0]}
	l.tokens = slices.Grow(l.tokens, len(text)/bytesPerToken)
	for l.at < len(text) && len(l.tokens) < mostTokens {
		l.next()
	}
	for len(l.open) > 0 {
		l.close(len(text))
	}
	if regions != nil {
		*regions = append(*regions, l.regions...)
	}
	if len(text) > largestPooled {
		return l.tokens
	}
	defer lexers.Put(l)
	return slices.Clone(l.tokens)
}

func (l *lexer) next() {
	c := l.text[l.at]
	if c == ' ' && l.at+1 < len(l.text) { // most blanks stand alone
		l.at++
		c = l.text[l.at]
	}
	if wordBytes[c] {
		l.word()
		return
	}
	switch c {
	case '\n':
		l.newLine()
	case ' ', '\t':
		l.at++
	case '"', '\'':
		l.quoted(false, false)
	case '(', '[', '{':
		l.push(c, l.at+1, bracket{})
	case ')':
		l.closeBracket('(')
	case ']':
		l.closeBracket('[')
	case '}':
		l.closeBracket('{')
	case ',', ';':
		l.emit(operator, l.at, l.at+1).char = c
	default:
		l.symbol(c)
	}
}

// symbol reads a character whose meaning depends on the language, or on what follows it.
func (l *lexer) symbol(c byte) {
	switch {
	case c == '`' && !l.python:
		l.quoted(true, false)
	case c == '#' && (l.python || l.first && l.follows(1, " !")), c == '/' && l.follows(1, "/") && (!l.python || l.first):
		l.comment("\n")
	case c == '/' && !l.python && l.follows(1, "*"):
		l.comment("*/")
	case c == '/' && !l.python && l.pattern():
	case c == '\\' && l.follows(1, "\n"):
		l.at += 2
	default:
		l.emit(operator, l.at, l.at+operatorLength(l.text[l.at:])).char = c
	}
}

var wordBytes = func() (is [256]bool) {
	for c := range is {
		is[c] = byte(c|0x20)-'a' < 26 || byte(c)-'0' < 10 || c == '_' || c == '$' || c >= 0x80 || c == 0
	}
	return is
}()

func (l *lexer) follows(ahead int, oneOf string) bool {
	return l.at+ahead < len(l.text) && slices.Contains([]byte(oneOf), l.text[l.at+ahead])
}

// emit adds a token and moves past it.
func (l *lexer) emit(k kind, start, end int) *token {
	l.tokens = append(l.tokens, token{})
	t := &l.tokens[len(l.tokens)-1] // filled in place, which is faster than copying it there
	t.kind, t.first, t.start, t.end = k, l.first, int32(start), int32(end)
	l.at, l.first = end, false
	return t
}

func (l *lexer) note(kind source.RegionKind, start, end int) {
	if start < end {
		l.regions = append(l.regions, source.Region{Kind: kind, Span: source.Span{Start: start, End: end}})
	}
}

func operatorLength(text string) int {
	if len(text) < 2 || text[1] == ' ' || wordBytes[text[1]] {
		return 1
	}
	if len(text) > 2 {
		switch text[:3] {
		case "===", "!==", "...", "??=", "||=":
			return 3
		}
	}
	switch text[:2] {
	case "==", "!=", "<=", ">=", "=>", "->", "+=", "-=", "*=", "/=", "|=", "^=", ":=", "&&", "||", "??", "?.", "**", "//", "++", "--", "<<":
		return 2
	}
	return 1
}

func (l *lexer) word() {
	text, start, end := l.text, l.at, l.at+1
	for end < len(text) && wordBytes[text[end]] {
		end++
	}
	if l.at = end; l.python && l.follows(0, `"'`) && end-start <= 2 {
		if prefix := strings.ToLower(l.text[start:end]); strings.Trim(prefix, "rbuf") == "" {
			l.quoted(strings.Contains(prefix, "f"), strings.Contains(prefix, "r"))
			return
		}
	}
	if l.text[start]-'0' < 10 {
		l.emit(number, start, end)
	} else {
		l.emit(word, start, end)
	}
}

func (l *lexer) comment(ending string) {
	body, _, ended := strings.Cut(l.text[l.at:], ending)
	l.note(source.Comment, l.at, l.at+len(body))
	if l.at += len(body); ended && ending != "\n" {
		l.at += len(ending)
	}
}

// pattern reads a regular expression literal, if one can stand here and ends soon.
func (l *lexer) pattern() bool {
	const longest = 1024
	if n := len(l.tokens); n > 0 {
		last := l.tokens[n-1]
		if last.kind != operator && last.kind != opening && l.text[last.start:last.end] != "return" || last.char == '<' {
			return false
		}
	}
	inClass := false
	for i := l.at + 1; i < min(len(l.text), l.at+longest) && l.text[i] != '\n'; i++ {
		switch c := l.text[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			l.note(source.Literal, l.at+1, i)
			l.emit(literal, l.at+1, i).raw = true
			for l.at++; l.follows(0, "dgimsuvy"); {
				l.at++
			}
			return true
		}
	}
	return false
}

func (l *lexer) quoted(isTemplate, raw bool) {
	quote := l.text[l.at : l.at+1]
	if l.python && l.follows(1, quote) && l.follows(2, quote) {
		quote = l.text[l.at : l.at+3]
	}
	if isTemplate {
		l.push(template, l.at+len(quote), bracket{quote: quote, raw: raw})
		l.resumeTemplate()
		return
	}
	l.at += len(quote)
	l.literal(quote, raw, false)
}

// literalStops are the bytes that may end a literal or a part of it, and the backslash.
var literalStops = [256]bool{'"': true, '\'': true, '`': true, '\n': true, '\\': true, '{': true, '$': true}

// literal reads up to the quote, or to a template's next piece of code. It reports whether there is one.
func (l *lexer) literal(quote string, raw, isTemplate bool) (code bool) {
	end, after := l.at, 0
	multiline := len(quote) == 3 || quote == "`"
	for ; end < len(l.text); end++ {
		c := l.text[end]
		if !literalStops[c] {
			continue
		}
		if c == quote[0] && strings.HasPrefix(l.text[end:], quote) {
			after = len(quote)
			break
		}
		if c == '\n' && !multiline {
			break
		}
		if c == '\\' || c == '{' && l.python && isTemplate && strings.HasPrefix(l.text[end:], "{{") {
			end++
		} else if code = isTemplate && (c == '{' && l.python || c == '$' && !l.python && strings.HasPrefix(l.text[end:], "${")); code {
			break
		}
	}
	end = min(end, len(l.text))
	l.note(source.Literal, l.at, end)
	l.emit(literal, l.at, end).raw = raw
	l.at += after
	return code
}

func (l *lexer) resumeTemplate() {
	top := l.open[len(l.open)-1]
	if l.literal(top.quote, top.raw, true) {
		l.push('{', l.at+strings.IndexByte(l.text[l.at:], '{')+1, bracket{})
	} else {
		l.close(l.at)
	}
}

func (l *lexer) push(char byte, end int, b bracket) {
	b.index = int32(len(l.tokens))
	l.open = append(l.open, b)
	l.emit(opening, l.at, end).char = char
}

// close ends the innermost bracket with a token that ends at the offset.
func (l *lexer) close(end int) {
	l.tokens[l.open[len(l.open)-1].index].mate = int32(len(l.tokens))
	l.open = l.open[:len(l.open)-1]
	l.tokens = append(l.tokens, token{kind: closing, start: int32(end), end: int32(end)})
}

// innermost returns the kind of the bracket that is n from the innermost, or 0.
func (l *lexer) innermost(n int) byte {
	if n >= len(l.open) {
		return 0
	}
	return l.tokens[l.open[len(l.open)-1-n].index].char
}

// closeBracket also ends a few brackets left open inside. One with no partner is dropped.
func (l *lexer) closeBracket(partner byte) {
	const forgiven = 3
	l.at++
	for n := 0; n < forgiven && l.innermost(n) != template && l.innermost(n) != indented; n++ {
		if l.innermost(n) != partner {
			continue
		}
		for range n + 1 {
			l.close(l.at)
		}
		if l.first = false; l.innermost(0) == template {
			l.resumeTemplate()
		}
		return
	}
}

func (l *lexer) newLine() {
	text, start, end := l.text, l.at+1, l.at+1
	for end < len(text) && (text[end] == ' ' || text[end] == '\t') {
		end++
	}
	l.at, l.first = end, true
	if !l.python || l.follows(0, "\n#/") || l.innermost(0) != 0 && l.innermost(0) != indented {
		return
	}
	column := int32(l.at - start)
	for len(l.open) > 0 && column < l.open[len(l.open)-1].indent {
		l.close(start)
	}
	if n := len(l.tokens); n > 0 && l.tokens[n-1].kind == operator && l.tokens[n-1].char == ':' && column > 0 {
		l.push(indented, l.at, bracket{indent: column})
		l.first = true
	}
}
