// Package compare tells what a change did to a skill, given the scans of both versions.
package compare

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/report"
)

// Added describes a skill that the base does not have.
func Added(head *report.Skill) *report.SkillChange {
	return &report.SkillChange{Kind: report.Added, NewCapabilities: head.Capabilities}
}

// Skills describes how head differs from base, and marks as existing those of
// head's new findings that base has too.
func Skills(head, base *report.Skill) *report.SkillChange {
	change := &report.SkillChange{Kind: report.Changed, BaseScore: base.Risk.Score}
	if head.Identity.Digest == base.Identity.Digest {
		change.Kind = report.Unchanged
	}
	change.Fixed = matchFindings(head.Findings, base.Findings)
	change.NewCapabilities = newCapabilities(head.Capabilities, base.Capabilities)
	return change
}

// matchFindings pairs each finding of base with at most one of head, and returns those that are gone.
func matchFindings(head, base []report.Finding) (fixed []report.Finding) {
	unmatched := map[string][]int{}
	for i := range base {
		unmatched[base[i].Fingerprint] = append(unmatched[base[i].Fingerprint], i)
	}
	remains := make([]bool, len(base))
	for i := range head {
		finding := &head[i]
		candidates := unmatched[finding.Fingerprint]
		if len(candidates) == 0 {
			continue
		}
		unmatched[finding.Fingerprint], remains[candidates[0]] = candidates[1:], true
		if finding.Status == report.StatusNew && !worsened(finding, &base[candidates[0]]) {
			finding.Status = report.StatusExisting
		}
	}
	for i := range base {
		if !remains[i] {
			fixed = append(fixed, base[i])
		}
	}
	return fixed
}

// worsened reports whether the same evidence is now rated higher, as when an example becomes a script that runs.
func worsened(now, before *report.Finding) bool {
	return now.Severity.Points() > before.Severity.Points() || now.Confidence > before.Confidence
}

func newCapabilities(head, base []report.Capability) (added []report.Capability) {
	had := map[report.Capability]bool{}
	for _, c := range base {
		had[report.Capability{Kind: c.Kind, Value: c.Value}] = true
	}
	for _, c := range head {
		if !had[report.Capability{Kind: c.Kind, Value: c.Value}] {
			added = append(added, c)
		}
	}
	return added
}

// Files lists the files that only one version has, and those that same says differ.
func Files(head, base *report.Skill, same func(file string) bool) (changes []report.FileChange) {
	had := map[string]string{}
	for _, component := range base.Components {
		had[component.File] = component.Path
	}
	for _, component := range head.Components {
		if had[component.File] == "" {
			changes = append(changes, report.FileChange{Path: component.Path, Kind: report.Added})
		} else if !same(component.File) {
			changes = append(changes, report.FileChange{Path: component.Path, Kind: report.Changed})
		}
		delete(had, component.File)
	}
	for _, file := range had {
		changes = append(changes, report.FileChange{Path: file, Kind: report.Removed})
	}
	slices.SortFunc(changes, func(a, b report.FileChange) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

// Pair returns, for each unit of head, its version in base or nil. Two lone units are a pair.
// Otherwise units are paired by folder, and the rest by name, because an archive's top folder often holds a version number.
func Pair(head, base []report.Skill) []*report.Skill {
	if len(head) == 1 && len(base) == 1 {
		return []*report.Skill{&base[0]}
	}
	pairs, taken := make([]*report.Skill, len(head)), map[*report.Skill]bool{}
	for _, keyOf := range []func(report.Identity) string{
		func(id report.Identity) string { return id.Dir },
		func(id report.Identity) string {
			_, belowTop, _ := strings.Cut(id.Dir, "/")
			return belowTop + "\x00" + id.Name
		},
		func(id report.Identity) string { return id.Name },
	} {
		free := map[string][]*report.Skill{}
		for i := range base {
			if key := string(base[i].Identity.Kind) + keyOf(base[i].Identity); !taken[&base[i]] {
				free[key] = append(free[key], &base[i])
			}
		}
		for i := range head {
			if key := string(head[i].Identity.Kind) + keyOf(head[i].Identity); pairs[i] == nil && len(free[key]) > 0 {
				pairs[i], free[key] = free[key][0], free[key][1:]
				taken[pairs[i]] = true
			}
		}
	}
	return pairs
}
