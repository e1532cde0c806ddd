package policy

import "github.com/org/skillscan-action/scan/report"

// BeyondPolicyID is the rule for a capability that no allow list has.
var BeyondPolicyID = beyondPolicy.ID

// Lists reports whether the skill in a folder has an allow list for a capability's kind, and whether the capability is on it.
func (p *Policy) Lists(dir string, c report.Capability) (hasList, listed bool) {
	return p.lists(p.applying(dir), &report.Skill{}, c, false)
}
