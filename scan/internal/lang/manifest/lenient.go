package manifest

import (
	"encoding/json"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// parser reads what a strict parser refuses: JSON5, a fragment in a code block, or a damaged file.
// It never fails: it steps over what it cannot make sense of.
type parser struct {
	text  string
	at    int
	nodes int
}

// more skips blanks, commas and comments, and reports whether there is something to read.
func (p *parser) more() bool {
	for p.at < len(p.text) && p.nodes <= mostNodes {
		switch rest := p.text[p.at:]; {
		case rest[0] <= ' ' || rest[0] == ',':
			p.at++
		case rest[0] == '#' || strings.HasPrefix(rest, "//"):
			p.skipPast("\n")
		case strings.HasPrefix(rest, "/*"):
			p.skipPast("*/")
		default:
			return true
		}
	}
	return false
}

func (p *parser) skipPast(end string) {
	_, after, _ := strings.Cut(p.text[p.at:], end)
	p.at = len(p.text) - len(after)
}

func (p *parser) take(anyOf string) bool {
	found := p.more() && strings.IndexByte(anyOf, p.text[p.at]) >= 0
	if found {
		p.at++
	}
	return found
}

func (p *parser) value(depth int) *node {
	p.more()
	p.nodes++
	n := &node{Span: source.Span{Start: p.at, End: p.at}}
	if !p.take("[{") {
		if p.more() && p.text[p.at] != ']' && p.text[p.at] != '}' {
			*n = p.scalar()
		}
		return n
	}
	if n.End = p.at; depth == deepest {
		p.skipCollection()
		return n
	}
	for p.more() && !p.take("]}") {
		f := field{node: p.value(depth + 1)}
		if f.scalar && p.take(":=") {
			f = field{f.text, p.value(depth + 1)}
		}
		n.fields = append(n.fields, f)
	}
	return n
}

func (p *parser) skipCollection() {
	for open := 1; open > 0 && p.more(); {
		switch {
		case p.take("[{"):
			open++
		case p.take("]}"):
			open--
		default:
			p.scalar()
		}
	}
}

// scalar always moves on.
func (p *parser) scalar() node {
	rest := p.text[p.at:]
	if rest[0] != '"' && rest[0] != '\'' {
		length := strings.IndexAny(rest[1:], " \t\n,:=[]{}\"'") + 1
		if length == 0 {
			length = len(rest)
		}
		p.at += length
		return node{Span: source.Span{Start: p.at - length, End: p.at}, text: rest[:length], scalar: true}
	}
	quote := rest[:1]
	if len(rest) >= 3 && rest[1] == rest[0] && rest[2] == rest[0] {
		quote = rest[:3]
	}
	at := source.Span{Start: p.at + len(quote), End: p.at + len(quote)}
	for at.End < len(p.text) && !strings.HasPrefix(p.text[at.End:], quote) {
		if p.text[at.End] == '\\' && quote[0] == '"' {
			at.End++
		}
		at.End = min(at.End+1, len(p.text))
	}
	p.at = min(at.End+len(quote), len(p.text))
	n := node{Span: at, text: at.In(p.text), scalar: true}
	if quote[0] == '"' && strings.Contains(n.text, `\`) {
		n.text = unescape(n.text)
	}
	return n
}

func unescape(text string) string {
	var plain string
	if json.Unmarshal([]byte(`"`+strings.ReplaceAll(text, "\n", `\n`)+`"`), &plain) != nil {
		return text
	}
	return plain
}
