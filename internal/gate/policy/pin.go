package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

var changedSincePinned = report.Rule{
	ID: "PL002", Name: "changed-since-pinned", Category: "policy", Severity: report.High, Confidence: 1,
	Summary:     "Is not the version that the policy pins",
	Explanation: "The repository's policy holds the digest of the version that was reviewed, and this version differs or is missing. That fails the gate whatever the score.",
	Remediation: "Restore the pinned version, or review this one and put its digest in the policy.",
}

// pins returns the digests that a unit must have: one for each of its paths that is pinned.
func (p *Policy) pins(dir string, unit *report.Skill) (digests []string) {
	for _, folder := range append(p.RestrictedLinks(dir), dir) {
		numbers := p.applying(folder)
		for _, name := range p.Paths(folder) {
			for _, n := range slices.Backward(numbers) {
				if s := p.sections[n]; s.digest != "" && s.pinsUnit(name, unit) {
					digests = append(digests, s.digest)
					break
				}
			}
		}
	}
	slices.Sort(digests)
	return slices.Compact(digests)
}

// pinsUnit lets a wildcard pin only skills: plugins/deploy/** is not meant for the plugin too.
func (s *section) pinsUnit(name string, unit *report.Skill) bool {
	return slices.ContainsFunc(s.globs.matching(name), func(i int) bool { return unit.IsSkill() || !slices.Contains(s.globs.wild, i) })
}

// BreaksPin reports whether the policy pins a digest that the unit does not have.
func (p *Policy) BreaksPin(dir string, unit *report.Skill) bool {
	return len(p.checkPins(dir, unit)) > 0
}

// checkPins returns one finding at most.
func (p *Policy) checkPins(dir string, unit *report.Skill) []report.Finding {
	digest := unit.Identity.Digest
	for _, pinned := range p.pins(dir, unit) {
		if pinned != digest && pinned != unit.FormerDigest {
			message := fmt.Sprintf("The %s's digest is %s, but the policy pins %s", view.Kind(unit), digest, pinned)
			f := Breach(changedSincePinned, message, unit.MainFile(), 1, digest)
			if unit.FormerDigest != "" {
				f.Former = []string{report.Fingerprint(f.ID, "", unit.FormerDigest)}
			}
			return []report.Finding{f}
		}
	}
	return nil
}

// HasPins reports whether the policy has a digest.
func (p *Policy) HasPins() bool {
	return slices.ContainsFunc(p.sections, func(s *section) bool { return s.digest != "" })
}

// MissingPins returns a failing result for each digest that pins none of the paths. It leaves out a digest
// unless wasSearched is true of each of its globs. file is the policy's path in the repository, or "".
func (p *Policy) MissingPins(paths []string, file string, wasSearched func(glob string) bool) (missing []report.Skill) {
	if !p.HasPins() {
		return nil
	}
	found := map[int]bool{}
	for _, name := range paths {
		for _, i := range p.matches.matching(name) {
			found[p.matches.all[i].number] = true
		}
	}
	for n, s := range p.sections {
		if s.digest == "" || found[n] || slices.ContainsFunc(s.globs.all, func(g glob) bool { return g.isOnDiskOnly() || !wasSearched(g.pattern) }) {
			continue
		}
		folder := s.globs.all[0].pattern
		f := Breach(changedSincePinned, "The policy pins "+folder+", but there is no skill in that place", "SKILL.md", 1, s.digest)
		if file != "" {
			f.Location.File = strings.Repeat("../", depthOf(folder)) + file
			f.Location.StartLine, f.Location.EndLine = s.line, s.line
		}
		f.Tags = append(f.Tags, report.TagRequired)
		f.Remediation = "Restore the skill. If it was renamed or removed on purpose, change or remove its entry in the policy."
		missing = append(missing, report.Skill{
			Identity: report.Identity{Name: path.Base(folder), Kind: report.KindSkill, Source: folder, Dir: folder},
			Findings: []report.Finding{f}, Capabilities: []report.Capability{}, Components: []report.Component{},
			Metadata: report.Metadata{Missing: true}, Signature: report.Signature{Status: report.SignatureAbsent},
		})
	}
	return missing
}

func depthOf(folder string) int {
	if folder == "." {
		return 0
	}
	return strings.Count(folder, "/") + 1
}
