package decode

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
)

// appendInterrupted finds the lines whose words are broken up by control codes, which a reader passes over.
func appendInterrupted(runs []Run, x *index) []Run {
	text := x.text
	for at := x.nextControl(0); at < len(text); {
		line := source.Span{Start: strings.LastIndexByte(text[:at], '\n') + 1, End: indexFrom(text, at, '\n')}
		if data := withoutControls(line.In(text)); filetype.Readable(data) == len(data) && filetype.Varied(data) {
			runs = append(runs, Run{line, source.LayerControls, data})
		}
		at = x.nextControl(line.End)
	}
	return runs
}

func isControl(b byte) bool { return b < '\t' || b > '\n' && b < ' ' }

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
