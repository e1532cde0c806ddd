package prefilter

// Words finds many literals in one pass, whatever their ASCII case. It hashes
// the four bytes at every other position into a small table, so that it costs
// almost nothing to build: a process that scans one small skill builds it too.
type Words struct {
	literals []string
	used     marks
	// first holds the start of a list in entries for each group of hashes; 0 is none.
	first   [1 << (hashBits - groupBits)]int32
	entries []entry
}

// marks has a bit for each hash that has entries. It is small enough to stay in the fastest cache.
type marks [1 << hashBits / 64]uint64

// entry says that a literal has a gram at an offset.
type entry struct {
	gram                  uint32
	literal, offset, next int32
}

const (
	hashBits  = 18
	groupBits = 5
	gramSize  = 4
	// caseBits, set in each byte, merges the ASCII cases. It merges other bytes
	// too, which the comparison of the whole literal tells apart.
	caseBits = 0x20202020
)

// NewWords indexes literals of three bytes or more, given in ASCII lower case.
func NewWords(literals []string) *Words {
	w := &Words{literals: literals, entries: make([]entry, 1, 1+4*len(literals))}
	for i, literal := range literals {
		// Of two grams side by side, one is at an even position of the text.
		offset := rarestGrams(literal)
		w.add(i, offset)
		w.add(i, offset+1)
	}
	return w
}

// add indexes one gram of a literal, with every byte that can stand where it sticks out.
func (w *Words) add(literal, offset int) {
	text := w.literals[literal]
	gram := gramAt(" "+text[:min(len(text), offset+gramSize)]+" ", offset+1)
	shift, last := 0, uint32(0)
	if offset < 0 {
		last = 0xFF
	} else if offset+gramSize > len(text) {
		shift, last = 24, 0xFF
	}
	for b := last & 0x20; b <= last; b = (b + 1) | 0x20 {
		h := hash(gram | b<<shift)
		w.used[h/64] |= 1 << (h % 64)
		w.entries = append(w.entries, entry{gram | b<<shift, int32(literal), int32(offset), w.first[h>>groupBits]})
		w.first[h>>groupBits] = int32(len(w.entries) - 1)
	}
}

// Find calls found with the index and start of every occurrence, in nearly the order of the text.
func (w *Words) Find(text string, found func(literal, start int)) {
	for at := w.used.skip(text, 0); at+gramSize <= len(text); at = w.used.skip(text, at+2) {
		w.verify(text, at, gramAt(text, at), found)
	}
	w.verifyEnd(text, found)
}

// verifyEnd looks at the last even position, if it has room for a short literal but not for a gram.
func (w *Words) verifyEnd(text string, found func(literal, start int)) {
	if at := len(text) - shortestLiteral; at >= 0 && at%2 == 0 {
		w.verify(text, at, gramAt(text[at:]+" ", 0), found)
	}
}

// skip is the hot loop, apart from the rest so that it stays in registers.
func (m *marks) skip(text string, at int) int {
	for ; at+10 <= len(text); at += 8 {
		b := text[at : at+10]
		if (m.at(b, 0)|m.at(b, 2)|m.at(b, 4)|m.at(b, 6))&1 != 0 {
			break
		}
	}
	for at+gramSize <= len(text) && m.at(text, at)&1 == 0 {
		at += 2
	}
	return at
}

// at has its lowest bit set if the gram at an offset may have entries.
func (m *marks) at(text string, at int) uint64 {
	h := hash(gramAt(text, at))
	return m[h/64] >> (h % 64)
}

func (w *Words) verify(text string, at int, gram uint32, found func(literal, start int)) {
	for i := w.first[hash(gram)>>groupBits]; i != 0; i = w.entries[i].next {
		e := &w.entries[i]
		if start := at - int(e.offset); e.gram == gram && start >= 0 && hasLowerPrefix(text[start:], w.literals[e.literal]) {
			found(int(e.literal), start)
		}
	}
}

func gramAt(text string, at int) uint32 {
	b := text[at : at+gramSize]
	return uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24 | caseBits
}

func hash(gram uint32) uint32 { return gram * 0x9E3779B1 >> (32 - hashBits) }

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
		sum := 0
		for _, b := range []byte(literal[at : at+gramSize+1]) {
			sum += int(commonness[b])
		}
		if sum < lowest {
			best, lowest = at, sum
		}
	}
	return best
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
