package decode

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// fewestInPieces is the fewest encoded characters, in all pieces together, that are worth decoding.
const fewestInPieces = 32

// appendPieces finds base64, base32 and hex in pieces that are each too short to be a block,
// such as the output of `base64 -w 16`, or ["Y3VybCAt", "RiBrPUAk", ...].
func appendPieces(runs []Run, x *index) []Run {
	text := x.text
	for at, done := x.nextDense(0), 0; at < len(text); {
		span, size := piecesAround(x, done, at)
		if size >= fewestInPieces {
			if run, ok := decodePieces(text, span); ok {
				runs = append(runs, run)
			}
			done = span.End
		}
		at = x.nextDense(span.End)
	}
	return runs
}

// piecesAround returns the series of pieces that holds the offset and starts no earlier than from, and their total size.
func piecesAround(x *index, from, at int) (span source.Span, size int) {
	text := x.text
	middle := source.Span{Start: blockStart(text, from, at), End: x.blockEnd(at)}
	if size = middle.End - middle.Start; size >= shortestBlock {
		return middle, 0
	}
	span = middle
	for last := middle; ; {
		next := pieceAfter(text, last.End)
		isShortEnd := size >= shortestBlock && next.Start < next.End && next.End-next.Start < last.End-last.Start && endsBlock(text, next.End)
		belongs := sameSeries(last.In(text), next.In(text))
		if belongs || isShortEnd {
			span.End, size, last = next.End, size+next.End-next.Start, next
		}
		if !belongs {
			break
		}
	}
	for first := middle; ; {
		previous := pieceBefore(text, from, first.Start)
		if !sameSeries(first.In(text), previous.In(text)) {
			return span, size
		}
		span.Start, size, first = previous.Start, size+previous.End-previous.Start, previous
	}
}

// sameSeries reports whether a word can continue a piece: it is as wide, or it has a capital or a digit where words have none.
func sameSeries(piece, word string) bool {
	if word == "" || len(word) >= shortestBlock {
		return false
	}
	return len(word) == len(piece) || !all(word[1:], func(b byte) bool { return blockChars[b] == lower || blockChars[b] == sign })
}

// widestPieceGap leaves room for quotes, a comma, a line break and indentation.
const widestPieceGap = 24

var gapChars = [256]bool{' ': true, '\t': true, '\n': true, '"': true, '\'': true, ',': true, '\\': true, '#': true, '>': true, '`': true}

// isGap reports whether the byte may stand between two pieces. So may the plus in "abcd" + "efgh".
func isGap(text string, at int) bool {
	return gapChars[text[at]] || text[at] == '+' && at > 0 && at+1 < len(text) && gapChars[text[at-1]] && gapChars[text[at+1]]
}

func pieceAfter(text string, at int) source.Span {
	for end := min(at+widestPieceGap, len(text)); at < end && isGap(text, at); {
		at++
	}
	return source.Span{Start: at, End: blockEnd(text, at)}
}

func pieceBefore(text string, from, at int) source.Span {
	for start := max(at-widestPieceGap, from); at > start && isGap(text, at-1); {
		at--
	}
	return source.Span{Start: blockStart(text, from, at), End: at}
}

// blockStart goes back no further than it takes to tell a piece from a block.
func blockStart(text string, from, at int) int {
	for from = max(from, at-shortestBlock); at > from && blockChars[text[at-1]] != 0; {
		at--
	}
	return at
}

// decodePieces joins a series and decodes it.
func decodePieces(text string, span source.Span) (Run, bool) {
	if !strings.ContainsFunc(span.In(text), func(r rune) bool { return r >= 'A' && isLetter(byte(r)) }) { // a table of numbers
		return Run{}, false
	}
	joined, pieces := make([]byte, 0, span.End-span.Start), 0
	for piece := pieceAfter(text, span.Start); piece.Start < span.End && piece.Start < piece.End; piece = pieceAfter(text, piece.End) {
		joined, pieces = append(joined, piece.In(text)...), pieces+1
	}
	block := string(joined)
	if isCodeList := len(block) < 3*pieces && all(block, isHex); isCodeList || !looksEncoded(block) {
		return Run{}, false
	}
	layer, data := decodeBlock(block)
	// The word before the series may look like a piece, as "base64" does. Then the rest decodes better without it.
	first := pieceAfter(text, span.Start)
	if rest := block[min(first.End-first.Start, len(block)):]; data != nil && !decodesWhole(block, data) {
		if restLayer, restData := decodeBlock(rest); decodesWhole(rest, restData) {
			layer, data, span.Start = restLayer, restData, pieceAfter(text, first.End).Start
		}
	}
	return Run{withPadding(text, span), layer, data}, data != nil
}

// decodesWhole reports whether the data accounts for every character of a base64 block.
func decodesWhole(block string, data []byte) bool {
	return len(data) == len(block)*3/4 && len(block)%4 != 1
}
