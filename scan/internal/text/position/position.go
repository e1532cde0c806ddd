// Package position turns byte offsets into lines and columns, and computes the
// line hash by which GitHub code scanning identifies an alert.
package position

import (
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Index answers questions about places in one text, which has LF line endings.
type Index struct {
	text       string
	lineStarts []int
	// runes counts the code points before each stride, so that a column far
	// into a huge line costs no more than any other.
	runes []int
	// hashes holds the hash of each line up to the last one asked for, and copies how often that hash had been seen by then.
	hashes []uint64
	copies []int32
	seen   map[uint64]int32
}

const stride = 1024

// NewIndex indexes a text.
func NewIndex(text string) *Index {
	return &Index{text: text, lineStarts: []int{0}, runes: []int{0}}
}

// Line returns the line of an offset, from 1.
func (x *Index) Line(offset int) int {
	for last := x.lineStarts[len(x.lineStarts)-1]; last <= offset; {
		n := strings.IndexByte(x.text[last:], '\n')
		if n < 0 {
			n = len(x.text) - last
		}
		last += n + 1
		x.lineStarts = append(x.lineStarts, last)
	}
	return sort.SearchInts(x.lineStarts, offset+1)
}

// Position returns the line and the column, in code points, of an offset.
func (x *Index) Position(offset int) (line, column int) {
	line = x.Line(offset)
	start := x.lineStarts[line-1]
	if offset-start < stride {
		return line, countRunes(x.text[start:offset]) + 1
	}
	return line, x.runesBefore(offset) - x.runesBefore(start) + 1
}

func (x *Index) runesBefore(offset int) int {
	for n := len(x.runes); n*stride <= offset; n++ {
		x.runes = append(x.runes, x.runes[n-1]+countRunes(x.text[(n-1)*stride:n*stride]))
	}
	return x.runes[offset/stride] + countRunes(x.text[offset/stride*stride:offset])
}

// countRunes counts first bytes, so that a text may be cut anywhere.
func countRunes(text string) (n int) {
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			n++
		}
	}
	return n
}

// LineHash returns the primaryLocationLineHash of a line that Line or Position returned.
func (x *Index) LineHash(line int) string {
	if x.seen == nil {
		x.seen = map[uint64]int32{}
	}
	for n := len(x.hashes); n < line; n++ {
		hash := hashFrom(x.text[x.lineStarts[n]:])
		x.seen[hash]++
		x.hashes, x.copies = append(x.hashes, hash), append(x.copies, x.seen[hash])
	}
	return strconv.FormatUint(x.hashes[line-1], 16) + ":" + strconv.Itoa(int(x.copies[line-1]))
}

// hashFrom hashes the next 100 UTF-16 units that are not blanks. The text ends
// with one unit of all ones, and then zeros.
func hashFrom(text string) (hash uint64) {
	left := 100
	add := func(unit rune) {
		if left > 0 {
			hash = hash*37 + uint64(unit)
			left--
		}
	}
	for _, r := range text {
		switch {
		case left == 0:
			return hash
		case r > 0xFFFF:
			high, low := utf16.EncodeRune(r)
			add(high)
			add(low)
		case r != ' ' && r != '\t':
			add(r)
		}
	}
	for add(0xFFFF); left > 0; {
		add(0)
	}
	return hash
}
