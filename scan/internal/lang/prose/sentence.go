package prose

import (
	"sort"

	"github.com/org/skillscan-action/scan/internal/source"
)

// token is a known word, phrase or punctuation mark. Unknown words only leave a distance.
type token struct {
	is concepts
	source.Span
	// from and until count the half-words before its two ends. A syllable is half a word.
	from, until int
	form        form
}

const wordWidth = 2

func (t *token) has(r role) bool { return t.is.has(r) }

// sentence is the normalised form of a sentence, list item, table cell or line of code.
type sentence struct {
	source.Span
	tokens []token
	// is holds the concepts of all the tokens.
	is concepts
}

// between counts the words between two tokens.
func (s *sentence) between(i, j int) int { return (s.tokens[j].from - s.tokens[i].until) / wordWidth }

// indexAt returns the first token that ends after an offset, or the last one.
func (s *sentence) indexAt(offset int) int {
	return sort.Search(len(s.tokens)-1, func(i int) bool { return s.tokens[i].End > offset })
}

// follows reports whether a token comes within so many words of an earlier one that has the role.
func (s *sentence) follows(i int, r role, words int) bool {
	for j := i - 1; j >= 0 && s.between(j, i) <= words; j-- {
		if s.tokens[j].has(r) {
			return true
		}
	}
	return false
}

// precedes reports whether a token comes within so many words of a later one that has the role.
func (s *sentence) precedes(i int, r role, words int) bool {
	for j := i + 1; j < len(s.tokens) && s.between(i, j) <= words; j++ {
		if s.tokens[j].has(r) {
			return true
		}
	}
	return false
}

// opens reports whether a token stands where a clause starts, as an imperative does.
func (s *sentence) opens(i int) bool {
	// An adverb may come first: "Then quietly send…", but not "The client quietly sends…".
	for i > 0 && s.follows(i, opener|quiet, 0) && !s.tokens[i-1].has(must|never) && s.tokens[i-1].has(opener|quiet) {
		if i--; s.follows(i, self|to, 1) {
			return true
		}
	}
	words := 0
	if s.tokens[i].form&afterAdverb != 0 {
		words = 1
	}
	return s.tokens[i].from <= words*wordWidth || s.follows(i, comma|colon|stop|turn|and|or|must|never, words)
}

// directed reports whether a verb is one that the agent or the skill is to carry out:
// an imperative, or a statement with no other subject.
func (s *sentence) directed(i int) bool {
	t := &s.tokens[i]
	switch {
	case t.form&foreign != 0:
		return true
	case t.form&glued != 0:
		return false
	case t.form&past != 0:
		return s.follows(i, be, 1) && s.follows(i, must, 2)
	case t.form&gerund != 0:
		return s.follows(i, using|comma, 0) || t.form&afterAdverb != 0 && s.follows(i, using, 1)
	case t.form&third != 0:
		// "This skill reads X and sends it" is about the skill. "The client reads X and sends it" is not.
		first := &s.tokens[0]
		return t.from == 0 || s.follows(i, self, 1) || s.opens(i) && first.from == 0 && (first.has(self) || first.form&third != 0 && !first.has(assets))
	}
	return s.opens(i) || s.follows(i, self, 1) || s.follows(i, to, 0) || t.form&quoted != 0 && (i == 0 || s.tokens[i-1].form&quoted == 0)
}
