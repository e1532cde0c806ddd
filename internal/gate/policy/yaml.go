package policy

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"
)

// fault is an error on a line of the policy.
type fault struct {
	line  int
	cause string
}

// load parses the one document of a YAML file. It is nil if the file holds only comments.
func load(text string) (*yaml.Node, *fault) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			if quoted := quoteColons(text); quoted != text {
				return load(quoted)
			}
			return nil, syntaxFault(text, err)
		case isNull(document.Content[0]):
		case root != nil:
			return nil, &fault{document.Line, "a second YAML document starts here, but a policy is one"}
		default:
			root = document.Content[0]
		}
	}
}

// quoteColons repairs the most common mistake in YAML: a colon in a sentence that has no quotes.
func quoteColons(text string) string {
	unquoted := regexp.MustCompile(`(?m)^( *(?:- +)?(?:summary|explanation|remediation|pattern): +)([^\s"'|>\[{&*].*:(?: .*)?)$`)
	return unquoted.ReplaceAllStringFunc(text, func(line string) string {
		parts := unquoted.FindStringSubmatch(line)
		value, _, _ := strings.Cut(parts[2], " #")
		return parts[1] + strconv.Quote(strings.TrimSpace(value))
	})
}

// syntaxFault places an error of the YAML library, which leaves the line out of some.
func syntaxFault(text string, err error) *fault {
	f := &fault{line: 1, cause: strings.TrimPrefix(err.Error(), "yaml: ")}
	lineOf := func(offset int) int { return 1 + strings.Count(text[:max(offset, 0)], "\n") }
	if _, err := fmt.Sscanf(f.cause, "line %d:", &f.line); err == nil {
		_, f.cause, _ = strings.Cut(f.cause, ": ")
	} else if anchor, ok := strings.CutPrefix(f.cause, "unknown anchor '"); ok {
		f.line = lineOf(strings.Index(text, "*"+strings.TrimSuffix(anchor, "' referenced")))
	} else if strings.HasPrefix(f.cause, "control characters") {
		f.line = lineOf(strings.IndexFunc(text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }))
	}
	lines := strings.Split(text, "\n")
	switch line := lines[min(f.line, len(lines))-1]; {
	case strings.Contains(f.cause, "alphabetic or numeric"), strings.HasPrefix(f.cause, "unknown anchor"):
		f.cause = "a value that starts with * needs quotes around it"
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		f.cause = "YAML is indented with spaces, not tabs"
	case strings.ContainsRune(line, '\u00a0'):
		f.cause += " (the line has a no-break space, which YAML does not take for a space)"
	case strings.Contains(f.cause, "unknown escape"):
		f.cause = "a backslash needs single quotes around it, not double ones"
	}
	f.cause = "not valid YAML: " + f.cause
	return f
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// reader takes values from YAML nodes. It keeps the first fault and reads nothing after it.
type reader struct {
	fault *fault
	// budget is how many more nodes may be read: aliases can make a small file huge.
	budget int
}

func (r *reader) failf(at *yaml.Node, format string, values ...any) {
	if r.fault == nil {
		r.fault = &fault{at.Line, fmt.Sprintf(format, values...)}
	}
}

// resolve follows an alias. After a fault, every node reads as null.
func (r *reader) resolve(n *yaml.Node) *yaml.Node {
	if r.budget--; r.budget < 0 {
		r.failf(n, "aliases repeat too much of the file")
	}
	switch {
	case r.fault != nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	case n.Kind == yaml.AliasNode:
		return n.Alias
	}
	return n
}

// pairs visits each key of a mapping, which may be left empty.
func (r *reader) pairs(n *yaml.Node, what string, visit func(key, value *yaml.Node)) {
	if n = r.resolve(n); n.Kind != yaml.MappingNode {
		if !isNull(n) {
			r.failf(n, "%s must be written as key: value", what)
		}
		return
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0]
		if first, repeated := lines[key.Value]; repeated {
			r.failf(key, "%q is already set on line %d", key.Value, first)
		}
		lines[key.Value] = key.Line
		visit(key, pair[1])
	}
}

// field is a key that a mapping may have, and how to read its value.
type field struct {
	key  string
	read func(value *yaml.Node)
}

func (r *reader) fields(n *yaml.Node, what string, fields []field) {
	r.pairs(n, what, func(key, value *yaml.Node) {
		if at := slices.IndexFunc(fields, func(f field) bool { return f.key == key.Value }); at >= 0 {
			fields[at].read(value)
			return
		}
		keys := make([]string, len(fields))
		for i, f := range fields {
			keys[i] = f.key
		}
		r.failf(key, "unknown key %q in %s: the keys are %s", key.Value, what, strings.Join(keys, ", "))
	})
}

// items returns the entries of a list. A lone value is a list of one.
func (r *reader) items(n *yaml.Node) []*yaml.Node {
	switch n = r.resolve(n); {
	case n.Kind == yaml.SequenceNode:
		return n.Content
	case isNull(n):
		return nil
	}
	return []*yaml.Node{n}
}

// text returns a value that must be a string with something in it.
func (r *reader) text(n *yaml.Node, what string) string {
	switch n = r.resolve(n); {
	case n.Kind != yaml.ScalarNode:
		r.failf(n, "%s must be one value; put quotes around one that holds a colon or brackets", what)
	case strings.HasPrefix(n.Tag, "!") && !strings.HasPrefix(n.Tag, "!!"):
		r.failf(n, "%s starts with !, which YAML takes for a tag", what)
	case isNull(n) || strings.TrimSpace(n.Value) == "":
		r.failf(n, "%s is empty", what)
	}
	return n.Value
}

// texts visits each string of a list, and places the error that visit returns.
func (r *reader) texts(n *yaml.Node, what string, visit func(string) error) {
	for _, item := range r.items(n) {
		if text := r.text(item, "an entry of "+what); r.fault == nil {
			if err := visit(text); err != nil {
				r.failf(item, "%s: %v", what, err)
			}
		}
	}
}

// choice returns one of the choices, in whatever letter case it was written.
func (r *reader) choice(n *yaml.Node, what string, choices ...string) string {
	text := r.text(n, what)
	if !slices.Contains(choices, strings.ToLower(text)) {
		r.failf(n, "%s is %q, but must be one of %s", what, text, strings.Join(choices, ", "))
	}
	return strings.ToLower(text)
}

func (r *reader) boolean(n *yaml.Node, what string) (value bool) {
	if n = r.resolve(n); isNull(n) || n.Kind != yaml.ScalarNode || n.Decode(&value) != nil {
		r.failf(n, "%s must be true or false", what)
	}
	return value
}
