package decode

import (
	"bytes"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// appendRotated finds the lines and strings in ROT13 that hold a link, which starts with "uggc" in place of "http".
func appendRotated(runs []Run, x *index) []Run {
	text := x.text
	const bounds = "\"'`\n"
	for at, done := 0, 0; ; {
		if at = x.nextDoubleG(at); at == len(text) {
			return runs
		}
		if word := text[max(at-1, 0):]; !strings.HasPrefix(word, "uggcf:") && !strings.HasPrefix(word, "uggc:") {
			at++
			continue
		}
		span := source.Span{Start: done + strings.LastIndexAny(text[done:at], bounds) + 1, End: len(text)}
		if n := strings.IndexAny(text[at:], bounds); n >= 0 {
			span.End = at + n
		}
		data := []byte(span.In(text))
		for i, b := range data {
			if isLetter(b) {
				data[i] = b&0xe0 + 1 + (b&0x1f+12)%26
			}
		}
		// A plain link beside it would rotate back and forth for ever.
		runs = append(runs, Run{span, source.LayerROT13, bytes.ReplaceAll(data, []byte("uggc"), nil)})
		at, done = span.End, span.End
	}
}
