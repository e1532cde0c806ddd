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

// foldGroups keeps a rule from reporting one thing over and over in a file. The last
// hit that is shown says how many others there are, and its fingerprint covers them,
// so that nothing new can hide behind an accepted finding.
func foldGroups(hits []*hit) []*hit {
	folded := map[*hit]bool{}
	for group := range groupsOf(hits, true) {
		shown := group[0].Group.Shown
		if group[0].Warns() || group[0].Action == behaviour.HardCodeSecret {
			shown = 50 // each of these is reviewed, and accepted, on its own line
		}
		for i, h := range group {
			switch {
			case i >= shown:
				folded[h] = true
			case i == shown-1 && len(group) > shown:
				h.Values = standIn(group, shown).Values
				h.Message += fmt.Sprintf(" (and %d more in this file)", len(group)-shown)
			default:
				h.Values = append(slices.Clip(h.Values), "")
			}
		}
	}
	return slices.DeleteFunc(hits, func(h *hit) bool { return folded[h] })
}

// standIn returns the evidence of the last hit that is shown, with a value that covers the hits after it.
func standIn(group []*hit, shown int) behaviour.Evidence {
	const flood = 1000 // past it, any change to the file makes the finding new
	last, others := group[shown-1].Evidence, ""
	known := map[string]bool{}
	for i, h := range group[:min(len(group), flood)] {
		if i >= shown && !known[h.Group.Identity] {
			others = report.Fingerprint(h.rule.ID, others, h.Group.Identity)
		}
		// A low finding may recur without changing anything.
		known[h.Group.Identity] = h.Severity == report.Low
	}
	if len(group) > flood {
		others = last.Doc.File.SHA256
	}
	last.Values = append(slices.Clip(last.Values), others)
	return last
}
