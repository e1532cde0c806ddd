package prefilter

import (
	"math"
	"sync"
)

// Words finds many literals in one pass, whatever their ASCII case.
type Words struct {
	literals []string
	// index is built on first use. Words that are only searched through a Sieve never need their own.
	index func() *index
}

// index is a hash table of grams: pieces of four bytes out of the literals. A search looks up the gram at every other
// position of the text. The table costs almost nothing to build, which matters to a process that scans one small skill.
type index struct {
	literals []string
	used     marks
	// first holds the start of a list in entries for each bucket; 0 is none.
	first   [1 << bucketBits]int32
	entries []entry
}

// marks has a bit for each hash that has entries. It is small enough to stay in the fastest cache.
type marks [1 << hashBits / 64]uint64

// entry says that a literal has a gram at an offset. The mask leaves out a byte of the gram that lies outside the literal.
type entry struct {
	gram, mask            uint32
	literal, offset, next int32
}

const (
	hashBits   = 18
	bucketBits = 12
	gramSize   = 4
	// batchSize is how many grams are filtered at a time.
	batchSize = 256
	// caseBits, set in each byte, merges the ASCII cases. It merges other bytes
	// too, which the comparison of the whole literal tells apart.
	caseBits = 0x20202020
)

// NewWords indexes literals of three bytes or more, given in ASCII lower case.
func NewWords(literals []string) *Words {
	return &Words{literals, sync.OnceValue(func() *index { return newIndex(literals) })}
}

func newIndex(literals []string) *index {
	x := &index{literals: literals, entries: make([]entry, 1, 1+2*len(literals))}
	for i, literal := range literals {
		// Of two grams side by side, one is at an even position of the text.
		offset := rarestGrams(literal)
		x.add(i, offset)
		x.add(i, offset+1)
	}
	return x
}

// add indexes one gram of a literal. Where the gram sticks out of a short literal, any byte may stand.
func (x *index) add(literal, offset int) {
	text := x.literals[literal]
	gram := gramAt(" "+text[:min(len(text), offset+gramSize)]+" ", offset+1)
	shift, last := 0, uint32(0)
	if offset < 0 {
		last = 0xFF
	} else if offset+gramSize > len(text) {
		shift, last = 24, 0xFF
	}
	for b := last & 0x20; b <= last; b = (b + 1) | 0x20 {
		h := hash(gram | b<<shift)
		x.used[h/64] |= 1 << (h % 64)
	}
	mask, first := ^(last << shift), &x.first[bucket(gram)]
	x.entries = append(x.entries, entry{gram & mask, mask, int32(literal), int32(offset), *first})
	*first = int32(len(x.entries) - 1)
}

// Find calls found with the index and start of every occurrence, in nearly the order of the text.
func (w *Words) Find(text string, found func(literal, start int)) {
	x := w.index()
	var candidates [batchSize]uint8
	for at := 0; at+gramSize <= len(text); at += 2 * batchSize {
		batch := text[at:min(len(text), at+2*batchSize+2)]
		for _, i := range candidates[:x.used.filter(batch, &candidates)] {
			x.verify(text, at+2*int(i), gramAt(batch, 2*int(i)), found)
		}
	}
	// The last even position may have room for a short literal, but not for a gram.
	if at := len(text) - shortestLiteral; at >= 0 && at%2 == 0 {
		x.verify(text, at, gramAt(text[at:]+" ", 0), found)
	}
}

// filter lists which grams of a batch may have entries, and returns how many do. This is the hot loop. It writes every
// gram's number and keeps it only by counting it, because a branch that the processor cannot predict would cost more.
func (m *marks) filter(batch string, candidates *[batchSize]uint8) (count int) {
	var i uint8
	keep := func(mark uint64) {
		candidates[uint8(count)] = i
		count, i = count+int(mark&1), i+1
	}
	for ; len(batch) > 10; batch = batch[8:] {
		keep(m.at(batch, 0))
		keep(m.at(batch, 2))
		keep(m.at(batch, 4))
		keep(m.at(batch, 6))
	}
	for ; len(batch) >= gramSize; batch = batch[2:] {
		keep(m.at(batch, 0))
	}
	return count
}

// at has its lowest bit set if the gram at an offset may have entries.
func (m *marks) at(text string, at int) uint64 {
	h := hash(gramAt(text, at))
	return m[h/64] >> (h % 64)
}

func (x *index) verify(text string, at int, gram uint32, found func(literal, start int)) {
	for i := x.first[bucket(gram)]; i != 0; i = x.entries[i].next {
		e := &x.entries[i]
		if start := at - int(e.offset); e.gram == gram&e.mask && start >= 0 && hasLowerPrefix(text[start:], x.literals[e.literal]) {
			found(int(e.literal), start)
		}
	}
}

func gramAt(text string, at int) uint32 {
	b := text[at : at+gramSize]
	return uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24 | caseBits
}

func hash(gram uint32) uint32 { return gram * 0x9E3779B1 >> (32 - hashBits) }

// bucket goes by the two middle bytes of a gram, which always lie inside the literal.
func bucket(gram uint32) uint32 { return hash(gram&0x00FFFF00) >> (hashBits - bucketBits) }

// commonness ranks bytes by how often prose and code hold them.
var commonness = [256]uint8{
	' ': 9, 'e': 8, 't': 7, 'a': 6, 'i': 6, 'o': 6, 'n': 6, 'r': 6, 's': 6, 'l': 5, 'c': 5,
	'd': 4, 'p': 4, 'u': 4, 'm': 4, 'h': 3, 'f': 3, 'g': 3, '-': 3, '.': 2, 'b': 2, 'y': 2,
}

// rarestGrams returns the offset of the first of two grams. Those of a short literal stick out of it.
func rarestGrams(literal string) int {
	if len(literal) < gramSize || len(literal) == gramSize && commonness[literal[0]] < commonness[literal[gramSize-1]] {
		return -1
	}
	best, lowest := 0, 1<<30
	for at := range min(len(literal)-gramSize, 64) {
		if score := max(gramCommonness(literal[at:]), gramCommonness(literal[at+1:])); score < lowest {
			best, lowest = at, score
		}
	}
	return best
}

// gramCommonness guesses how common the gram at the start of a text is.
func gramCommonness(text string) (sum int) {
	if text[0] == text[1] && text[2] == text[3] { // a ruled line, as in "----"
		return math.MaxUint8
	}
	for _, b := range []byte(text[:gramSize]) {
		sum += int(commonness[b])
	}
	return sum
}

func hasLowerPrefix(text, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if lower(text[i]) != prefix[i] {
			return false
		}
	}
	return true
}

func lower(b byte) byte {
	if b-'A' <= 'Z'-'A' {
		return b | 0x20
	}
	return b
}

func appendLower(to []byte, text string) []byte {
	from := len(to)
	to = append(to, text...)
	for i, b := range to[from:] {
		to[from+i] = lower(b)
	}
	return to
}
