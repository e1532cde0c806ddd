package unwrap

import (
	"bytes"
	"encoding/ascii85"
	"io"

	"github.com/org/skillscan-action/internal/system/textfile"
	"github.com/org/skillscan-action/scan/internal/read/archive"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
)

// pdf reads a PDF's metadata, attachments and plainly encoded page text, without interpreting its structure.
func (u *Unwrapper) pdf(at origin, data []byte) {
	var outside, pages []byte
	for len(data) > 0 {
		before, rest, _ := bytes.Cut(data, []byte("stream"))
		var stream []byte
		stream, data, _ = bytes.Cut(rest, []byte("endstream"))
		outside = append(append(outside, before...), 0)
		dictionary := before[max(bytes.LastIndex(before, []byte(" obj")), 0):]
		says := func(name string) bool { return bytes.Contains(dictionary, []byte(name)) }
		if says("/Length1") || says("/Width") && says("/Height") { // a font or an image
			if !says("/ASCII85Decode") {
				outside = append(outside, excerpts(stream, shortestSentence, false)...)
			}
			continue
		}
		content := u.pdfStream(at.inside("pdf stream"), bytes.TrimLeft(stream, "\r\n"), says("/ASCII85Decode"), says("/FlateDecode"))
		shown := pageText(content)
		switch {
		case says("/EmbeddedFile"):
			u.nested(at.inside("pdf attachment"), content)
		case len(shown) > 0 && (says("/Filter") || !bytes.ContainsAny(content, "|$`")):
			pages = append(pages, shown...)
		default:
			outside = append(append(outside, content...), 0)
		}
	}
	u.extract(at.under("pdf metadata"), excerpts(outside, shortestSentence, true))
	u.extract(at.under("pdf text"), textfile.Decode(pages))
}

// pdfStream returns as much of a stream as can be decoded, or else the stream as it is.
func (u *Unwrapper) pdfStream(at origin, stream []byte, armoured, compressed bool) []byte {
	if armour, rest, closed := bytes.Cut(stream, []byte("~>")); armoured && closed && len(bytes.TrimSpace(rest)) == 0 {
		if decoded, err := io.ReadAll(ascii85.NewDecoder(bytes.NewReader(armour))); err == nil {
			stream = decoded
		}
	}
	if !compressed {
		return stream
	}
	packed := bytes.NewReader(stream)
	content, _ := u.inflate(at, archive.Decompress(filetype.Zlib, packed))
	return append(content, stream[len(stream)-packed.Len():]...)
}

// pageText returns the ASCII strings that a content stream shows between BT and ET.
func pageText(content []byte) (text []byte) {
	if !bytes.Contains(content, []byte("BT")) || !bytes.Contains(content, []byte("ET")) || !filetype.IsText(content) {
		return nil
	}
	space := func(b byte) {
		if n := len(text); n > 0 && text[n-1] != b {
			text = append(text, b)
		}
	}
	for at := 0; at+1 < len(content); at++ {
		switch pair := string(content[at : at+2]); {
		case content[at] == '(':
			text, at = appendPDFString(text, content, at)
		case pair == "Td" || pair == "TD" || pair == "T*" || pair == "ET":
			space('\n')
		case content[at] == '-' && isWordGap(content[at+1:]):
			space(' ')
		}
	}
	return text
}

// isWordGap reports whether a negative adjustment between two strings is as wide as a space: 100 or more.
func isWordGap(number []byte) bool {
	return len(number) >= 3 && len(bytes.TrimLeft(number[:3], "0123456789")) == 0
}

// appendPDFString adds the string that opens at the offset, and returns where it closes.
func appendPDFString(text, content []byte, at int) ([]byte, int) {
	depth := 1
	for at++; at < len(content); at++ {
		b := content[at]
		switch {
		case b == '\\' && at+1 < len(content):
			at++
			if b = content[at]; b == 'n' || b == 'r' {
				b = '\n'
			} else if b-'0' < 8 && at+2 < len(content) {
				b = (b-'0')<<6 | (content[at+1]-'0')<<3 | (content[at+2] - '0')
				at += 2
			}
		case b == '(':
			depth++
		case b == ')':
			if depth--; depth == 0 {
				return text, at
			}
		}
		if b == '\n' || b >= ' ' && b <= '~' {
			text = append(text, b)
		}
	}
	return text, at
}
