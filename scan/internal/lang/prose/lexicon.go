package prose

import (
	"embed"
	"strings"
	"sync"
)

//go:embed words
var wordLists embed.FS

// form is how a word is inflected, and what else is known about its entry.
type form uint8

const (
	third form = 1 << iota
	gerund
	past
	// foreign words are not English, so their form and place say little.
	foreign
	// leads marks the start of a longer phrase.
	leads
	// The rest are about one use of a word: within quotation marks, in an identifier, or after one in -ly.
	quoted
	glued
	afterAdverb

	inflected = third | gerund | past
)

// lexicon maps the hash of a word or phrase to its concepts.
type lexicon struct {
	slots []entry
	// senses are the distinct sets of concepts; the first is empty.
	senses []concepts
	// current is the sense of the line being loaded, and unions are those of words with several.
	current uint16
	unions  map[[2]uint16]uint16
}

type entry struct {
	check uint32
	sense uint16
	form  form
}

// language holds the tables for the Latin script, and the frames.
type language struct {
	numbers conceptNumbers
	words   *lexicon
	frames  *frameIndex
}

var latinScript = sync.OnceValue(func() *language {
	l := &language{numbers: newConceptNumbers()}
	l.words = newLexicon(l.numbers, 1<<14, "en", "es", "fr", "de", "pt")
	l.frames = newFrameIndex(l.numbers, frameTable)
	return l
})

// otherScripts is built apart, because most skills never need it.
var otherScripts = sync.OnceValue(func() *lexicon {
	return newLexicon(latinScript().numbers, 1<<13, "zh", "ja", "ko", "ru")
})

func newLexicon(numbers conceptNumbers, slots int, languages ...string) *lexicon {
	l := &lexicon{slots: make([]entry, slots), senses: make([]concepts, 1, 1024), unions: map[[2]uint16]uint16{}}
	for _, name := range languages {
		list, err := wordLists.ReadFile("words/" + name + ".txt")
		if err != nil {
			panic(err)
		}
		origin := foreign
		if name == "en" {
			origin = 0
		}
		l.load(numbers, string(list), origin)
	}
	return l
}

// load reads a word list, whose format words/en.txt describes. Only English may define a concept.
func (l *lexicon) load(numbers conceptNumbers, list string, origin form) {
	for line := range strings.Lines(list) {
		if line[0] == '#' {
			continue
		}
		if names, rest, found := strings.Cut(line, ":"); found {
			for name := range strings.SplitSeq(names, "|") {
				if _, known := numbers[name]; !known && origin != foreign {
					numbers[name] = len(numbers)
				}
			}
			l.senses, line = append(l.senses, numbers.set(names)), rest
			l.current = uint16(len(l.senses) - 1)
		}
		for phrase := range strings.SplitSeq(line, ",") {
			if phrase = strings.TrimSpace(phrase); phrase != "" {
				l.addPhrase(0, phrase, origin)
			}
		}
	}
}

// addPhrase adds what follows the words that hash to prefix, in each of its forms.
func (l *lexicon) addPhrase(prefix uint64, phrase string, f form) {
	w := readWord(phrase, 0)
	if w.end == 0 {
		panic("prose: not a word: " + phrase)
	}
	stem, mark, rest := phrase[:w.end], byteAt(phrase, w.end), strings.TrimLeft(phrase[w.end:], "+/~ ")
	add := func(hash uint64, f form) {
		if prefix != 0 {
			hash = join(prefix, hash)
		}
		if rest == "" {
			l.define(hash, f)
			return
		}
		l.claim(hash).form |= leads
		l.addPhrase(hash, rest, f)
	}
	if w.native != 0 {
		w.hash = w.native
	}
	if mark == '~' {
		f |= past
	}
	add(w.hash, f)
	if mark != '+' && mark != '/' {
		return
	}
	plural, root := endings(stem)
	if mark == '/' {
		add(plural, f)
		return
	}
	add(plural, f|third)
	add(spell(root, "ed"), f|past)
	if stem[len(stem)-1] == 'y' {
		root = w.hash
	}
	add(spell(root, "ing"), f|gerund)
}

func spell(hash uint64, letters string) uint64 {
	for i := range len(letters) {
		hash = mix(hash, uint64(folded[letters[i]]))
	}
	return hash
}

// endings returns the hash of an English word with its -s, and that of the root which takes -ed.
func endings(stem string) (plural, root uint64) {
	vowel := func(fromEnd int) bool { return strings.IndexByte("aeiou", byteAt(stem, len(stem)-fromEnd)) >= 0 }
	last := stem[len(stem)-1:]
	short := spell(hashSeed, stem[:len(stem)-1])
	whole := spell(short, last)
	switch {
	case last == "e":
		return spell(whole, "s"), short
	case last == "y" && !vowel(2):
		return spell(short, "ies"), spell(short, "i")
	case last == "s" || last == "x" || last == "o" || strings.HasSuffix(stem, "sh") || strings.HasSuffix(stem, "ch"):
		return spell(whole, "es"), whole
	case vowel(2) && !vowel(3) && last != "w" && last != "y" && (len(stem) <= 3 || !vowel(4) && len(stem) == 4 || strings.HasSuffix(stem, "mit")):
		return spell(whole, "s"), spell(whole, last)
	}
	return spell(whole, "s"), whole
}

// define adds the current sense to an entry. A word that English has keeps its English sense alone.
func (l *lexicon) define(hash uint64, f form) {
	e := l.claim(hash)
	switch {
	case e.sense == 0:
		e.sense, e.form = l.current, e.form|f
	case e.form&foreign == f&foreign:
		pair := [2]uint16{e.sense, l.current}
		if l.unions[pair] == 0 {
			union := l.senses[e.sense]
			union.add(&l.senses[l.current])
			l.senses = append(l.senses, union)
			l.unions[pair] = uint16(len(l.senses) - 1)
		}
		e.sense = l.unions[pair]
	}
}

func (l *lexicon) claim(hash uint64) *entry {
	e := l.find(hash)
	e.check = uint32(hash>>16) | 1
	return e
}

// find returns the hash's entry, or the empty slot where it would go.
func (l *lexicon) find(hash uint64) *entry {
	check, mask := uint32(hash>>16)|1, uint64(len(l.slots)-1)
	for at := hash >> 48; ; at++ {
		if e := &l.slots[at&mask]; e.check == check || e.check == 0 {
			return e
		}
	}
}
