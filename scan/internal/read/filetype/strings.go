package filetype

import (
	"bytes"
	"iter"
	"unicode/utf8"
)

// Strings yields the start and end of each stretch of readable UTF-8 that is at least shortest bytes long.
func Strings(data []byte, shortest int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		// Looking back from the end of the shortest possible stretch skips most binary data unseen.
		for from := 0; from+shortest <= len(data); {
			probe := from + shortest
			for n := 1; n < utf8.UTFMax && probe < len(data) && !utf8.RuneStart(data[probe]); n++ {
				probe++
			}
			start := probe
			for start > from {
				r, size := utf8.DecodeLastRune(data[from:start])
				if !readable(r) {
					break
				}
				start -= size
			}
			if probe-start < shortest {
				from = start
				continue
			}
			from = probe + Readable(data[probe:])
			if !yield(start, from) {
				return
			}
		}
	}
}

// Readable returns the length of the readable UTF-8 that the bytes start with.
func Readable(data []byte) int {
	for at := 0; at < len(data); {
		if data[at]-' ' <= '~'-' ' {
			at++
			continue
		}
		r, size := utf8.DecodeRune(data[at:])
		if !readable(r) {
			return at
		}
		at += size
	}
	return len(data)
}

func readable(r rune) bool {
	return r >= ' ' && r < 0x7f || r == '\n' || r == '\t' || r == '\r' || r >= 0xa0 && r != utf8.RuneError
}

// WideStrings yields, as ASCII, each stretch of at least shortest characters that are each followed by a zero byte.
func WideStrings(data []byte, shortest int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		wide := func(at int) bool {
			return at+1 < len(data) && data[at+1] == 0 && data[at] < utf8.RuneSelf && readable(rune(data[at]))
		}
		for at, done := 0, 0; at < len(data); at += 2 * (shortest - 1) {
			if !wide(at) && !wide(at+1) {
				continue
			}
			if !wide(at) {
				at++
			}
			start := at
			for start-2 >= done && wide(start-2) {
				start -= 2
			}
			for wide(at) {
				at += 2
			}
			if done = at; at-start >= 2*shortest && !yield(bytes.ReplaceAll(data[start:at], []byte{0}, nil)) {
				return
			}
		}
	}
}

// Varied reports whether a string has the many different bytes of language, unlike a flat area of an image.
func Varied(text []byte) bool {
	const fewest = 9
	var seen [256]bool
	distinct := 0
	for _, b := range text {
		if !seen[b] {
			if seen[b], distinct = true, distinct+1; distinct == fewest {
				return true
			}
		}
	}
	return false
}
