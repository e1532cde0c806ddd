package gate

import (
	"fmt"
	"strings"
	"time"

	"github.com/org/skillscan-action/internal/gate/policy"
	"github.com/org/skillscan-action/internal/lock"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

// NotApprovedID is the rule for a unit that is not in the lock file.
const NotApprovedID = "PL003"

var notApproved = report.Rule{
	ID: NotApprovedID, Name: "not-approved", Category: "policy", Severity: report.High, Confidence: 1,
	Summary:     "Is not in the lock file",
	Explanation: "The lock file lists the versions that someone has approved, and this version is not one of them. That fails the gate whatever the score.",
	Remediation: "Use an approved version, or review this one and add it with skillscan approve. A baseline cannot accept this finding.",
}

// requireApproval fails a unit whose digest is not in the lock file.
func requireApproval(approvals *lock.File, unit *report.Skill) {
	if approvals.Find(unit.Identity.Digest) != nil {
		return
	}
	message := fmt.Sprintf("The %s is not approved", view.Kind(unit))
	if previous := approvals.Previous(unit.Identity); previous != nil {
		message = fmt.Sprintf("The %s has changed since %s approved it on %s", view.Kind(unit), previous.By, previous.At.Format(time.DateOnly))
		if added := view.Abilities(previous.Lacks(unit.Capabilities), func(c report.Capability) string { return c.Value }); len(added) > 0 {
			message += ". It now also " + strings.Join(added, "; ")
		}
	}
	addFinding(unit, required(notApproved, message, unit.MainFile(), unit))
}

// required makes a finding that fails the gate, and that no baseline can accept.
func required(rule report.Rule, message, file string, unit *report.Skill) report.Finding {
	f := policy.Breach(rule, message, file, 1, unit.Identity.Digest)
	f.Tags = append(f.Tags, report.TagRequired)
	return f
}
