package engine

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// fingerprint covers the whole lines of a hit and of its steps, not the match
// alone, so that it outlives a change to the rule. Paths are relative to a
// folder of the unit, or to the unit itself if that is empty. Earlier counts
// the hits before this one that have the same evidence.
func fingerprint(ruleID string, h *behaviour.Evidence, folder string, earlier int) string {
	name := func(doc *source.Document) string {
		if relative, err := filepath.Rel(folder, doc.File.Path); folder != "" && err == nil {
			return filepath.ToSlash(relative)
		}
		return doc.File.Path
	}
	evidence := appendLines(nil, h.Place)
	for _, step := range h.Steps {
		evidence = appendLines(append(evidence, name(step.Doc)), step.Place)
	}
	first := report.Fingerprint(ruleID, name(h.Doc), append(evidence, h.Values...)...)
	if earlier == 0 {
		return first
	}
	return report.Fingerprint(ruleID, name(h.Doc), first, strconv.Itoa(earlier))
}

func appendLines(evidence []string, at source.Place) []string {
	const reach = 512 // a minified file is one line
	return append(evidence, at.Doc.Member, strings.Join(strings.Fields(at.Lines(reach).Text()), " "))
}

// withFormerEvidence notes the other evidence by which the first release fingerprinted each hit.
// It folded more of a group into one finding, and whoever accepted that finding accepted them all.
func withFormerEvidence(hits []*hit) []*hit {
	for _, byLevel := range [...]bool{true, false} {
		for group := range groupsOf(hits, byLevel) {
			if shown := group[0].Group.Shown; len(group) > shown {
				all := standIn(group, shown)
				for _, h := range group[shown-1:] {
					h.Former = append(h.Former, all)
				}
			}
		}
	}
	return hits
}

// formerFingerprints returns those that a stored baseline may know a hit by. The folders
// are those of a plugin's skills, under which the first release reported the plugin's findings.
func formerFingerprints(h *hit, folders []string, earlier int) (former []string) {
	for i := range h.Former {
		former = append(former, fingerprint(h.rule.ID, &h.Former[i], "", 0))
	}
	for _, folder := range folders {
		former = append(former, fingerprint(h.rule.ID, &h.Evidence, folder, earlier))
		for i := range h.Former {
			former = append(former, fingerprint(h.rule.ID, &h.Former[i], folder, 0))
		}
	}
	return former
}
