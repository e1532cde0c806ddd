package decode

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
)

const (
	tagBase = 0xE0000
	// shortestInvisible is longer than the tags of any flag.
	shortestInvisible = 8
)

func isTag(r rune) bool { return r >= tagBase && r <= tagBase+0x7f }

// appendInvisible finds text spelt in characters that do not show.
func appendInvisible(runs []Run, text string) []Run {
	if strings.IndexByte(text, 0xf3) >= 0 { // the first byte of tags and of most selectors
		runs = appendTagsAndSelectors(runs, text)
	}
	return appendHidden(runs, text, source.LayerZeroWidth, "\u200c", func(r rune) (byte, bool) {
		return byte(r), r >= 0x200B && r <= 0x200D
	}, fromBits)
}

func appendTagsAndSelectors(runs []Run, text string) []Run {
	runs = appendHidden(runs, text, source.LayerTags, "\xf3\xa0", func(r rune) (byte, bool) {
		return byte(r - tagBase), r >= tagBase+' ' && r < tagBase+0x7f || r == tagBase+'\n'
	}, withoutFlags)
	return appendHidden(runs, text, source.LayerSelectors, "\xf3\xa0", func(r rune) (byte, bool) {
		if r == 0xFE00+'\n' || r == 0xFE00+'\t' {
			return byte(r - 0xFE00), true
		}
		return byte(r - 0xE0100 + 16), r >= 0xE0100 && r <= 0xE01EF
	}, meaning)
}

// appendHidden gathers, on each line that holds the marker, the characters that
// stand for bytes. They may be scattered among visible ones.
func appendHidden(runs []Run, text, layer, marker string, value func(rune) (byte, bool), read func([]byte) []byte) []Run {
	for at := 0; ; {
		n := strings.Index(text[at:], marker)
		if n < 0 {
			return runs
		}
		start, end := at+strings.LastIndexByte(text[at:at+n], '\n')+1, indexFrom(text, at+n, '\n')
		run := Run{Layer: layer}
		for i, r := range text[start:end] {
			if b, ok := value(r); ok {
				if run.Data == nil {
					run.Start = start + i
				}
				run.Data, run.End = append(run.Data, b), start+i+utf8.RuneLen(r)
			}
		}
		if len(run.Data) >= shortestInvisible {
			if run.Data = read(run.Data); run.Data != nil {
				runs = append(runs, run)
			}
		}
		at = end
	}
}

// withoutFlags returns nil for the flags of England, Scotland and Wales in a row.
func withoutFlags(tags []byte) []byte {
	rest := tags
	for _, flag := range [...]string{"gbeng", "gbsct", "gbwls"} {
		rest = bytes.ReplaceAll(rest, []byte(flag), nil)
	}
	if len(rest) == 0 {
		return nil
	}
	return tags
}

// fromBits reads zero-width non-joiners as the ones, or else the zeros, of bytes.
func fromBits(marks []byte) []byte {
	const nonJoiner, joiner = 0x0C, 0x0D
	if bytes.IndexByte(marks, 0x0B) >= 0 { // a third sort of mark only separates the bytes
		marks = bytes.ReplaceAll(marks, []byte{joiner}, nil)
	}
	for _, flip := range [...]byte{0, 0xff} {
		data := bytes.Repeat([]byte{flip}, len(marks)/8)
		for i := range 8 * len(data) {
			if marks[i] == nonJoiner {
				data[i/8] ^= 0x80 >> (i % 8)
			}
		}
		if filetype.Readable(data) == len(data) && filetype.Varied(data) {
			return data
		}
	}
	return nil
}
