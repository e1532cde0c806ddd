package engine

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/judge/rating"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// groupsOf returns the groups among the hits. With byLevel, hits of different levels are in different groups.
func groupsOf(hits []*hit, byLevel bool) iter.Seq[[]*hit] {
	type key struct {
		rule, group string
		file        *source.File
		level       rating.Level
	}
	groups := map[key][]*hit{}
	for _, h := range hits {
		if h.Group != nil {
			k := key{rule: h.rule.ID, group: h.Group.Key, file: h.Doc.File}
			if byLevel {
				k.level = h.Level
			}
			groups[k] = append(groups[k], h)
		}
	}
	return maps.Values(groups)
}

// foldGroups limits how many similar findings a rule reports in one file. The last hit that is shown says how many
// more there are. Its fingerprint covers them too, so accepting it does not accept a hit that is added later.
func foldGroups(hits []*hit) []*hit {
	folded := map[*hit]bool{}
	for group := range groupsOf(hits, true) {
		shown := group[0].Group.Shown
		if group[0].Warns() || group[0].Action == behaviour.HardCodeSecret {
			shown = 50 // users should review and accept each of these separately
		}
		for i, h := range group {
			switch {
			case i >= shown:
				folded[h] = true
			case i == shown-1 && len(group) > shown:
				h.Values = mergedEvidence(group, shown).Values
				h.Message += fmt.Sprintf(" (and %d more in this file)", len(group)-shown)
			default:
				h.Values = append(slices.Clip(h.Values), "")
			}
		}
	}
	return slices.DeleteFunc(hits, func(h *hit) bool { return folded[h] })
}

// mergedEvidence returns the evidence of the last hit that is shown, with an extra value that is a hash of the hits after it.
func mergedEvidence(group []*hit, shown int) behaviour.Evidence {
	const flood = 1000 // with more hits than this, any change to the file changes the fingerprint
	last, others := group[shown-1].Evidence, ""
	known := map[string]bool{}
	for i, h := range group[:min(len(group), flood)] {
		if i >= shown && !known[h.Group.Identity] {
			others = report.Fingerprint(h.rule.ID, others, h.Group.Identity)
		}
		// A repeat of a low finding does not change the fingerprint.
		known[h.Group.Identity] = h.Severity == report.Low
	}
	if len(group) > flood {
		others = last.Doc.File.SHA256
	}
	last.Values = append(slices.Clip(last.Values), others)
	return last
}
