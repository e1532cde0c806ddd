package engine

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// fingerprint identifies a hit in a baseline. It hashes the whole lines of the hit and of its steps, so
// it stays the same if a rule later matches a different part of the line. Paths are relative to folder,
// or to the unit if folder is empty. earlier is the number of previous hits with the same evidence.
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
	const reach = 512 // in bytes, because a minified file is one long line
	return append(evidence, at.Doc.Member, strings.Join(strings.Fields(at.Lines(reach).Text()), " "))
}

// withFormerEvidence adds the evidence that the first release used for grouped hits. That release merged
// more hits into one finding. A baseline that accepts the merged finding must still accept each of them.
func withFormerEvidence(hits []*hit) []*hit {
	for _, byLevel := range [...]bool{true, false} {
		for group := range groupsOf(hits, byLevel) {
			if shown := group[0].Group.Shown; len(group) > shown {
				all := mergedEvidence(group, shown)
				for _, h := range group[shown-1:] {
					h.Former = append(h.Former, all)
				}
			}
		}
	}
	return hits
}

// formerFingerprints returns the fingerprints that an older baseline may hold for a hit. folders are
// those of a plugin's skills: the first release reported a plugin's findings under each of its skills.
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
