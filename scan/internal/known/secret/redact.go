package secret

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// Mask stands in for a secret.
const Mask = "[REDACTED]"

// Redactor masks a skill's secrets wherever they appear. It keeps line breaks.
// It is not safe for concurrent use.
type Redactor struct {
	// masks are the spans to hide. They start as the places where secrets were found.
	// Other copies of the same values are added when a document is first redacted.
	masks     map[*source.Document][]source.Span
	completed map[*source.Document]bool
	traced    map[*source.File]bool
	values    values
}

// NewRedactor returns a redactor for all the secrets of one skill.
func NewRedactor(secrets []Secret) *Redactor {
	r := &Redactor{masks: map[*source.Document][]source.Span{}, completed: map[*source.Document]bool{}, traced: map[*source.File]bool{}}
	var pieces []string
	seen := map[*source.Document]bool{}
	for _, s := range secrets {
		r.masks[s.Doc], pieces = append(r.masks[s.Doc], s.Span), appendPieces(pieces, s.Text())
		for doc := s.Doc; doc.Parent != nil && !seen[doc]; doc = doc.Parent {
			if seen[doc] = true; encodes(doc, s.Text()) {
				pieces = appendPieces(pieces, doc.In.In(doc.Parent.Text))
			}
		}
	}
	r.values = newValues(pieces)
	return r
}

// encodes reports whether the text that a document was decoded from hides the secret, as base64
// does. Then all of that text must be masked. If the secret is readable there, masking it is enough.
func encodes(doc *source.Document, secret string) bool {
	return !strings.Contains(doc.In.In(doc.Parent.Text), secret)
}

// Place returns the text at a place, with secrets masked, even those that lie only partly inside it.
func (r *Redactor) Place(at source.Place) string {
	if len(r.masks) == 0 {
		return at.Text()
	}
	r.trace(at.Doc.File)
	return apply(r.complete(at.Doc), at.Doc.Text, at.Span)
}

// trace masks each encoded span of a file that a secret can be decoded from, innermost first.
func (r *Redactor) trace(file *source.File) {
	if file == nil || r.traced[file] {
		return
	}
	r.traced[file] = true
	for _, doc := range slices.Backward(file.Documents) {
		if doc.Parent == nil {
			continue
		}
		if masks := r.complete(doc); len(masks) > 0 && (encodes(doc, masks[0].In(doc.Text)) || encodes(doc, masks[len(masks)-1].In(doc.Text))) {
			r.masks[doc.Parent] = append(r.masks[doc.Parent], doc.In)
		}
	}
}

func (r *Redactor) complete(doc *source.Document) []source.Span {
	if !r.completed[doc] {
		r.masks[doc], r.completed[doc] = merge(r.values.appendMatches(r.masks[doc], doc.Text)), true
	}
	return r.masks[doc]
}

// String masks the secrets in any text, both the known ones and any that it finds in this text.
func (r *Redactor) String(text string) string {
	masks := r.values.appendMatches(nil, text)
	for _, s := range Find(&source.Document{Text: text}) {
		masks = append(masks, s.Span)
	}
	return apply(merge(masks), text, source.Span{End: len(text)})
}

func merge(spans []source.Span) []source.Span {
	slices.SortFunc(spans, func(a, b source.Span) int { return cmp.Compare(a.Start, b.Start) })
	merged := spans[:0]
	for _, span := range spans {
		if n := len(merged); n > 0 && span.Start <= merged[n-1].End {
			merged[n-1].End = max(merged[n-1].End, span.End)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}

func apply(masks []source.Span, text string, at source.Span) string {
	masks = masks[sort.Search(len(masks), func(i int) bool { return masks[i].End > at.Start }):]
	if len(masks) == 0 || masks[0].Start >= at.End || at.Start == at.End {
		return at.In(text)
	}
	var out strings.Builder
	for _, mask := range masks {
		if mask.Start >= at.End {
			break
		}
		start, end := max(mask.Start, at.Start), min(mask.End, at.End)
		out.WriteString(text[at.Start:start])
		out.WriteString(Mask)
		out.WriteString(strings.Repeat("\n", strings.Count(text[start:end], "\n")))
		at.Start = end
	}
	out.WriteString(at.In(text))
	return out.String()
}

// appendPieces adds the parts of a secret that are masked wherever they recur.
// Ordinary words are not, or a skill could hide any word by using it as a password.
func appendPieces(pieces []string, secret string) []string {
	const longest, shortestLowered = 128, 16
	for word := range strings.FieldsFuncSeq(secret, func(r rune) bool { return r <= ' ' || r == '\\' || r == '"' }) {
		isWord := !strings.ContainsAny(word, "0123456789!@#$%^&*") || wordlist.AnyIn(strings.ToLower(word), "python|base64|ed25519")
		if len(word) < shortestSpread || isWord && !changesClassOften(word) {
			continue
		}
		for at := 0; at+longest < len(word); at += longest {
			pieces = append(pieces, word[at:at+longest])
		}
		last := word[max(len(word)-longest, 0):]
		pieces = append(pieces, last)
		if len(word) >= shortestLowered { // a finding spells hosts in lower case
			pieces = append(pieces, strings.ToLower(last))
		}
	}
	return pieces
}

// values finds any number of strings in a text, at a cost that does not depend on how alike they are.
type values struct {
	sorted []string
	// prefix is, for each, the index of the longest other that it starts with, or -1.
	prefix []int
	// starts marks the hash of each value's first bytes.
	starts []bool
}

func newValues(all []string) values {
	const slotsPerValue, mostSlots = 256, 4 << 20
	if len(all) == 0 {
		return values{}
	}
	all = slices.DeleteFunc(all, func(value string) bool { return len(value) < shortestSpread })
	slices.Sort(all)
	v := values{sorted: slices.Compact(all), starts: make([]bool, min(slotsPerValue*(len(all)+1), mostSlots))}
	for i, value := range v.sorted {
		v.starts[v.slot(value)] = true
		v.prefix = append(v.prefix, v.longestPrefix(value, i-1))
	}
	return v
}

// longestPrefix starts from the last value that sorts no later than the text.
func (v values) longestPrefix(text string, i int) int {
	for i >= 0 && !strings.HasPrefix(text, v.sorted[i]) {
		i = v.prefix[i]
	}
	return i
}

func (v values) appendMatches(spans []source.Span, text string) []source.Span {
	for at := 0; v.starts != nil && at+shortestSpread <= len(text); at++ {
		rest := text[at:]
		if !v.starts[v.slot(rest)] {
			continue
		}
		i := v.longestPrefix(rest, sort.Search(len(v.sorted), func(i int) bool { return v.sorted[i] > rest })-1)
		if i < 0 {
			continue
		}
		match := source.Span{Start: at, End: at + len(v.sorted[i])}
		if n := len(spans); n > 0 && spans[n-1].Holds(at) {
			spans[n-1].End = max(spans[n-1].End, match.End)
		} else if !namesHost(text, match) {
			spans = append(spans, match)
		}
	}
	return spans
}

func (v values) slot(text string) uint64 {
	b := text[:shortestSpread]
	hash := (uint32(b[0]) | uint32(b[3])<<8 | uint32(b[5])<<16 | uint32(b[6])<<24) * 0x9E3779B1
	return uint64(hash) * uint64(len(v.starts)) >> 32
}
