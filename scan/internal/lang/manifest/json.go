package manifest

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Limits on one manifest, far above real use. No declaration lies deeper than deepest.
const (
	deepest   = 32
	mostNodes = 200_000
)

// parser reads JSON with comments, JSON5 and TOML, and gives each value its
// position. It never fails: what it cannot make sense of, it steps over.
type parser struct {
	text  string
	at    int
	nodes int
}

func (r *reader) json() *node { return r.parse(func(p *parser) *node { return p.value(0) }) }

func (r *reader) toml() *node { return r.parse((*parser).tables) }

func (r *reader) parse(read func(*parser) *node) *node {
	p := parser{text: r.doc.Text}
	root := read(&p)
	if p.nodes > mostNodes {
		r.unread("it holds more than " + strconv.Itoa(mostNodes) + " values")
	}
	return root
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

// tables reads a TOML document.
func (p *parser) tables() *node {
	root, made := &node{}, map[field]*node{}
	descend := func(table *node, keys []string) *node {
		for _, key := range keys {
			child := made[field{key, table}]
			if child == nil {
				child = &node{Span: source.Span{Start: p.at, End: p.at}}
				made[field{key, table}], table.fields = child, append(table.fields, field{key, child})
				p.nodes++
			}
			table = child
		}
		return table
	}
	for table := root; p.more(); {
		if p.take("[") {
			p.take("[")
			table = descend(root, p.dottedKey())
		} else if keys := p.dottedKey(); len(keys) > 0 && p.take("=") {
			parent := descend(table, keys[:len(keys)-1])
			parent.fields = append(parent.fields, field{keys[len(keys)-1], p.value(0)})
			continue
		}
		p.skipPast("\n")
	}
	return root
}

func (p *parser) dottedKey() (keys []string) {
	for len(keys) < deepest && p.more() {
		isQuoted := p.text[p.at] == '"' || p.text[p.at] == '\''
		key := p.scalar().text
		if isQuoted {
			keys = append(keys, key)
		} else {
			keys = append(keys, strings.SplitN(strings.Trim(key, "."), ".", deepest)...)
		}
		if !strings.HasSuffix(key, ".") && !strings.HasPrefix(p.text[p.at:], ".") {
			break
		}
	}
	return keys
}
