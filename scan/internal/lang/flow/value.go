package flow

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
)

// Unknown stands in a value's text for a part that cannot be known without running the skill.
const Unknown = "\x00"

// longestText bounds folding, since a few lines can double a string many times.
const longestText = 8 << 10

// Value is what is known about some data. Its zero value is unknown and comes from nowhere of interest.
//
// It is only two pointers, because the evaluators spend much of their time copying values.
type Value struct {
	// text is nil if nothing is known of it.
	text  *text
	Taint Taint
}

// text is what a value says. Its copies share it.
type text struct {
	content string
	// cleanStart says that the text was joined from parts, and that the first of them has no origin but Input.
	cleanStart bool
	// ranked says that rank holds the text's interest.
	ranked bool
	rank   int8
}

// Text is a value that is known exactly.
func Text(content string) Value { return Value{text: &text{content: content}} }

// Tainted is a value of which only the origin is known.
func Tainted(taint Taint) Value { return Value{Taint: taint} }

// String returns the text, with Unknown for the parts that are.
func (v Value) String() string {
	if v.text == nil {
		return Unknown
	}
	return v.text.content
}

// size is the length of the known text.
func (v Value) size() int {
	if v.text == nil {
		return 0
	}
	return len(v.text.content)
}

// Exact returns the text if all of it is known.
func (v Value) Exact() (string, bool) {
	if v.text == nil {
		return "", false
	}
	return v.text.content, !strings.Contains(v.text.content, Unknown)
}

// Known reports whether any of the text is known.
func (v Value) Known() bool { return v.text != nil && v.text.content != Unknown }

// WithText keeps the origin and replaces the text.
func (v Value) WithText(content string) Value { return Value{&text{content: content}, v.Taint} }

// CleanStart reports whether none of the value's origins belongs to its first
// part. In the command tool + " " + reply, the reply is only an argument.
func (v Value) CleanStart() bool { return v.text != nil && v.text.cleanStart || !v.Taint.Has(^Input) }

// withTaint replaces the origins. The new ones may belong to any part of the text, so its start is no longer clean.
func (v Value) withTaint(taint Taint) Value {
	if v.text != nil && v.text.cleanStart {
		v.text = &text{content: v.text.content, ranked: v.text.ranked, rank: v.text.rank}
	}
	return Value{v.text, taint}
}

// With adds origins.
func (v Value) With(taint Taint) Value {
	if taint == nil {
		return v
	}
	return v.withTaint(v.Taint.With(taint))
}

// Plus joins two values end to end.
func (v Value) Plus(next Value) Value {
	taint := v.Taint.With(next.Taint)
	head, tail := v.String(), next.String()
	switch {
	case head == "":
		return Value{next.text, taint}
	case next.text == nil && head == Unknown:
		return v.withTaint(taint)
	case next.text == nil && strings.HasSuffix(head, Unknown):
		return Value{v.text, taint}
	case len(head)+len(tail) <= longestText:
		return Value{&text{content: head + tail, cleanStart: v.CleanStart()}, taint}
	}
	return Value{&text{content: Clip(head) + Clip(tail)}, taint}
}

// Clip keeps the ends of a long text.
func Clip(text string) string {
	const end = longestText / 8
	if len(text) <= 2*end {
		return text
	}
	return text[:end] + Unknown + text[len(text)-end:]
}

// Or is a value that may be either. It keeps the text of more interest, such as a sensitive path over a plain one.
func (v Value) Or(other Value) Value {
	taint := v.Taint.With(other.Taint)
	if other.Known() && (!v.Known() || v.size() == 0 || other.interest() > v.interest()) {
		v = other
	}
	return v.withTaint(taint)
}

// Either is the value of a variable that one branch sets to v and another to other. If both are addresses, a request goes to both.
func (v Value) Either(other Value) Value {
	chosen := v.Or(other)
	if !IsURL(v.String()) || !IsURL(other.String()) || v.String() == other.String() {
		return chosen
	}
	if chosen.String() == other.String() {
		other = v
	}
	return chosen.With(NewTaint(Trace{Origin: OtherAddress, Detail: chosen.String() + "\n" + other.String()}))
}

// Blurred is what is left of a value after an unknown change: its origin, and
// its text only if that names a place worth following.
func (v Value) Blurred() Value {
	if !v.Notable() {
		return Tainted(v.Taint)
	}
	return v
}

// Notable reports whether the value is an address, a sensitive path or the name of a secret.
func (v Value) Notable() bool { return v.text != nil && v.interest() > 0 }

// interest ranks the value's text, which must not be nil. The rank is worked out once.
func (v Value) interest() int8 {
	if !v.text.ranked {
		v.text.rank, v.text.ranked = interest(v.text.content), true
	}
	return v.text.rank
}

// interest ranks a text by how much a reviewer would want to see it. It is 0 for ordinary text.
func interest(text string) int8 {
	if len(text) < 4 || len(text) > 512 || strings.Contains(text, "\n") {
		return 0
	}
	if IsURL(text) {
		switch link.Classify(link.Host(text)) {
		case link.Local, link.Placeholder, link.WellKnown:
			return 1
		case link.Stranger:
			return 2
		default:
			return 3
		}
	}
	if text[0]-'A' < 26 && text[1]-'A' < 26 && !strings.Contains(text, " ") && sensitive.IsSecret(text) {
		if sensitive.IssuerOf(text) != nil {
			return 2
		}
		return 1
	}
	if path := sensitive.Lookup(text); path != nil && strings.Count(text, " ") <= 3 {
		return 20 - int8(path.Role)
	}
	return 0
}

// IsURL reports whether a text starts as an address on the network does.
func IsURL(text string) bool {
	const longestScheme = 7
	for i := 0; i < min(len(text), longestScheme+1) && text[i] != ' ' && text[i] != Unknown[0]; i++ {
		if text[i] == ':' && strings.HasPrefix(text[i:], "://") {
			return text[:i] != "file"
		}
	}
	return false
}

// Taints returns the union of the values' origins.
func Taints(values []Value) Taint {
	var taint Taint
	for i := range values {
		taint = taint.With(values[i].Taint)
	}
	return taint
}

// Join joins values with a separator.
func Join(values []Value, separator string) Value {
	var joined strings.Builder
	size := 0
	for _, v := range values {
		size += len(v.String()) + len(separator)
	}
	joined.Grow(min(size, longestText))
	for i, v := range values {
		if i > 0 {
			joined.WriteString(separator)
		}
		if joined.Len() > longestText*8 {
			joined.WriteString(Unknown)
			break
		}
		joined.WriteString(v.String())
	}
	first := slices.IndexFunc(values, func(v Value) bool { return v.String() != "" })
	return Value{&text{content: joined.String(), cleanStart: first >= 0 && values[first].CleanStart()}, Taints(values)}
}

// Show writes a value's text for a person.
func Show(text string) string { return strings.ReplaceAll(Clip(text), Unknown, "…") }
