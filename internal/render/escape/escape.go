// Package escape keeps a skill's text from becoming anything but text: in a
// terminal, a job log, JSON, Markdown, SARIF or a command that someone pastes.
package escape

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Line returns text as one line that a terminal and a CI log show as it is.
// Controls, invisible characters and the start of a log command are spelled
// out as Go would (\n, \x1b, \u202e), and a tab becomes a space.
func Line(text string) string {
	var line strings.Builder
	line.Grow(len(text))
	command := -1
	if rest := strings.TrimLeftFunc(text, unicode.IsSpace); strings.HasPrefix(rest, "::") {
		command = len(text) - len(rest) + 1
	}
	var previous rune
	for i, r := range text {
		switch {
		case r == '\t':
			line.WriteByte(' ')
		case r == '\n':
			line.WriteString(`\n`)
		case r == '\r':
			line.WriteString(`\r`)
		case i == command, r == '[' && opensCommand(text[:i]), r < utf8.RuneSelf && hidden(r),
			r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD"):
			fmt.Fprintf(&line, `\x%02x`, text[i])
		case !hidden(r), r == emojiStyle && unicode.Is(unicode.So, previous):
			line.WriteRune(r)
		case r <= 0xffff:
			fmt.Fprintf(&line, `\u%04x`, r)
		default:
			fmt.Fprintf(&line, `\U%08x`, r)
		}
		previous = r
	}
	return line.String()
}

// emojiStyle is the one variation selector that ordinary text is full of.
const emojiStyle = '\ufe0f'

// hidden reports whether a reader would not see r, or would see it change other text.
func hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return !unicode.IsGraphic(r) || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// opensCommand reports whether a bracket after this text would start a log
// command. GitHub, Azure Pipelines and TeamCity obey theirs anywhere in a line.
func opensCommand[T string | []byte](before T) bool {
	for _, marker := range [...]string{"##", "##vso", "##teamcity"} {
		if start := len(before) - len(marker); start >= 0 && before[start] == '#' && strings.EqualFold(string(before[start:]), marker) {
			return true
		}
	}
	return false
}

// JSON adds \u escapes to encoded JSON, so that it is as safe to print as the result of Line. It
// decodes to the same value, and may share memory with its argument.
func JSON(encoded []byte) []byte {
	var safe []byte
	done := 0
	for i := 0; i < len(encoded); {
		if c := encoded[i]; c < 0x7f && c != '[' {
			i++
			continue
		}
		r, size := utf8.DecodeRune(encoded[i:])
		if hidden(r) || r == '[' && opensCommand(encoded[:i]) {
			safe = append(safe, encoded[done:i]...)
			for _, unit := range utf16.AppendRune(nil, r) {
				safe = fmt.Appendf(safe, `\u%04x`, unit)
			}
			done = i + size
		}
		i += size
	}
	if safe == nil {
		return encoded
	}
	return append(safe, encoded[done:]...)
}

// Argument spells a path as one word that every shell passes on unchanged and
// that no program takes for a flag. Shells disagree about quotes, so it uses
// none: whatever is not a letter, a digit or one of "./_-" is percent-encoded.
func Argument(path string) string {
	return percentEncode(path, func(i int, r rune) bool {
		return r == '-' && i > 0 || strings.ContainsRune("./_", r) || (unicode.IsLetter(r) || unicode.IsDigit(r)) && !hidden(r)
	})
}

// URLPath percent-encodes a slash-separated path, for a URI or a Markdown link.
func URLPath(path string) string {
	return percentEncode(path, func(_ int, r rune) bool {
		return strings.ContainsRune("./_-", r) || r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
	})
}

func percentEncode(text string, keep func(i int, r rune) bool) string {
	var encoded strings.Builder
	for i, r := range text {
		if keep(i, r) {
			encoded.WriteRune(r)
			continue
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		for _, c := range []byte(text[i : i+size]) {
			fmt.Fprintf(&encoded, "%%%02X", c)
		}
	}
	return encoded.String()
}
