package decode

import (
	"bytes"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// appendRotated finds the lines and strings in ROT13 that hold a link, whose scheme gives them away.
func appendRotated(runs []Run, text string) []Run {
	const bounds = "\"'`\n"
	for at, done := 0, 0; ; {
		if at = indexFrom(text, at, ':'); at == len(text) {
			return runs
		}
		if at++; !strings.HasSuffix(text[:at], "uggcf:") && !strings.HasSuffix(text[:at], "uggc:") {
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
