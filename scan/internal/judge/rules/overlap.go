package rules

import (
	"cmp"
	"slices"
	"sort"

	"github.com/org/skillscan-action/scan/internal/source"
)

// oncePerAct drops each hit that repeats another of its rule, and each that a covering rule's hit explains.
func oncePerAct(hits []*hit) []*hit {
	type key struct {
		doc  *source.Document
		rule string
	}
	byPlace := slices.Clone(hits)
	slices.SortStableFunc(byPlace, func(a, b *hit) int {
		return cmp.Or(cmp.Compare(a.at.Start, b.at.Start), cmp.Compare(b.worth(), a.worth()))
	})
	// Each lane holds hits in order, none overlapping the next.
	lanes, kept := map[key][]*hit{}, map[*hit]bool{}
	for _, h := range byPlace {
		k := key{h.at.Doc, h.rule.ID}
		lane := lanes[k]
		if n := len(lane); n > 0 && lane[n-1].at.Overlaps(h.at.Span) {
			if last := lane[n-1]; h.worth() > last.worth() {
				lane[n-1], kept[last], kept[h] = h, false, true
			}
			continue
		}
		lanes[k], kept[h] = append(lane, h), true
	}
	cover := func(h *hit, at source.Place) {
		for _, id := range h.rule.covers {
			lane := lanes[key{at.Doc, id}]
			first := sort.Search(len(lane), func(i int) bool { return lane[i].at.End > at.Start })
			for _, other := range lane[first:] {
				if other.at.Start >= at.End {
					break
				}
				kept[other] = kept[other] && other.worth() > h.worth()
			}
		}
	}
	for _, h := range slices.DeleteFunc(byPlace, func(h *hit) bool { return !kept[h] }) {
		cover(h, h.at)
		for _, s := range h.steps {
			cover(h, s.at)
		}
	}
	return slices.DeleteFunc(hits, func(h *hit) bool { return !kept[h] })
}
