package decode

import (
	"math/bits"
	"sync"
)

// index holds bitmaps of the sorts of character in a text. One pass builds it,
// and each decoder then skips ordinary text 64 bytes at a time.
type index struct {
	text   string
	chunks []chunk
}

const chunkSize = 64

// chunk has one bit for each of 64 bytes. The lowest bit is for the first byte.
type chunk struct {
	// block marks the characters of base64, and rare marks control codes and the letter g.
	block, digit, capital, rare uint64
}

// lanes gives each byte its bits: one in each 16-bit quarter, in the order of chunk's fields.
var lanes = sync.OnceValue(func() *[256]uint64 {
	var table [256]uint64
	for i := range table {
		b := byte(i)
		for lane, is := range [...]bool{blockChars[b] != 0, isDigit(b), blockChars[b] == upper, isControl(b) || b == 'g'} {
			if is {
				table[b] |= 1 << (16 * lane)
			}
		}
	}
	return &table
})

var indexes = sync.Pool{New: func() any { return new(index) }}

// newIndex indexes a text. Call release when done.
func newIndex(text string) *index {
	x, table := indexes.Get().(*index), lanes()
	x.text, x.chunks = text, x.chunks[:0]
	for ; len(text) >= chunkSize; text = text[chunkSize:] {
		x.chunks = append(x.chunks, newChunk(text, table))
	}
	const blanks = "                                                                "
	x.chunks = append(x.chunks, newChunk(text+blanks[len(text):], table))
	return x
}

func (x *index) release() {
	const largestPooled = 4 << 20 / chunkSize
	if x.text = ""; cap(x.chunks) <= largestPooled {
		indexes.Put(x)
	}
}

func newChunk(text string, table *[256]uint64) chunk {
	var quarters [4]uint64
	for i := range quarters {
		s, t := text[16*i:16*i+16], table
		pair := func(at int) uint64 { return t[s[at]] + 2*t[s[at+1]] }
		quarters[i] = pair(0) + 4*pair(2) + (pair(4)+4*pair(6))<<4 + (pair(8)+4*pair(10))<<8 + (pair(12)+4*pair(14))<<12
	}
	lane := func(shift int) uint64 {
		const low = 0xffff
		return quarters[0]>>shift&low | quarters[1]>>shift&low<<16 | quarters[2]>>shift&low<<32 | quarters[3]>>shift<<48
	}
	return chunk{lane(0), lane(16), lane(32), lane(48)}
}

// next returns the first place from at whose bit is set in what marks makes of a chunk, or the text's length.
func (x *index) next(at int, marks func(i int) uint64) int {
	from := ^uint64(0) << (at % chunkSize)
	for i := at / chunkSize; i < len(x.chunks); i, from = i+1, ^uint64(0) {
		if found := marks(i) & from; found != 0 {
			return i*chunkSize + bits.TrailingZeros64(found)
		}
	}
	return len(x.text)
}

func (x *index) nextDigit(at int) int {
	return x.next(at, func(i int) uint64 { return x.chunks[i].digit })
}

func (x *index) nextControl(at int) int {
	return x.next(at, func(i int) uint64 { return x.chunks[i].rare &^ x.chunks[i].block })
}

// nextDoubleG may also return a single g that ends a chunk.
func (x *index) nextDoubleG(at int) int {
	return x.next(at, func(i int) uint64 {
		g := x.chunks[i].rare & x.chunks[i].block
		return g & (g>>1 | 1<<63)
	})
}

// blockEnd returns the next place that has no character of base64.
func (x *index) blockEnd(at int) int {
	return x.next(at, func(i int) uint64 { return ^x.chunks[i].block })
}

// nextBlock returns the next place where shortestBlock characters of base64 follow each other.
func (x *index) nextBlock(at int) int {
	// starts keeps the bits that start a row of 20 ones.
	starts := func(m uint64) uint64 {
		m &= m >> 1
		m &= m >> 2
		m &= m >> 4
		m &= m >> 8
		return m & (m >> (shortestBlock - 16))
	}
	return x.next(at, func(i int) uint64 {
		own := x.chunks[i].block
		if i+1 == len(x.chunks) {
			return starts(own)
		}
		return starts(own) | starts(own>>32|x.chunks[i+1].block<<32)<<32
	})
}

// nextDense returns a capital or a digit near the middle of the next 32 bytes that have many of them.
// Encoded text is about half capitals and digits, so this rules out most prose and code.
func (x *index) nextDense(at int) int {
	middle := func(half uint32) uint64 {
		const fewest = 7
		if bits.OnesCount32(half) < fewest {
			return 0
		}
		for range bits.OnesCount32(half) / 2 {
			half &= half - 1
		}
		return uint64(half & -half)
	}
	return x.next(at, func(i int) uint64 {
		marks := x.chunks[i].digit | x.chunks[i].capital
		return middle(uint32(marks)) | middle(uint32(marks>>32))<<32
	})
}
