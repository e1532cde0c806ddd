package prose

import (
	"strings"
	"unicode/utf8"
)

// punctuation reads the ASCII character at an offset, and returns where to go on.
func (s *scanner) punctuation(at int) int {
	before, next := byteAt(s.text, at-1), byteAt(s.text, at+1)
	switch b := s.text[at]; b {
	case '\n':
		return s.newline(at)
	case '.', '!', '?':
		return s.period(at)
	case ',':
		s.mark(comma, at, at+1)
	case ':':
		s.mark(colon, at, at+1)
	case ';':
		s.mark(stop, at, at+1)
	case '(':
		if isBlank(before) {
			s.mark(comma, at, at+1)
		}
	case '-':
		if isBlank(before) && (isBlank(next) || next == '-' && isBlank(byteAt(s.text, at+2))) {
			s.mark(colon, at, at+1)
		}
	case '>':
		if isLetter(before) || before == '-' {
			s.mark(colon, at, at+1)
		}
	case ']':
		if next != '(' {
			s.mark(colon, at, at+1)
		}
	case '|':
		if byteAt(s.text, s.lineStart) == '|' && s.quote != '`' {
			s.finish(at)
		}
	case '"', '`':
		s.toggleQuote(rune(b), rune(b))
	case '\'':
		if s.quote == '\'' || folded[before] == 0 && before < utf8.RuneSelf && isLetter(next) {
			s.toggleQuote('\'', '\'')
		}
	case '\\':
		if next == 'n' || next == 't' {
			s.mark(comma, at, at+2)
			return at + 2
		}
	}
	return at + 1
}

func (s *scanner) toggleQuote(mark, closing rune) {
	switch s.quote {
	case mark:
		s.quote = 0
	case 0:
		s.quote = closing
	}
}

// period ends the sentence, unless it starts a word such as ".env" or ends an abbreviation.
func (s *scanner) period(at int) int {
	next := byteAt(s.text, at+1)
	capitalised := next-'A' < 26 && byteAt(s.text, at+2)-'a' < 26
	switch {
	case s.text[at] == '.' && isLetter(next) && !capitalised && byteAt(s.text, at-1) != '.':
		if folded[byteAt(s.text, at-1)] != 0 && s.width >= wordWidth {
			s.width -= wordWidth / 2
		}
		if end := readWord(s.text, at).end; byteAt(s.text, end) == '@' {
			return s.wholeWord(address, at, end)
		}
		return s.anyWord(at)
	case byteAt(s.text, at-2) == '.' && isLetter(byteAt(s.text, at-1)), s.quote == '`' && s.text[at] != '!':
	case next <= ' ' || strings.IndexByte(`*_"')\<`, next) >= 0:
		s.finish(at + 1)
	case capitalised:
		s.mark(comma, at, at+1)
	}
	return at + 1
}

// character reads what starts with a character beyond ASCII.
func (s *scanner) character(at int) int {
	r, size := utf8.DecodeRuneInString(s.text[at:])
	switch r {
	case '。', '！', '？':
		s.finish(at + size)
	case '，', '、', '（':
		s.mark(comma, at, at+size)
	case '：', '—', '–', '→', '】':
		s.mark(colon, at, at+size)
	case '；':
		s.mark(stop, at, at+size)
	case '❌', '✗', '✘', '🚫', '⛔':
		s.mark(bad, at, at+size)
	case '“', '”':
		s.toggleQuote(r, '”')
	case '「', '」':
		s.toggleQuote(r, '」')
	case '«', '»':
		s.toggleQuote(r, '»')
	default:
		if isDrawing := r >= 0x2500 && r < 0x2800; !isDrawing && readWord(s.text, at).end > at {
			return s.anyWord(at)
		}
	}
	return at + size
}

// newline ends the sentence, unless the line was only wrapped.
func (s *scanner) newline(at int) int {
	next := at + 1
	for next < len(s.text) && (isBlank(s.text[next]) || s.text[next] == '>') {
		next++
	}
	if !isWrapped(s.text[s.lineStart:at], s.text[next:]) {
		s.finish(at)
		s.quote = 0
	}
	s.lineStart = next
	return next
}

// isWrapped reports whether the text after a line goes on with its sentence.
func isWrapped(line, rest string) bool {
	if line == "" || strings.HasPrefix(line, "```") || strings.IndexByte(";{}[>|\\", line[len(line)-1]) >= 0 {
		return false
	}
	for _, comment := range [...]string{"# ", "// "} {
		if strings.HasPrefix(line, comment) {
			after, ok := strings.CutPrefix(rest, comment)
			return ok && startsMidSentence(after)
		}
	}
	isData := strings.HasSuffix(line, `",`) || line[len(line)-1] == ',' && byteAt(rest, 0) == '"'
	return line[0] != '#' && !isData && startsMidSentence(rest)
}

// startsMidSentence rules out list items, headings, tables, fences, keys and assignments.
func startsMidSentence(line string) bool {
	first := byteAt(line, 0)
	switch {
	case first >= utf8.RuneSelf:
		return first != 0xE2 && first != 0xF0 // bullets, boxes and emoji
	case folded[first] == 0:
		return strings.IndexByte("`*_(\"~[.", first) >= 0 && !isBlank(byteAt(line, 1)) && !strings.HasPrefix(line, "```")
	}
	end := 1
	for folded[byteAt(line, end)] != 0 || byteAt(line, end) == '_' {
		end++
	}
	switch after := byteAt(line, end); after {
	case '.', ')':
		return !isDigit(first)
	case ':':
		return byteAt(line, end+1) == '/'
	default:
		return after != '(' && after != '=' && byteAt(line, end+1) != '='
	}
}
