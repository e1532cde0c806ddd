// Package prefilter runs many regular expressions over a text at the cost of
// one pass: it derives from each the literals that any match must hold, finds
// those together, and runs the expression only around them.
package prefilter

import (
	"bytes"
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// Reach is the length in bytes of the longest match that is sure to be found.
const Reach = 2048

// Set is a list of patterns, each matched within one line. Under (?i), the
// ASCII letters stand for their ASCII cases alone.
type Set struct {
	patterns []pattern
	words    *Words
	// owners holds the pattern of each of the words.
	owners []int
	// unfiltered are the patterns that run on every line, because they have no literal to search for.
	unfiltered []int
}

type pattern struct {
	// regexp compiles on first use: most patterns never get a hit.
	regexp func() *regexp.Regexp
	// also are the clauses other than the one that is searched for.
	also []clause
}

// Match is one match of a pattern, by its index in the set.
type Match struct{ Pattern, Start, End int }

// New builds a set. Its error is that of the first invalid pattern.
func New(expressions []string) (*Set, error) {
	set := &Set{patterns: make([]pattern, len(expressions))}
	var literals []string
	for i, expression := range expressions {
		parsed, err := syntax.Parse(expression, syntax.Perl)
		if err != nil {
			return nil, err
		}
		p := &set.patterns[i]
		p.regexp = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
		p.also = analyse(parsed).required()
		if len(p.also) == 0 {
			set.unfiltered = append(set.unfiltered, i)
			continue
		}
		literals = append(literals, p.also[0]...)
		set.owners = append(set.owners, slices.Repeat([]int{i}, len(p.also[0]))...)
		p.also = p.also[1:]
	}
	set.words = NewWords(literals)
	return set, nil
}

// Words returns the literals that the set searches for.
func (s *Set) Words() *Words { return s.words }

// Find returns the matches, ordered by pattern and then by place.
func (s *Set) Find(text string, sifted Sifted) []Match {
	var hits []Match
	s.words.FindSifted(text, sifted, func(literal, start int) {
		hits = append(hits, Match{Pattern: s.owners[literal], Start: start})
	})
	slices.SortFunc(hits, func(a, b Match) int { return cmp.Or(a.Pattern-b.Pattern, a.Start-b.Start) })

	m := matcher{set: s, text: text}
	for len(hits) > 0 {
		var window Match
		window, hits = nextWindow(text, hits)
		m.search(window)
	}
	for _, i := range s.unfiltered {
		start := 0
		for line := range strings.SplitSeq(text, "\n") {
			m.search(Match{i, start, start + len(line)})
			start += len(line) + 1
		}
	}
	return m.found
}

// nextWindow takes the first hit's line, or the part of it within reach of
// that hit and of those that follow closely.
func nextWindow(text string, hits []Match) (window Match, rest []Match) {
	const margin = Reach + 8 // so that no true match touches a cut end
	window = hits[0]
	from := max(window.Start-margin, 0)
	window.End = window.Start
	window.Start = from + strings.LastIndexByte(text[from:window.Start], '\n') + 1
	for limit := window.End; len(hits) > 0 && hits[0].Pattern == window.Pattern && hits[0].Start <= limit; hits = hits[1:] {
		to := min(hits[0].Start+margin, len(text))
		if n := strings.IndexByte(text[window.End:to], '\n'); n >= 0 {
			if window.End += n; hits[0].Start > window.End {
				break
			}
			limit = window.End
		} else {
			window.End, limit = to, to+margin
		}
	}
	return window, hits
}

type matcher struct {
	set     *Set
	text    string
	lowered []byte
	found   []Match
}

func (m *matcher) search(window Match) {
	p, text := &m.set.patterns[window.Pattern], m.text[window.Start:window.End]
	if len(p.also) > 0 {
		m.lowered = appendLower(m.lowered[:0], text)
	}
	for _, c := range p.also {
		if !slices.ContainsFunc(c, func(literal string) bool { return bytes.Contains(m.lowered, []byte(literal)) }) {
			return
		}
	}
	cutBefore := window.Start > 0 && m.text[window.Start-1] != '\n'
	cutAfter := window.End < len(m.text) && m.text[window.End] != '\n'
	for _, at := range p.regexp().FindAllStringIndex(text, -1) {
		// At a cut end, an anchor or a word boundary would match where there is none.
		doubtful := cutBefore && at[0] == 0 || cutAfter && at[1] == len(text)
		if at[0] < at[1] && (!doubtful || at[1]-at[0] > Reach) {
			m.found = append(m.found, Match{window.Pattern, window.Start + at[0], window.Start + at[1]})
		}
	}
}
