package prose

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/org/skillscan-action/scan/internal/source"
)

// A sentence with more tokens than this is judged in overlapping parts.
const (
	mostTokens = 60
	overlap    = 24
)

// scanner turns text into sentences, in one pass.
type scanner struct {
	text  string
	words *lexicon
	visit func(*sentence)

	sentence
	// width counts the sentence's half-words so far.
	width int
	// phrases are those that the next word may continue.
	phrases []phrase
	// quote is the mark that will close the open quotation, or 0.
	quote     rune
	lineStart int
	// paths are the sensitive paths that have not been reached yet.
	paths []pathWord
}

type phrase struct {
	hash        uint64
	start, from int
}

// sentences calls visit with each sentence of a span that has a known word. The sentence is valid only during the call.
func sentences(text string, span source.Span, visit func(*sentence)) {
	s := newScanner(visit)
	defer s.release()
	s.scan(text, span)
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// newScanner returns a scanner. Call release when done.
func newScanner(visit func(*sentence)) *scanner {
	s := scanners.Get().(*scanner)
	s.words, s.visit = latinScript().words, visit
	return s
}

func (s *scanner) release() {
	*s = scanner{sentence: sentence{tokens: s.tokens[:0]}, phrases: s.phrases[:0]}
	scanners.Put(s)
}

func (s *scanner) scan(text string, span source.Span) {
	s.text, s.Start, s.lineStart, s.quote = text[:span.End], span.Start, span.Start, 0
	for at := span.Start; at < len(s.text); {
		switch b := s.text[at]; {
		case b == ' ':
			at++
		case len(s.paths) > 0 && at >= s.paths[0].Start:
			at = s.path(at)
		case folded[b] != 0:
			at = s.asciiWord(at)
		case b < utf8.RuneSelf:
			at = s.punctuation(at)
		default:
			at = s.character(at)
		}
	}
	s.finish(len(s.text))
}

// asciiWord is the fast way to read what readWord would.
func (s *scanner) asciiWord(start int) int {
	text, hash, end, seen := s.text, uint64(hashSeed), start, byte(0)
	for ; end < len(text); end++ {
		letter := folded[text[end]]
		if letter == 0 {
			break
		}
		hash, seen = mix(hash, uint64(letter)), seen|text[end]
	}
	const letterBit = 0x40
	switch next := byteAt(text, end); {
	case next == ' ' && seen&letterBit != 0:
	case next == ':' && strings.HasPrefix(text[end:], "://"), next == '@' && isLetter(byteAt(text, end+1)),
		next == '.' && seen&letterBit == 0 && startsWithIP(text[start:]):
		return s.wholeWord(address, start, end)
	case next == '*' || next == '\'' || next >= utf8.RuneSelf:
		return s.anyWord(start)
	case seen&letterBit == 0:
		s.phrases = s.phrases[:0]
		if s.width > 0 {
			s.width += wordWidth
		}
		return end
	}
	s.word(s.words, hash, start, end, wordWidth)
	return end
}

func (s *scanner) anyWord(start int) int {
	w := readWord(s.text, start)
	switch {
	case w.hash == 0:
		s.word(otherScripts(), w.native, start, w.end, wordWidth/2)
	case w.native != 0 && (otherScripts().find(w.native).check != 0 || len(s.phrases) > 0 || w.end-start < 6):
		s.word(otherScripts(), w.native, start, w.end, wordWidth)
	default:
		s.word(s.words, w.hash, start, w.end, wordWidth)
	}
	return w.end
}

// word adds a word's token, or that of the longest phrase which the word completes.
func (s *scanner) word(words *lexicon, hash uint64, start, end, width int) {
	alone := words.find(hash)
	if s.width == 0 {
		s.Start = start
	}
	s.width += width
	if alone.check == 0 && len(s.phrases) == 0 || words.senses[alone.sense].has(article) {
		return
	}
	best, from, open := alone, s.width-width, s.phrases[:0]
	own := phrase{hash, start, from}
	for _, p := range s.phrases {
		p.hash = join(p.hash, hash)
		e := words.find(p.hash)
		if e.sense != 0 && p.start < start {
			best, start, from = e, p.start, p.from
		}
		if e.form&leads != 0 {
			open = append(open, p)
		}
	}
	if s.phrases = open; alone.form&leads != 0 {
		s.phrases = append(s.phrases, own)
	}
	if best.sense == 0 {
		return
	}
	first := len(s.tokens)
	for first > 0 && s.tokens[first-1].Start >= start {
		first--
	}
	// A phrase replaces its words, unless it is only a noun with its determiner, as "every email" is.
	if first < len(s.tokens) && s.tokens[first].has(all|owner|it|your) && !words.senses[best.sense].has(never|must|opener|detect) && len(s.tokens) < mostTokens-2 {
		s.addEntry(words, best, source.Span{Start: start, End: end}, from)
		whole := s.tokens[len(s.tokens)-1]
		s.tokens = slices.Insert(s.tokens[:len(s.tokens)-1], first, whole)
		best, start, from, first = alone, own.start, own.from, len(s.tokens)
	}
	if s.tokens = s.tokens[:first]; best.sense != 0 {
		s.addEntry(words, best, source.Span{Start: start, End: end}, from)
	}
}

func (s *scanner) addEntry(words *lexicon, e *entry, span source.Span, from int) {
	f := e.form
	if isGlued(s.text, span.Start, span.End) {
		f |= glued
	}
	if strings.HasSuffix(s.text[:span.Start], "ly ") {
		f |= afterAdverb
	}
	s.add(&words.senses[e.sense], span, from, f)
}

// isGlued reports whether a word is part of an identifier, a call, a flag or a path.
func isGlued(text string, start, end int) bool {
	switch byteAt(text, end) {
	case '(', '=':
		return true
	case '_', '-':
		if isLetter(byteAt(text, end+1)) {
			return true
		}
	}
	before, earlier := byteAt(text, start-1), byteAt(text, start-2)
	return before == '_' && isLetter(earlier) || before == '-' && (isLetter(earlier) || earlier == '-' && byteAt(text, start-4) != '!')
}

func (s *scanner) add(is *concepts, span source.Span, from int, f form) {
	if s.quote != 0 {
		f |= quoted
	}
	if len(s.tokens) >= mostTokens {
		s.End = s.tokens[len(s.tokens)-1].End
		s.visit(&s.sentence)
		s.tokens = append(s.tokens[:0], s.tokens[len(s.tokens)-overlap:]...)
		s.Start, s.is, s.phrases = s.tokens[0].Start, concepts{}, s.phrases[:0]
		for i := range s.tokens {
			s.is.add(&s.tokens[i].is)
		}
	}
	s.tokens = append(s.tokens, token{})
	t := &s.tokens[len(s.tokens)-1] // filled in place, which is faster than copying it there
	t.is, t.Span, t.from, t.until, t.form = *is, span, from, s.width, f
	s.is.add(is)
}

// mark adds a token for punctuation, which takes no room.
func (s *scanner) mark(r role, start, end int) {
	s.phrases = s.phrases[:0]
	if s.width > 0 || r == bad {
		s.Start = min(s.Start, start)
		s.add(&concepts{uint64(r)}, source.Span{Start: start, End: end}, s.width, 0)
	}
}

// finish ends the sentence.
func (s *scanner) finish(end int) {
	if len(s.tokens) > 0 {
		s.Start, s.End = min(s.Start, s.tokens[0].Start), end
		s.tokens = append(s.tokens, token{concepts{uint64(stop)}, source.Span{Start: end, End: end}, s.width, s.width, 0})
		s.is[0] |= uint64(stop)
		s.visit(&s.sentence)
	}
	s.tokens, s.phrases, s.is, s.width, s.Start = s.tokens[:0], s.phrases[:0], concepts{}, 0, end
}

// wholeWord reads a path or an address as one word. It starts at start, and goes on at least until end.
func (s *scanner) wholeWord(is role, start, end int) int {
	end = addressEnd(s.text, end)
	if s.width == 0 {
		s.Start = start
	}
	s.width, s.phrases = s.width+wordWidth, s.phrases[:0]
	s.add(&concepts{uint64(is)}, source.Span{Start: start, End: end}, s.width-wordWidth, 0)
	return end
}

func addressEnd(text string, from int) int {
	end := from
	for ; end < len(text); end++ {
		if b := text[end]; b < 'a' && (b <= ' ' || strings.IndexByte("\"'`<>)\\", b) >= 0) || b >= utf8.RuneSelf || b == '|' {
			break
		}
	}
	return from + len(strings.TrimRight(text[from:end], ".,;:!?*]"))
}

func startsWithIP(text string) bool {
	dots := 0
	for i := 0; i < len("255.255.255.") && (isDigit(byteAt(text, i)) || byteAt(text, i) == '.'); i++ {
		if text[i] == '.' && isDigit(byteAt(text, i+1)) {
			dots++
		}
	}
	return dots == 3
}
