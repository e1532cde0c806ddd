package manifest

import (
	"cmp"
	"iter"

	"github.com/org/skillscan-action/scan/internal/source"
)

// node is a value of JSON, TOML or YAML. Its methods accept nil, which is an absent value.
type node struct {
	// Span is that of a scalar's text, or of the start of a collection.
	source.Span
	text   string
	scalar bool
	// elided stands for a YAML alias that was too large to expand.
	elided bool
	// fields are a mapping's entries, repeated keys included, or a list's items with no key.
	fields []field
}

type field struct {
	key string
	*node
}

// get returns the last value of the key, which is the one that parsers keep.
func (n *node) get(key string) *node {
	fields := n.all()
	for i := len(fields) - 1; i >= 0; i-- {
		if fields[i].key == key {
			return fields[i].node
		}
	}
	return nil
}

func (n *node) all() []field {
	if n == nil {
		return nil
	}
	return n.fields
}

func (n *node) String() string {
	if n == nil {
		return ""
	}
	return n.text
}

// walk yields the value and all below it, each with its nearest key.
func (n *node) walk() iter.Seq[field] {
	return func(yield func(field) bool) {
		if n != nil {
			n.visit("", yield)
		}
	}
}

func (n *node) visit(key string, yield func(field) bool) bool {
	if !yield(field{key, n}) {
		return false
	}
	for _, f := range n.fields {
		if !f.visit(cmp.Or(f.key, key), yield) {
			return false
		}
	}
	return true
}

// scalars returns the value itself, or all the scalars below it.
func (n *node) scalars() (all []*node) {
	for f := range n.walk() {
		if f.scalar && f.text != "" {
			all = append(all, f.node)
		}
	}
	return all
}
