// Package textfile turns a file's bytes into text, the same way for skills, policy and baseline.
package textfile

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns valid UTF-8 with LF line endings. A byte-order mark selects
// UTF-8 or UTF-16 and is dropped; an invalid byte becomes U+FFFD.
func Decode(data []byte) string {
	// Clean UTF-8 would come out as it went in, many times slower.
	if !utf8.Valid(data) || bytes.HasPrefix(data, []byte("\uFEFF")) {
		// These decoders replace what is invalid, and never fail.
		data, _, _ = transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), unicode.UTF8.NewDecoder()), data)
	}
	text := string(data)
	if strings.IndexByte(text, '\r') < 0 {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
