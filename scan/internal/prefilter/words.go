package prefilter

// Words finds many literals in one pass, whatever their ASCII case. It hashes
// four bytes at each position into a small table, so that it costs almost
// nothing to build: a process that scans one small skill builds it too.
type Words struct {
	literals []string
	// used marks the hashes that have entries. It is small enough to stay in the fastest cache.
	used [1 << hashBits]uint8
	// first holds the start of a list in entries for each group of hashes; 0 is none.
	first   [1 << (hashBits - groupBits)]uint16
	entries []entry
}

type entry struct {
	gram         uint32
	literal      int32
	offset, next uint16
}

const (
	hashBits  = 15
	groupBits = 3
	gramSize  = 4
	// caseBits, set in each byte, merges the ASCII cases. It merges other bytes
	// too, which the comparison of the whole literal tells apart.
	caseBits = 0x20202020
	// maxEntries is what a table can index.
	maxEntries = 1<<16 - 1
)

// NewWords indexes literals of three bytes or more, given in ASCII lower case.
func NewWords(literals []string) *Words {
	w := &Words{literals: literals, entries: make([]entry, 1, len(literals)+1)}
	for i, literal := range literals {
		if len(literal) >= gramSize {
			offset := rarestGram(literal)
			w.add(gramAt(literal, offset), i, offset)
			continue
		}
		for last := range uint32(256) {
			if last&0x20 != 0 {
				w.add(gramAt(literal+" ", 0)|last<<24, i, 0)
			}
		}
	}
	return w
}

func entriesFor(literal string) int {
	if len(literal) < gramSize {
		return 128
	}
	return 1
}

func (w *Words) add(gram uint32, literal, offset int) {
	w.used[hash(gram)] = 1
	slot := &w.first[hash(gram)>>groupBits]
	w.entries = append(w.entries, entry{gram, int32(literal), uint16(offset), *slot})
	*slot = uint16(len(w.entries) - 1)
}

// Find calls found with the index and start of every occurrence, in nearly the order of the text.
func (w *Words) Find(text string, found func(literal, start int)) {
	for at := 0; ; at++ {
		if at = w.skip(text, at); at+gramSize > len(text) {
			break
		}
		w.verify(text, at, gramAt(text, at), found)
	}
	if at := len(text) - shortestLiteral; at >= 0 {
		w.verify(text, at, gramAt(text[at:]+" ", 0), found)
	}
}

// skip is the hot loop, apart from the rest so that it stays in registers.
func (w *Words) skip(text string, at int) int {
	used := &w.used
	for ; at+2*gramSize <= len(text); at += 5 {
		b := text[at : at+2*gramSize]
		eight := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56 | (caseBits<<32 | caseBits)
		if used[hash(uint32(eight))]|used[hash(uint32(eight>>8))]|used[hash(uint32(eight>>16))]|
			used[hash(uint32(eight>>24))]|used[hash(uint32(eight>>32))] != 0 {
			break
		}
	}
	for ; at+gramSize <= len(text); at++ {
		if used[hash(gramAt(text, at))] != 0 {
			break
		}
	}
	return at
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

func rarestGram(literal string) int {
	best, lowest := 0, 1<<30
	for at := range min(len(literal)-gramSize+1, 64) {
		sum := 0
		for _, b := range []byte(literal[at : at+gramSize]) {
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
