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

// matchFindings lets each finding of base vouch for one of head, and returns those that are gone.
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

// worsened catches a change that keeps the evidence and takes away what softened it.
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
