// Package decode finds the encoded runs in a text and decodes them.
package decode

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
)

// Base64 decodes either alphabet, padded or not, with any blanks in between. The result may be any bytes.
func Base64(encoded string) (string, bool) {
	data, err := base64.RawStdEncoding.DecodeString(strings.Map(func(r rune) rune {
		switch r {
		case '-':
			return '+'
		case '_':
			return '/'
		case ' ', '\t', '\r', '\n':
			return -1
		}
		return r
	}, strings.TrimRight(encoded, "= \t\r\n")))
	return string(data), err == nil && len(data) > 0
}

// Hex decodes pairs of hex digits, with any blanks in between. The result may be any bytes.
func Hex(encoded string) (string, bool) {
	data, err := hex.DecodeString(strings.Join(strings.Fields(encoded), ""))
	return string(data), err == nil && len(data) > 0
}
