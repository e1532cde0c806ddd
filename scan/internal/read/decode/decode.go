// Package decode finds the encoded runs in a text and decodes them, one layer at a time.
package decode

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Run is a stretch of a text and what it decodes to: text, or a known format.
type Run struct {
	source.Span
	// Layer names the encoding.
	Layer string
	Data  []byte
}

// Runs returns the text's encoded runs in order.
func Runs(text string) []Run {
	x := newIndex(text)
	defer x.release()
	runs := appendBlocks(nil, x)
	runs = appendPieces(runs, x)
	runs = appendEscaped(runs, text)
	runs = appendCodes(runs, x)
	runs = appendInvisible(runs, text)
	runs = appendInterrupted(runs, x)
	runs = appendRotated(runs, x)
	slices.SortStableFunc(runs, func(a, b Run) int { return cmp.Compare(a.Start, b.Start) })
	return runs
}

// Base64 decodes either alphabet, padded or not, with any blanks in between. The result may be any bytes.
func Base64(encoded string) (string, bool) {
	data, err := base64.RawStdEncoding.DecodeString(standard(strings.TrimRight(withoutBlanks(encoded), "=")))
	return string(data), err == nil && len(data) > 0
}

// Hex decodes pairs of hex digits, with any blanks in between. The result may be any bytes.
func Hex(encoded string) (string, bool) {
	data, err := hex.DecodeString(withoutBlanks(encoded))
	return string(data), err == nil && len(data) > 0
}

func withoutBlanks(text string) string { return strings.Join(strings.Fields(text), "") }

// standard turns base64's alphabet for URLs into the standard one.
func standard(encoded string) string {
	return strings.ReplaceAll(strings.ReplaceAll(encoded, "-", "+"), "_", "/")
}

func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }
func isDigit(b byte) bool  { return b-'0' < 10 }
func isHex(b byte) bool    { return isDigit(b) || (b|0x20)-'a' < 6 }

// indexFrom returns where the byte next stands, or the text's length.
func indexFrom(text string, from int, b byte) int {
	if n := strings.IndexByte(text[from:], b); n >= 0 {
		return from + n
	}
	return len(text)
}
