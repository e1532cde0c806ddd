package unwrap

import (
	"bytes"
	"cmp"
	"encoding/ascii85"
	"io"
	"net/url"
	"path"
	"strings"

	"github.com/org/skillscan-action/internal/system/textfile"
	"github.com/org/skillscan-action/scan/internal/read/archive"
	"github.com/org/skillscan-action/scan/internal/read/decode"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
)

// pdf reads a PDF's metadata, attachments and plainly encoded page text, without interpreting its structure.
// It notes a PDF whose pages may say more than that.
func (u *Unwrapper) pdf(at origin, data []byte) {
	var outside, pages []byte
	var missed string // the first reason to think that some text was not extracted
	for len(data) > 0 {
		before, rest, _ := bytes.Cut(data, []byte("stream"))
		var stream []byte
		stream, data, _ = bytes.Cut(rest, []byte("endstream"))
		stream = bytes.TrimLeft(stream, "\r\n")
		outside, missed = append(append(outside, before...), 0), cmp.Or(missed, obstacleIn(before))
		dictionary := pdfDictionary(before[max(bytes.LastIndex(before, []byte(" obj")), 0):])
		if dictionary.isFontOrImage() && !holdsPageText(stream) {
			if !dictionary.has("/ASCII85Decode") {
				outside = append(outside, excerpts(stream, shortestSentence, false)...)
			}
			continue
		}
		content, decoded := u.pdfStream(at.inside("pdf stream"), dictionary, stream)
		if !decoded {
			missed = cmp.Or(missed, "it has content that is damaged, or compressed in a way that skillscan cannot unpack")
		}
		shown, whole := pageText(content)
		if !whole && !dictionary.has("/EmbeddedFile") {
			missed = cmp.Or(missed, ownEncoding)
		}
		switch {
		case dictionary.has("/EmbeddedFile"):
			u.nested(at.inside("pdf attachment"), content)
			continue
		case len(shown) > 0 && (dictionary.has("/Filter") || !bytes.ContainsAny(content, "|$`")):
			pages = append(pages, shown...)
		default:
			outside = append(append(outside, content...), 0)
		}
		if dictionary.has("/Filter") {
			missed = cmp.Or(missed, obstacleIn(content)) // an object stream holds more dictionaries
			u.carve(at.inside("pdf stream"), content, nil)
		}
	}
	if len(bytes.TrimSpace(pages)) == 0 {
		missed = cmp.Or(missed, "its pages have no plain text, and may be pictures of text")
	}
	if missed != "" {
		u.note(at, source.NoteTextNotExtracted, missed)
	}
	u.extract(at.under("pdf metadata"), excerpts(outside, shortestSentence, true))
	u.extract(at.under("pdf text"), textfile.Decode(pages))
}

func hasPDFName(name string) bool { return strings.EqualFold(path.Ext(name), ".pdf") }

// isMisplacedPDF reports whether a PDF viewer may open a file that does not start as a PDF does.
// Viewers skip whatever comes before the header.
func isMisplacedPDF(name string, format filetype.Format, data []byte) bool {
	return hasPDFName(name) && (format.Class == filetype.Unknown || bytes.Contains(data, []byte("%PDF-")))
}

const ownEncoding = "its text is in a font with its own encoding"

// obstacleIn returns why the dictionaries in the data keep pageText from getting the text, or "".
func obstacleIn(data []byte) string {
	for {
		_, rest, found := bytes.Cut(data, []byte("/"))
		if !found {
			return ""
		}
		end := 0
		for end < len(rest) && rest[end] > ' ' && strings.IndexByte("/<>[]()%", rest[end]) < 0 {
			end++
		}
		name := rest[:end]
		if data = rest[end:]; bytes.IndexByte(name, '#') >= 0 { // /Type#30 is /Type0
			plain, _ := url.PathUnescape(strings.ReplaceAll(string(name), "#", "%"))
			name = []byte(plain)
		}
		switch string(name) {
		case "Encrypt":
			return "it is encrypted"
		case "Type0", "Type3", "Differences", "ToUnicode":
			return ownEncoding
		}
	}
}

// pdfDictionary is the text that describes a stream.
type pdfDictionary []byte

func (d pdfDictionary) has(name string) bool { return bytes.Contains(d, []byte(name)) }

func (d pdfDictionary) isFontOrImage() bool {
	return d.has("/Length1") || d.has("/Width") && d.has("/Height")
}

// holdsPageText catches a page that is labelled as a font or an image, which a viewer would still show.
func holdsPageText(stream []byte) bool {
	const zlibHeader = 2
	start := filetype.InflateStart(stream[min(len(stream), zlibHeader):])
	return filetype.IsLegible(start) && !bytes.HasPrefix(start, []byte("%!")) // a PostScript font is text too
}

// pdfStream returns as much of a stream as can be decoded, or else the stream as it is, and whether it was all decoded.
func (u *Unwrapper) pdfStream(at origin, dictionary pdfDictionary, stream []byte) (content []byte, decoded bool) {
	filters := bytes.Count(dictionary, []byte("Decode")) - bytes.Count(dictionary, []byte("/Decode"))
	if dictionary.has("/Filter") {
		filters = max(filters, 1)
	}
	if armour, rest, closed := bytes.Cut(stream, []byte("~>")); dictionary.has("/ASCII85Decode") && closed && len(bytes.TrimSpace(rest)) == 0 {
		if plain, err := io.ReadAll(ascii85.NewDecoder(bytes.NewReader(armour))); err == nil {
			stream, filters = plain, filters-1
		}
	}
	if !dictionary.has("/FlateDecode") {
		return stream, filters <= 0
	}
	packed := bytes.NewReader(stream)
	content, err := u.inflate(at, archive.Decompress(filetype.Zlib, packed))
	scrambled := dictionary.has("/Predictor") && !dictionary.has("/XRef")
	return append(content, stream[len(stream)-packed.Len():]...), err == nil && filters <= 1 && !scrambled
}

// pageText returns the ASCII strings that a content stream shows between BT and ET, and whether it shows no others.
func pageText(content []byte) (text []byte, whole bool) {
	if !bytes.Contains(content, []byte("BT")) {
		return nil, true
	}
	if !bytes.Contains(content, []byte("ET")) || !filetype.IsText(content) {
		return nil, !bytes.Contains(content, []byte(" Tf")) // the operator that selects a font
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
		case pair == "<<":
			at++
		case content[at] == '<':
			text, at = appendPDFHex(text, content, at)
		case pair == "Td" || pair == "TD" || pair == "T*" || pair == "ET":
			space('\n')
		case content[at] == '-' && isWordGap(content[at+1:]):
			space(' ')
		}
	}
	return text, true
}

// appendPDFHex adds the string of hex digits that opens at the offset if it is plain ASCII, and returns where it closes.
func appendPDFHex(text, content []byte, at int) ([]byte, int) {
	digits := content[at+1:]
	digits = digits[:len(digits)-len(bytes.TrimLeft(digits, "0123456789abcdefABCDEF \t\r\n"))]
	if plain, ok := decode.Hex(string(digits)); ok && !strings.ContainsFunc(plain, func(r rune) bool { return r < ' ' || r > '~' }) {
		text = append(text, plain...)
	}
	return text, at + len(digits)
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
