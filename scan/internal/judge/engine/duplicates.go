package engine

import (
	"cmp"
	"slices"
	"sort"

	"github.com/org/skillscan-action/scan/internal/judge/rules"
	"github.com/org/skillscan-action/scan/internal/source"
)

// text identifies a document when we look for duplicates. A file with a CR that has no LF is read twice,
// because an editor and a shell split its lines differently. Both documents have the same text value.
type text struct {
	file   *source.File
	member string
	parent *source.Document
	in     source.Span
	size   int
}

func textOf(doc *source.Document) text {
	if doc.Text == "" {
		return text{parent: doc} // the hit is about a whole file
	}
	return text{doc.File, doc.Member, doc.Parent, doc.In, len(doc.Text)}
}

// withoutDuplicates removes two kinds of hit. One overlaps another hit of the same rule. The other
// overlaps a hit of a rule that covers its rule: for example, DC002 on `curl http://… | sh` makes
// LK012 (an unencrypted link) unnecessary. A hit is never removed in favour of a less severe one.
func withoutDuplicates(hits []*hit) []*hit {
	type key struct {
		text text
		rule string
	}
	type subject struct {
		key
		subject string
	}
	byPlace := slices.Clone(hits)
	slices.SortStableFunc(byPlace, func(a, b *hit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.Worth(), a.Worth()))
	})
	dropped, latest := map[*hit]bool{}, map[subject]*hit{}
	for _, h := range byPlace {
		k := subject{key{textOf(h.Doc), h.rule.ID}, h.Subject}
		last := latest[k]
		switch {
		case last == nil || !last.Overlaps(h.Span) && !h.WholeFile:
			latest[k] = h
		case h.Worth() > last.Worth():
			latest[k], dropped[last] = h, true
		default:
			dropped[h] = true
		}
	}
	byPlace = slices.DeleteFunc(byPlace, func(h *hit) bool { return dropped[h] })
	byRule := map[key][]*hit{}
	for _, h := range byPlace {
		byRule[key{textOf(h.Doc), h.rule.ID}] = append(byRule[key{textOf(h.Doc), h.rule.ID}], h)
	}
	cover := func(h *hit, at source.Place) {
		for _, id := range rules.Covered(h.rule) {
			others := byRule[key{textOf(at.Doc), id}]
			for i := sort.Search(len(others), func(i int) bool { return others[i].End > at.Start }); i < len(others) && others[i].Start < at.End; i++ {
				dropped[others[i]] = dropped[others[i]] || others[i].Worth() <= h.Worth()
			}
		}
	}
	for _, h := range byPlace {
		cover(h, h.Place)
		for _, step := range h.Steps {
			cover(h, step.Place)
		}
	}
	return slices.DeleteFunc(hits, func(h *hit) bool { return dropped[h] })
}
