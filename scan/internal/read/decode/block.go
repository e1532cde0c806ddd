package decode

import (
	"bytes"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"strings"

	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
)

const (
	// shortestBlock decodes to 15 bytes. Shorter ones are mostly identifiers.
	shortestBlock = 20
	// shortestExcerpt is the least text worth taking out of a block that is otherwise noise.
	shortestExcerpt = 24
)

// The sorts of character in a block. Each sort counts in its own byte, so one sum over a block counts all four.
const (
	upper = 1 | 1<<(8*(iota+1))
	lower
	digit
	sign
)

var blockChars = [256]uint64{
	'A': upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper,
	upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper,
	'a': lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower,
	lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower,
	'0': digit, digit, digit, digit, digit, digit, digit, digit, digit, digit,
	'+': sign, '/': sign, '-': sign, '_': sign,
}

// appendBlocks finds base64, base32 and hex.
func appendBlocks(runs []Run, x *index) []Run {
	text := x.text
	for from := 0; ; {
		first := source.Span{Start: x.nextBlock(from)}
		if first.End = x.blockEnd(first.Start); first.Start == first.End {
			return runs
		}
		if from = first.End; !looksEncoded(first.In(text)) {
			continue
		}
		span, encoded := joinLines(text, first)
		if layer, data := decodeBlock(encoded); data != nil {
			span = withPadding(text, span)
			runs = append(runs, Run{span, layer, data})
		}
		from = span.End
	}
}

// withPadding extends a span over the "=" signs that follow it.
func withPadding(text string, span source.Span) source.Span {
	for n := 0; n < 6 && span.End < len(text) && text[span.End] == '='; n++ {
		span.End++
	}
	return span
}

func blockEnd(text string, at int) int {
	for at < len(text) && blockChars[text[at]] != 0 {
		at++
	}
	return at
}

// looksEncoded turns away most paths and identifiers, which have few capitals and digits, or many signs.
func looksEncoded(block string) bool {
	const alwaysTried = 128
	if len(block) >= alwaysTried {
		return true
	}
	var sum uint64
	for i := range len(block) {
		sum += blockChars[block[i]]
	}
	count := func(sort uint64) int { return int(uint8(sum / (sort - 1))) }
	if count(lower) == 0 && count(sign) > 0 {
		return false
	}
	return 4*(count(upper)+count(digit)) >= len(block) && 6*count(sign) < len(block)
}

// joinLines joins a block that was wrapped over several lines. Every line but the last is as wide as the first.
func joinLines(text string, first source.Span) (source.Span, string) {
	width, span := first.End-first.Start, first
	var joined []byte
	for lines := 1; ; lines++ {
		start, ok := continuation(text, span.End)
		end := blockEnd(text, start)
		wrapped := lines > 1 || width >= 60 && width%4 == 0
		if !ok || end == start || end-start > width || end-start < width && (!wrapped || !endsBlock(text, end)) {
			break
		}
		if lines == 1 {
			joined = append(joined, first.In(text)...)
		}
		if joined, span.End = append(joined, text[start:end]...), end; end-start < width {
			break
		}
	}
	if joined == nil {
		return span, first.In(text)
	}
	return span, string(joined)
}

// continuation skips one line break, with the quotes, indentation and operators that join strings around it.
func continuation(text string, at int) (next int, ok bool) {
	const widestGap = 48
	for end := min(len(text), at+widestGap); at < end; at++ {
		switch b := text[at]; {
		case b == '\n' && !ok:
			ok = true
		case strings.HasPrefix(text[at:], `\n`):
			ok = true
			at++
		case strings.HasPrefix(text[at:], `b"`), strings.HasPrefix(text[at:], "b'"), strings.HasPrefix(text[at:], "+ "), strings.HasPrefix(text[at:], "+\n"):
		case strings.IndexByte(" \t\"'\\#>", b) < 0:
			return at, ok
		}
	}
	return at, false
}

// endsBlock tells a block's short last line from the first word of a sentence.
func endsBlock(text string, at int) bool {
	return at+1 >= len(text) || text[at] != ' ' || !isLetter(text[at+1])
}

func decodeBlock(block string) (layer string, data []byte) {
	if digits := strings.TrimPrefix(block, "0x"); all(digits, isHex) {
		data, _ = hex.DecodeString(digits[:len(digits)&^1])
		return source.LayerHex, meaning(data)
	}
	if all(block, func(b byte) bool { return b-'A' < 26 || b-'2' < 6 }) {
		data, _ = base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(block)
		if data = meaning(data); data != nil {
			return source.LayerBase32, data
		}
	}
	// The block may start with the end of a path or a name, which shifts its groups of four.
	block = standard(block)
	var excerpts []byte
	buffer := make([]byte, 0, len(block))
	for shift := range 4 {
		// What decodes before an error is all there is: at worst one character is left over.
		data, _ = base64.RawStdEncoding.AppendDecode(buffer, []byte(block[shift:]))
		if found := whole(data); found != nil {
			return source.LayerBase64, found
		}
		if shift == 0 && filetype.IsDeflate(data) {
			return source.LayerBase64, data
		}
		excerpts = appendExcerpts(excerpts, data)
	}
	return source.LayerBase64, excerpts
}

func all(text string, is func(byte) bool) bool {
	for i := range len(text) {
		if !is(text[i]) {
			return false
		}
	}
	return true
}

// meaning returns what is worth reading of decoded bytes, or nil if they are noise.
func meaning(data []byte) []byte {
	if found := whole(data); found != nil {
		return found
	}
	return appendExcerpts(nil, data)
}

// whole returns the bytes if all of them are text or a known format.
func whole(data []byte) []byte {
	const shortestFormat = 24
	text := data
	if n := filetype.Readable(data); n < len(data) && data[n] == 0 { // UTF-16, as PowerShell takes its commands, or zeros that a shell drops
		text = bytes.ReplaceAll(data, []byte{0}, nil)
	}
	if filetype.Readable(text) == len(text) {
		if filetype.Varied(text) {
			return text
		}
		return nil
	}
	if len(data) >= shortestFormat && (filetype.Signed(data).Class != filetype.Unknown || filetype.IsUTF16(data) && data[2]*data[3] == 0) {
		return data
	}
	return nil
}

// appendExcerpts takes commands and sentences out of noise, but not the names and addresses that certificates hold.
func appendExcerpts(excerpts, data []byte) []byte {
	const longestName = 100
	for start, end := range filetype.Strings(data, shortestExcerpt) {
		text := data[start:end]
		if filetype.Varied(text) && (bytes.Count(text, []byte(" ")) >= 2 || len(text) > longestName) {
			excerpts = append(append(excerpts, text...), '\n')
		}
	}
	return excerpts
}
