// Package excerpt shortens text without splitting a character.
package excerpt

import "unicode/utf8"

// Prefix returns the start of a text, at most size bytes long.
func Prefix(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

// Clip is Prefix, with "…" added if some of the text was left out.
func Clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return Prefix(text, size) + "…"
}
