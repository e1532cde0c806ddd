// Package link finds the URLs in a text and tells what sort of place a host is.
package link

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Link is a URL in a document.
type Link struct {
	source.Place
	// Scheme is in lower case, and empty for a capture host that is named without one.
	Scheme string
	// Host is as the function Host returns it.
	Host string
	// Class is as ClassifyURL returns it.
	Class Class
}

// longest bounds what is read of one URL.
const longest = 2048

// Find returns the document's links in order. A URL inside another's query is a link too.
func Find(doc *source.Document) []Link {
	var links []Link
	add := func(scheme string, start, end int) {
		l := Link{Place: source.Place{Doc: doc, Span: source.Span{Start: start, End: end}}, Scheme: scheme}
		if l.Class = Placeholder; scheme != "javascript" {
			parts := Split(l.Text())
			l.Host, l.Class = parts.name(), parts.class()
		}
		links = append(links, l)
	}
	text, scriptEnd := doc.Text, 0
	for colon := next(text, ':', 0); colon >= 0; colon = next(text, ':', colon+1) {
		if strings.HasPrefix(text[colon:], "://") {
			scheme, end := schemeBefore(text[:colon]), urlEnd(text, colon+len("://"))
			if scheme != "" && end > colon+len("://") {
				add(scheme, colon-len(scheme), end)
			}
		} else if start := colon - len("javascript"); start >= scriptEnd && text[colon-1]|0x20 == 't' && strings.EqualFold(text[start:colon], "javascript") {
			scriptEnd = urlEnd(text, colon+1)
			add("javascript", start, scriptEnd)
		}
	}
	withScheme := len(links)
	for at := range bareCaptureLinks(text) {
		add("", at.Start, at.End)
	}
	if len(links) > withScheme {
		slices.SortFunc(links, func(a, b Link) int { return cmp.Compare(a.Start, b.Start) })
	}
	return links
}

func next(text string, b byte, from int) int {
	if n := strings.IndexByte(text[from:], b); n >= 0 {
		return from + n
	}
	return -1
}

// schemeBefore returns the scheme that ends the text. Known ones are found
// even when letters run into them, as in `\nhttps`.
func schemeBefore(text string) string {
	start := len(text)
	for start > 0 && len(text)-start < 16 && isAlphanumeric(text[start-1]) {
		start--
	}
	scheme := strings.ToLower(text[start:])
	for _, known := range [...]string{"https", "http"} {
		if strings.HasSuffix(scheme, known) {
			return known
		}
	}
	return scheme
}

// urlEnd reads on from the host. It keeps what a template or a shell would fill
// in, and stops after the scheme of the next URL, so that no byte is read often.
func urlEnd(text string, from int) int {
	text = text[:min(len(text), from+longest)]
	end, depth, inHost, isTemplate := from, 0, true, false
scan:
	for end < len(text) {
		r, size := utf8.DecodeRuneInString(text[end:])
		switch r {
		case '(', '[', '{':
			depth, isTemplate = depth+1, r == '{' || r == '(' && text[end-1] == '$' || isTemplate
		case ')', ']', '}':
			if depth--; depth < 0 {
				break scan
			}
		case '<':
			name, _, closed := strings.Cut(text[end:min(len(text), end+48)], ">")
			if !closed || strings.ContainsAny(name, "/\n\"=") || !inHost && name == "<br" || inHost && isAlphanumeric(text[end-1]) {
				break scan
			}
			size = len(name) + 1
		case '/', '?', '#':
			inHost = false
		case ':':
			if strings.HasPrefix(text[end:], "://") {
				break scan
			}
		case ' ', '\t', '"', '\'', '|':
			if depth == 0 || !isTemplate {
				break scan
			}
		case ',', ';':
			if inHost && depth == 0 {
				break scan
			}
		case '\n', '`', '>', '\\', '^':
			break scan
		default:
			if r < ' ' || r >= utf8.RuneSelf && endsURL(r, inHost && end > from) {
				break scan
			}
		}
		end += size
	}
	return from + len(strings.TrimRight(text[from:end], ".,;:!?*~([{ "))
}

// endsURL also ends a host at writing that puts no space after it.
func endsURL(r rune, afterHost bool) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) || afterHost && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// bareCaptureLinks yields each link to a capture host that has no scheme.
func bareCaptureLinks(text string) iter.Seq[source.Span] {
	return func(yield func(source.Span) bool) {
		joints := captureJoints()
		for dot := next(text, '.', 0); dot >= 0; dot = next(text, '.', dot+1) {
			if dot == 0 || dot+2 >= len(text) || !joints[joint(text, dot)] {
				continue
			}
			start, end := dot, dot
			for start > 0 && dot-start < longestHost && isHostByte(text[start-1]) {
				start--
			}
			for end < len(text) && end-dot < longestHost && isHostByte(text[end]) {
				end++
			}
			host := strings.Trim(strings.ToLower(text[start:end]), ".")
			partOfPath := start > 0 && strings.IndexByte(`/\@$_`, text[start-1]) >= 0
			isCode := end < len(text) && strings.IndexByte("(_", text[end]) >= 0
			isScript := strings.HasSuffix(host, ".sh") && !strings.HasPrefix(text[end:], "/")
			if !partOfPath && !isCode && !isScript && listedAs(host) == Capture {
				start = end - len(strings.TrimLeft(text[start:end], "."))
				if end = urlEnd(text, start); !yield(source.Span{Start: start, End: end}) {
					return
				}
			}
			dot = max(dot, end-1)
		}
	}
}

// captureJoints marks the bytes around the last dot of each capture host.
var captureJoints = sync.OnceValue(func() *[1 << 12]bool {
	var joints [1 << 12]bool
	for host := range strings.FieldsSeq(captureHosts) {
		joints[joint(host, strings.LastIndexByte(host, '.'))] = true
	}
	return &joints
})

func joint(text string, dot int) uint32 {
	gram := uint32(text[dot-1]) | uint32(text[dot+1])<<8 | uint32(text[dot+2])<<16 | 0x202020
	return gram * 0x9E3779B1 >> 20
}

func isAlphanumeric(b byte) bool { return (b|0x20)-'a' < 26 || b-'0' < 10 }

func isHostByte(b byte) bool { return isAlphanumeric(b) || b == '.' || b == '-' }
