package guard

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/gate/policy"
	"github.com/org/skillscan-action/internal/lock"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// judgeSkills scans the skills that a request loads. It returns the zero decision if there are none.
func (g *Guard) judgeSkills(ctx context.Context, rules *policy.Policy, r *request) (worst decision, loaded []loadedSkill, err error) {
	if r.skill == "" && len(r.manifests) == 0 {
		return worst, nil, nil
	}
	copies, err := locate(r)
	if err != nil || len(copies) == 0 && r.skill == "" {
		return worst, nil, err
	}
	approvals, err := g.readLock()
	if err != nil {
		return worst, nil, err
	}
	if name := scan.Redact(r.skill); len(copies) == 0 {
		worst = decision{outcome: ask, target: name, skill: loadedSkill{Name: name}, reason: "The files of the skill " + name + " were not found, so it was not scanned."}
		if approvals != nil {
			worst.outcome, worst.rule = deny, gate.NotApprovedID
		}
	}
	for _, c := range copies {
		here := rules.At(gate.Settings{Config: g.Config}.InstalledPaths(append([]string{c.root}, c.links...)...)...)
		unit, err := c.scan(ctx, here)
		if err != nil {
			return worst, nil, err
		}
		target := scan.Redact(portable(c.path()))
		d := judgeSkill(&unit, fmt.Sprintf("The %s %s at %s", view.Kind(&unit), unit.Identity.Name, target), approvals)
		d.target, d.skill = target, loadedSkill{unit.Identity.Name, unit.Identity.Digest, here.Paths(c.dir)}
		worst, loaded = worst.worse(d), append(loaded, d.skill)
	}
	return worst, loaded, nil
}

// judgeSkill decides on a scanned unit. The subject starts the reason, and approvals is nil without a lock file.
func judgeSkill(unit *report.Skill, subject string, approvals *lock.File) decision {
	isApproved := approvals != nil && approvals.Find(unit.Identity.Digest) != nil
	if isApproved {
		// Whoever approved this version accepted its findings. The policy still holds.
		unit.Findings = slices.DeleteFunc(unit.Findings, func(f report.Finding) bool { return !f.Has(report.TagPolicy) })
		unit.Assess()
	}
	verdict := " needs a look. "
	if unit.Gate == report.Fail {
		verdict = " is blocked. "
	}
	d := fromGate(unit, subject+verdict)
	if approvals == nil || isApproved {
		return d
	}
	reason := subject + " is not approved."
	if previous := approvals.Previous(unit.Identity); previous != nil {
		reason = subject + " has changed since it was approved."
		added := view.Abilities(previous.Lacks(unit.Capabilities), func(c report.Capability) string { return c.Value })
		if len(added) > 0 {
			reason += " It now also " + strings.Join(added, "; ") + "."
		}
	}
	return d.worse(decision{outcome: deny, rule: gate.NotApprovedID, reason: reason})
}

// readLock is called only when a skill is loaded, because a large lock file takes longer than all the rest.
func (g *Guard) readLock() (*lock.File, error) {
	if g.Lock == "" {
		return nil, nil
	}
	data, err := os.ReadFile(g.Lock)
	if err != nil {
		return nil, fmt.Errorf("cannot read the lock file: %w", err)
	}
	return lock.Parse(g.Lock, data)
}
