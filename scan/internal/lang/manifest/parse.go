package manifest

import (
	"errors"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tailscale/hujson"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Limits on one manifest, far above real use. No declaration lies deeper than deepest.
const (
	deepest   = 32
	mostNodes = 200_000
)

var errTooLarge = errors.New("it holds more than " + strconv.Itoa(mostNodes) + " values")

// isTooLarge counts values without parsing, because the parsers have no limit on memory or depth.
func isTooLarge(text, separators string) bool {
	count := 0
	for i := 0; i < len(separators) && len(text) > mostNodes; i++ {
		count += strings.Count(text, separators[i:i+1])
	}
	return count > mostNodes
}

func (r *reader) json() *node { return r.parsed(parseJSON(r.doc.Text)) }

func (r *reader) toml() *node { return r.parsed(parseTOML(r.doc.Text)) }

// parsed makes the unit incomplete if a manifest is too large, or if an agent loads it and it is not valid.
func (r *reader) parsed(root *node, err error) *node {
	if errors.Is(err, errTooLarge) || err != nil && r.doc.File.Role != 0 && strings.TrimSpace(r.doc.Text) != "" {
		r.unread(err.Error())
	}
	return root
}

// parseJSON reads JSON, with or without comments. With an error it returns what the lenient parser makes of the text.
func parseJSON(text string) (*node, error) {
	err := errTooLarge
	if !isTooLarge(text, ",[{") {
		var value hujson.Value
		if value, err = hujson.Parse([]byte(text + "\n")); err == nil {
			return fromJSON(value, 0), nil
		}
		line, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ",")
		err = errors.New("it is not valid JSON at " + line)
	}
	return (&parser{text: text}).value(0), err
}

func fromJSON(value hujson.Value, depth int) *node {
	n := &node{Span: source.Span{Start: value.StartOffset, End: value.StartOffset + 1}}
	if depth > deepest {
		return n
	}
	switch v := value.Value.(type) {
	case hujson.Literal:
		n.End, n.text, n.scalar = value.EndOffset, string(v), true
		if v.Kind() == '"' {
			n.Start, n.End, n.text = n.Start+1, n.End-1, v.String()
		}
	case *hujson.Array:
		for _, element := range v.Elements {
			n.fields = append(n.fields, field{node: fromJSON(element, depth+1)})
		}
	case *hujson.Object:
		for _, member := range v.Members {
			n.fields = append(n.fields, field{fromJSON(member.Name, 0).text, fromJSON(member.Value, depth+1)})
		}
	}
	return n
}

// parseTOML returns the tables of a document. With an error it returns those before the error.
func parseTOML(text string) (*node, error) {
	t := tomlReader{text: text, tables: map[field]*node{}}
	root := &node{}
	if isTooLarge(text, "=,.[{") {
		return root, errTooLarge
	}
	var p unstable.Parser
	p.Reset([]byte(text))
	for table := root; p.NextExpression(); {
		if e := p.Expression(); e.Kind == unstable.KeyValue {
			t.assign(table, e, 0)
		} else {
			table = t.descend(root, keysOf(e))
		}
	}
	if p.Error() != nil {
		return root, errors.New("it is not valid TOML")
	}
	return root, nil
}

type tomlReader struct {
	text string
	// tables finds a table by its key and its parent.
	tables map[field]*node
}

func keysOf(e *unstable.Node) (keys []string) {
	for key := e.Key(); key.Next() && len(keys) < deepest; {
		keys = append(keys, string(key.Node().Data))
	}
	return keys
}

func (t tomlReader) descend(table *node, keys []string) *node {
	for _, key := range keys {
		at := field{key, table}
		if t.tables[at] == nil {
			t.tables[at] = &node{}
			table.fields = append(table.fields, field{key, t.tables[at]})
		}
		table = t.tables[at]
	}
	return table
}

func (t tomlReader) assign(table *node, pair *unstable.Node, depth int) {
	keys := keysOf(pair)
	last := len(keys) - 1
	table = t.descend(table, keys[:last])
	key := pair.Key()
	key.Next()
	table.fields = append(table.fields, field{keys[last], t.value(pair.Value(), key.Node().Raw, depth+1)})
}

// value converts a value. One that the parser gives no position, such as a list, stands at its key.
func (t tomlReader) value(v *unstable.Node, at unstable.Range, depth int) *node {
	if v.Raw.Length > 0 {
		at = v.Raw
	}
	n := &node{Span: source.Span{Start: int(at.Offset), End: int(at.Offset + at.Length)}}
	if v.Kind != unstable.Array && v.Kind != unstable.InlineTable {
		n.text, n.scalar = string(v.Data), true
		if raw := n.In(t.text); v.Kind == unstable.String {
			quotes := 1
			if len(raw) >= 6 && raw[1] == raw[0] {
				quotes = 3
			}
			n.Start, n.End = n.Start+quotes, n.End-quotes
		}
		return n
	}
	for child := v.Children(); child.Next() && depth < deepest; {
		if v.Kind == unstable.Array {
			n.fields = append(n.fields, field{node: t.value(child.Node(), at, depth+1)})
		} else {
			t.assign(n, child.Node(), depth)
		}
	}
	return n
}
