package manifest

import (
	"iter"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/org/skillscan-action/scan/internal/source"
)

// largestYAML is in bytes. The parser needs some hundred times as much memory.
const largestYAML = 256 << 10

// aliasGrowth is how many times its own size a text may grow by its aliases.
const aliasGrowth = 16

const mergeKey = "<<"

// yaml reads a mapping. If it is invalid as a whole, its entries are read one
// by one, as agents do that repair a skill's frontmatter, and the error is returned too.
func (r *reader) yaml(at source.Span) (*node, error) {
	if at.End-at.Start > largestYAML {
		r.unread("its YAML is larger than 256 KiB")
		return nil, nil
	}
	root, err := parseYAML(r.doc.Text, at)
	if err == nil {
		return root, nil
	}
	root = &node{}
	for _, entry := range entries(r.doc.Text, at) {
		root.fields = append(root.fields, repair(r.doc.Text, entry)...)
	}
	return root, err
}

// entries cuts a block at each line that is indented no deeper than the first.
func entries(text string, at source.Span) (all []source.Span) {
	outermost, start := 0, at.Start
	for line := range strings.Lines(at.In(text)) {
		content := strings.TrimLeft(line, " \t")
		indent, isBlank := len(line)-len(content), content == "" || content[0] == '\n' || content[0] == '#'
		switch {
		case !isBlank && len(all) == 0:
			outermost = indent
			fallthrough
		case !isBlank && indent <= outermost && strings.IndexByte("-]}", content[0]) < 0:
			all = append(all, source.Span{Start: start})
		}
		if start += len(line); len(all) > 0 {
			all[len(all)-1].End = start
		}
	}
	return all
}

// repair reads one entry. If it is invalid, its value is plain text, or else each line below it.
func repair(text string, entry source.Span) []field {
	if parsed, err := parseYAML(text, entry); err == nil && len(parsed.all()) > 0 {
		return parsed.fields
	}
	key, rest, _ := strings.Cut(entry.In(text), ":")
	key = strings.Trim(key, " \t-\"'")
	value := &node{Span: source.Span{Start: entry.End - len(strings.TrimLeft(rest, " \t")), End: entry.End}}
	switch {
	case strings.HasPrefix(value.In(text), "{"):
		value = (&parser{text: text[:value.End], at: value.Start}).value(0)
	case strings.HasPrefix(value.In(text), "\n"):
		for inner := range lines(text, value.Span) {
			value.fields = append(value.fields, repair(text, inner)...)
		}
	default:
		value.End = value.Start + len(strings.TrimRight(value.In(text), " \t\n"))
		value.text, value.scalar = unquote(value.In(text)), true
	}
	return []field{{key, value}}
}

// lines yields the span of each line that is not blank, without the blanks around it.
func lines(text string, at source.Span) iter.Seq[source.Span] {
	return func(yield func(source.Span) bool) {
		for line := range strings.Lines(at.In(text)) {
			content := strings.TrimSpace(line)
			if start := at.Start + strings.Index(line, content); content != "" && !yield(source.Span{Start: start, End: start + len(content)}) {
				return
			}
			at.Start += len(line)
		}
	}
}

func unquote(text string) string {
	if n := len(text); n >= 2 && text[0] == text[n-1] && (text[0] == '"' || text[0] == '\'') {
		return text[1 : n-1]
	}
	return text
}

func parseYAML(text string, at source.Span) (*node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(at.In(text)), &document); err != nil || len(document.Content) == 0 {
		return nil, err
	}
	c := converter{text: text[:at.End], at: at.Start, line: 1, column: 1, largest: aliasGrowth * (at.End - at.Start)}
	root := c.convert(document.Content[0])
	c.close(at.End)
	return root, nil
}

// converter turns the parser's nodes into ours. It meets them in the order of the text.
type converter struct {
	text             string
	at, line, column int
	anchored         map[*yaml.Node]anchor
	// size counts the nodes and their bytes with aliases expanded. An alias that would take it past largest is elided.
	size, largest int
	// open is a scalar that is not written as it reads, and so ends where the next node starts.
	open *node
}

type anchor struct {
	*node
	size int
}

func (c *converter) convert(from *yaml.Node) *node {
	c.seek(from.Line, from.Column)
	c.close(c.at)
	n := &node{Span: source.Span{Start: c.at, End: c.at}}
	before := c.size
	c.size += 1 + len(from.Value)
	switch from.Kind {
	case yaml.AliasNode:
		// An anchor is recorded once it is complete, so an alias inside it cannot make a cycle.
		target := c.anchored[from.Alias]
		if n.elided = c.size+target.size > c.largest; target.node != nil && !n.elided {
			c.size += target.size
			return target.node
		}
	case yaml.ScalarNode:
		c.scalar(n, from)
	case yaml.MappingNode:
		for i := 0; i+1 < len(from.Content); i += 2 {
			key := c.convert(from.Content[i]).text
			if value := c.convert(from.Content[i+1]); key == mergeKey {
				n.fields = appendMerged(n.fields, value)
			} else {
				n.fields = append(n.fields, field{key, value})
			}
		}
	default:
		for _, item := range from.Content {
			n.fields = append(n.fields, field{node: c.convert(item)})
		}
	}
	if from.Anchor != "" {
		if c.anchored == nil {
			c.anchored = map[*yaml.Node]anchor{}
		}
		c.anchored[from] = anchor{n, c.size - before}
	}
	return n
}

// appendMerged adds the entries of a mapping, or of a list of them, as YAML's merge key does.
func appendMerged(fields []field, from *node) []field {
	if from.elided {
		return append(fields, field{mergeKey, from})
	}
	for _, f := range from.fields {
		if f.key == "" {
			fields = appendMerged(fields, f.node)
		} else {
			fields = append(fields, f)
		}
	}
	return fields
}

// whole returns a value that declarations are read from, and notes if a part of it was elided.
func (r *reader) whole(n *node) *node {
	for f := range n.walk() {
		if f.elided {
			r.unread("its YAML aliases expand to many times its size")
			break
		}
	}
	return n
}

func (c *converter) scalar(n *node, from *yaml.Node) {
	n.text, n.scalar = from.Value, true
	start := c.at
	if from.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		start = min(start+1, len(c.text))
	}
	if strings.HasPrefix(c.text[start:], n.text) {
		n.Span = source.Span{Start: start, End: start + len(n.text)}
	} else {
		c.open = n
	}
}

func (c *converter) close(next int) {
	if n := c.open; n != nil {
		n.End = n.Start + len(strings.TrimRight(c.text[n.Start:next], " \t\n-,"))
	}
	c.open = nil
}

func (c *converter) seek(line, column int) {
	for c.at < len(c.text) && (c.line < line || c.line == line && c.column < column) {
		r, size := utf8.DecodeRuneInString(c.text[c.at:])
		c.at, c.column = c.at+size, c.column+1
		if r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029' {
			c.line, c.column = c.line+1, 1
		}
	}
}
