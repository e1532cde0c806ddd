package unwrap

import (
	"bytes"
	"html"
	"strings"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"

	"github.com/org/skillscan-action/internal/system/textfile"
	"github.com/org/skillscan-action/scan/internal/source"
)

// markup makes two documents of a page or an SVG: its scripts, and the rest. Both documents keep the file's lines and columns.
func (u *Unwrapper) markup(at origin, text string) {
	var page, scripts strings.Builder
	done := 0
	for script := nextScript(text, 0); script.End > 0; script = nextScript(text, script.End) {
		page.WriteString(text[done:script.Start])
		blank(&page, script.In(text))
		blank(&scripts, text[done:script.Start])
		scripts.WriteString(script.In(text))
		done = script.End
	}
	if done == 0 {
		u.add(at, source.Markup, text)
		return
	}
	u.add(at, source.Markup, page.String()+text[done:])
	u.add(at, source.JavaScript, scripts.String())
}

// nextScript returns the content of the next script element that holds code.
func nextScript(text string, from int) source.Span {
	for {
		open := indexTag(text, from, "<script")
		tag, _, closed := strings.Cut(text[open:], ">")
		if !closed {
			return source.Span{}
		}
		if from = open + len(tag) + 1; strings.HasSuffix(tag, "/") {
			continue
		}
		script := source.Span{Start: from, End: indexTag(text, from, "</script")}
		if code := strings.TrimSpace(script.In(text)); strings.HasPrefix(code, "<![CDATA[") {
			script.Start += strings.Index(script.In(text), "<![CDATA[") + len("<![CDATA[")
		} else if code == "" {
			continue
		}
		return script
	}
}

// indexTag returns where the tag next stands in any letter case, or the text's length.
func indexTag(text string, from int, tag string) int {
	for {
		n := strings.IndexByte(text[from:], '<')
		if from += n; n < 0 || from+len(tag) > len(text) {
			return len(text)
		}
		if text[from+1]|0x20 == tag[1] && strings.EqualFold(text[from:from+len(tag)], tag) {
			return from
		}
		from++
	}
}

// blank writes white space that ends on the line and column where the text does.
func blank(to *strings.Builder, text string) {
	to.WriteString(strings.Repeat("\n", strings.Count(text, "\n")))
	to.WriteString(strings.Repeat(" ", utf8.RuneCountInString(text[strings.LastIndexByte(text, '\n')+1:])))
}

// officeText returns what one XML part of an office document says: its paragraphs,
// which formatting splits anywhere, then its descriptions and links. It fails on what is not XML.
func officeText(part []byte) (string, bool) {
	var body, aside []byte
	lexer := xml.NewLexer(parse.NewInputString(textfile.Decode(part)))
	for {
		switch token, data := lexer.Next(); token {
		case xml.ErrorToken:
			isXML := bytes.HasPrefix(bytes.TrimLeft(part, "\uFEFF \t\r\n"), []byte("<")) && bytes.IndexByte(part, 0) < 0
			return strings.TrimSpace(textfile.Decode([]byte(html.UnescapeString(string(body) + "\n\n" + string(aside))))), isXML
		case xml.TextToken:
			body = append(body, data...)
		case xml.CDATAToken, xml.CommentToken, xml.DOCTYPEToken:
			aside = append(append(aside, lexer.Text()...), '\n', '\n')
		case xml.AttributeToken:
			if lexer.AttrVal() == nil {
				return "", false
			}
			value := bytes.Trim(lexer.AttrVal(), `"'`)
			isLink := string(lexer.Text()) == "Target" && bytes.Contains(value, []byte("://"))
			if isLink || len(value) >= shortestSentence && bytes.IndexByte(value, ' ') >= 0 {
				aside = append(append(aside, value...), '\n', '\n')
			}
		case xml.EndTagToken, xml.StartTagToken:
			body = append(body, breakAt(lexer.Text(), token == xml.EndTagToken)...)
		default:
		}
	}
}

// breakAt returns the white space that a tag stands for.
func breakAt(tag []byte, closes bool) string {
	switch string(tag[bytes.IndexByte(tag, ':')+1:]) {
	case "p", "si", "row", "h":
		if closes {
			return "\n\n"
		}
	case "br", "cr", "line-break":
		return "\n"
	case "tab", "s", "c", "f", "v", "title", "subject", "description", "keywords", "creator":
		return " "
	}
	return ""
}
