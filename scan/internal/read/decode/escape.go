package decode

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/org/skillscan-action/scan/internal/source"
)

// escape is one character written by its number. A size of zero means that there is none.
type escape struct {
	value  rune
	size   int
	isByte bool
}

// escaping is one way of writing characters by number.
type escaping struct {
	layer string
	lead  byte
	read  func(text string) escape
	// bounds are the bytes that end the string, or the part of a URL, that holds the escapes.
	bounds string
}

var escapings = [...]escaping{
	{source.LayerEscapes, '\\', backslashEscape, "\"'`\n"},
	{source.LayerEscapes, '&', entity, "\"'`\n<>"},
	{source.LayerPercent, '%', percentEscape, "\"'`\n\t <>?&=,()[]"},
}

// appendEscaped finds the strings that escapes make unreadable, and decodes each whole.
func appendEscaped(runs []Run, text string) []Run {
	for i := range escapings {
		e := &escapings[i]
		for at, done := indexFrom(text, 0, e.lead), 0; at < len(text); at = indexFrom(text, at, e.lead) {
			if e.read(text[at:]).size == 0 {
				at++
				continue
			}
			span := source.Span{Start: done + strings.LastIndexAny(text[done:at], e.bounds) + 1, End: len(text)}
			if n := strings.IndexAny(text[at:], e.bounds); n >= 0 {
				span.End = at + n
			}
			if e.layer == source.LayerPercent && strings.Contains(text[span.Start:at], "://") {
				span.Start += strings.LastIndexByte(text[span.Start:at], '/') + 1 // the link itself is in plain sight
			}
			if data := e.unescape(span.In(text)); data != nil {
				runs = append(runs, Run{span, e.layer, data})
			}
			at, done = span.End, span.End
		}
	}
	return runs
}

// unescape returns nil if the escapes hide nothing, because they stand for only a few accents, symbols or control codes.
func (e *escaping) unescape(text string) []byte {
	data := make([]byte, 0, len(text))
	var needless, foreign, separators int
	for at := 0; at < len(text); {
		var found escape
		if text[at] == e.lead {
			found = e.read(text[at:])
		}
		switch {
		case found.size == 0 && e.lead == '\\' && strings.HasPrefix(text[at:], `\n`):
			data, at = append(data, '\n'), at+2
			continue
		case found.size == 0 && e.lead == '%' && text[at] == '+':
			data, at = append(data, ' '), at+1
			continue
		case found.size == 0:
			data, at = append(data, text[at]), at+1
			continue
		case found.value >= utf8.RuneSelf:
			if found.isByte || unicode.IsLetter(found.value) || isTag(found.value) {
				foreign++
			}
		case isLetter(byte(found.value)):
			needless++
		case e.lead == '%' || found.value == ' ':
			separators++
		}
		if at += found.size; found.isByte {
			data = append(data, byte(found.value))
		} else {
			data = utf8.AppendRune(data, found.value)
		}
	}
	if needless < 3 && foreign < 8 && separators < 4 {
		return nil
	}
	return meaning(data)
}

func backslashEscape(text string) escape {
	if len(text) < 4 {
		return escape{}
	}
	switch kind := text[1]; {
	case kind == '\\' && text[2] != '\\': // doubled, as in JSON or within double quotes
		if inner := backslashEscape(text[1:]); inner.size > 0 {
			inner.size++
			return inner
		}
	case kind == 'x':
		return numbered(text, 2, 4, 16, true)
	case kind == 'U':
		return numbered(text, 2, 10, 16, false)
	case kind == 'u' && text[2] == '{':
		return closed(text, 3, '}', 16)
	case kind == 'u':
		first := numbered(text, 2, 6, 16, false)
		if utf16.IsSurrogate(first.value) && strings.HasPrefix(text[6:], `\u`) {
			if pair := utf16.DecodeRune(first.value, numbered(text[6:], 2, 6, 16, false).value); pair != utf8.RuneError {
				return escape{value: pair, size: 12}
			}
		}
		return first
	case kind-'0' < 4:
		return numbered(text, 1, 4, 8, true)
	case kind-'4' < 4:
		return numbered(text, 1, 3, 8, true)
	}
	return escape{}
}

func percentEscape(text string) escape { return numbered(text, 1, 3, 16, true) }

func entity(text string) escape {
	switch {
	case strings.HasPrefix(text, "&#x"), strings.HasPrefix(text, "&#X"):
		return closed(text, 3, ';', 16)
	case strings.HasPrefix(text, "&#"):
		return closed(text, 2, ';', 10)
	}
	return escape{}
}

// numbered reads an escape whose digits are text[start:end].
func numbered(text string, start, end, base int, isByte bool) escape {
	if end > len(text) || !all(text[start:end], isHex) {
		return escape{}
	}
	value, err := strconv.ParseUint(text[start:end], base, 21)
	if err != nil {
		return escape{}
	}
	return escape{rune(value), end, isByte}
}

// closed reads an escape whose digits end at a closing byte.
func closed(text string, start int, closing byte, base int) escape {
	const longest = 12
	end := strings.IndexByte(text[:min(len(text), longest)], closing)
	if end <= start {
		return escape{}
	}
	found := numbered(text, start, end, base, false)
	if found.size > 0 {
		found.size++
	}
	return found
}
