package decode

import (
	"bytes"
	"strings"

	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
)

const (
	fewestCodes = 12
	// widestSeparator leaves room for ")+String.fromCharCode(", or a line break and its indentation.
	widestSeparator = 26
)

// appendCodes finds text spelt as a list of numbers: 104, 105 or chr(104)+chr(105) or 68 69.
func appendCodes(runs []Run, x *index) []Run {
	text := x.text
	var list source.Span
	var separator string
	count := 0
	flush := func() {
		if count >= fewestCodes {
			if data := spell(list.In(text)); data != nil {
				runs = append(runs, Run{list, source.LayerCodes, data})
			}
		}
	}
	for number := nextNumber(text, x.nextDigit(0)); number.Start < len(text); {
		switch gap := text[list.End:number.Start]; {
		case number.End-number.Start > 8 || len(gap) > widestSeparator || count == 0:
			flush()
			list, count = number, 1
		case count > 1 && sameSeparator(gap, separator):
			list.End = number.End
			count++
		default:
			// The number before may be the first of the new list.
			flush()
			list.Start = list.End
			for list.Start > 0 && list.End-list.Start < 8 && (isHex(text[list.Start-1]) || text[list.Start-1] == 'x') {
				list.Start--
			}
			list.End, separator, count = number.End, gap, 2
		}
		number = nextNumber(text, x.nextDigit(number.End))
	}
	flush()
	return runs
}

// nextNumber returns the next digit and the hex digits after it, or an empty span at the text's end.
func nextNumber(text string, at int) source.Span {
	for at < len(text) && !isDigit(text[at]) {
		at++
	}
	end := at
	if strings.HasPrefix(text[at:], "0x") {
		end += 2
	}
	for end < len(text) && isHex(text[end]) {
		end++
	}
	return source.Span{Start: at, End: end}
}

func sameSeparator(a, b string) bool {
	return a == b || (strings.IndexByte(a, '\n') >= 0 || len(a) != len(b)) && strings.TrimSpace(a) == strings.TrimSpace(b)
}

// spell returns what a list of numbers says in the first base that makes sense of it.
func spell(list string) []byte {
	if strings.ContainsAny(list, `\%#`) { // escapes have a decoder of their own
		return nil
	}
	var data []byte
	for _, base := range [...]int{10, 16, 8, 2} {
		data = data[:0]
		for number := nextNumber(list, 0); number.Start < len(list); number = nextNumber(list, number.End) {
			data = append(data, code(number.In(list), base))
		}
		if class := filetype.Signed(data).Class; class == filetype.Archive || class == filetype.Program {
			return data
		}
		var words []byte
		for start, end := range filetype.Strings(data, fewestCodes) {
			if wordlike(data[start:end]) {
				words = append(append(words, data[start:end]...), '\n')
			}
		}
		if words != nil {
			return words[:len(words)-1]
		}
	}
	return nil
}

// code returns zero, which no text holds, for a number that is not a byte.
func code(number string, base int) byte {
	if digits, ok := strings.CutPrefix(number, "0x"); ok {
		number, base = digits, 16
	}
	value := 0
	for i := range len(number) {
		d := strings.IndexByte("0123456789abcdef"[:base], number[i]|0x20)
		if value = value*base + d; d < 0 || value > 0xff {
			return 0
		}
	}
	return byte(value)
}

// wordlike tells words from measurements that happen to lie among the codes of letters.
func wordlike(text []byte) bool {
	letters, vowels := 0, 0
	for _, b := range text {
		if b-'a' < 26 {
			letters++
		}
		if strings.IndexByte("aeiou", b) >= 0 {
			vowels++
		}
	}
	return 2*letters >= len(text) && 6*vowels >= letters && bytes.ContainsAny(text, " /.(_") && filetype.Varied(text)
}
