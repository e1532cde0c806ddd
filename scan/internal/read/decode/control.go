package decode

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
)

// appendInterrupted finds the lines whose words are broken up by control codes, which a reader passes over.
func appendInterrupted(runs []Run, text string) []Run {
	for at := nextControl(text, 0); at < len(text); {
		line := source.Span{Start: strings.LastIndexByte(text[:at], '\n') + 1, End: indexFrom(text, at, '\n')}
		if data := withoutControls(line.In(text)); filetype.Readable(data) == len(data) && filetype.Varied(data) {
			runs = append(runs, Run{line, source.LayerControls, data})
		}
		at = nextControl(text, line.End)
	}
	return runs
}

func isControl(b byte) bool { return b < '\t' || b > '\n' && b < ' ' }

// nextControl returns where the next control code stands, or the text's length.
func nextControl(text string, at int) int {
	for ; at+8 <= len(text); at += 8 {
		word := eightBytes(text, at)
		if atLeast(word, 0)&^atLeast(word, '\t')|atLeast(word, '\n'+1)&^atLeast(word, ' ') != 0 {
			break
		}
	}
	for at < len(text) && !isControl(text[at]) {
		at++
	}
	return at
}

// withoutControls drops a terminal's colour sequences too.
func withoutControls(line string) (data []byte) {
	for line != "" {
		if codes, ok := strings.CutPrefix(line, "\x1b["); ok {
			line = strings.TrimPrefix(strings.TrimLeft(codes, "0123456789;"), "m")
			continue
		}
		if !isControl(line[0]) {
			data = append(data, line[0])
		}
		line = line[1:]
	}
	return data
}
