package gate

import (
	"io/fs"
	"path"
	"slices"

	"github.com/org/skillscan-action/internal/gate/policy"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// inspect does the checks that read a scanned unit's files again. Most units need none.
// dir is the unit's folder as the policy knows it. rejections are the fingerprints of the model rejections that the baseline accepts.
func inspect(p *policy.Policy, dir string, root fs.FS, unit *report.Skill, rejections []string) {
	checkSignature(p, dir, root, unit)
	isStale := len(rejections) > 0 && !slices.Contains(rejections, unit.Rejection().Fingerprint)
	switch {
	case unit.IsSkill() && unit.Identity.Dir != "." && (isStale || p.BreaksPin(dir, unit)):
		unit.FormerDigest = profileOf(p, dir).FormerDigest(root, unit.Identity.Dir)
	case unit.Identity.Kind == report.KindPlugin && p.RestrictsHooks(dir):
		unit.HookCapabilities = profileOf(p, dir).HookCapabilities(root, unit)
	}
}

// profileOf returns the default profile for an excluded folder, which only the guard scans.
func profileOf(p *policy.Policy, dir string) *scan.Profile {
	profile, _ := p.Profile(dir) // the scan has reported any error
	if profile == nil {
		profile, _ = scan.NewProfile(scan.RuleConfig{}, scan.Limits{}) // the defaults are valid
	}
	return profile
}

// inspector returns scan.Options.Inspect for a root whose top the policy knows as place.
func (j *judge) inspector(p *policy.Policy, place string) func(fs.FS, *report.Skill) {
	// These go by the folder's name, because a downloaded skill gets its full Source only after the scan.
	rejections, rule := map[string][]string{}, report.RejectionRule().ID
	for _, e := range j.accepted.Entries {
		if name := path.Base(e.Skill); e.Rule == rule {
			rejections[name] = append(rejections[name], e.Fingerprint)
		}
	}
	return func(root fs.FS, unit *report.Skill) {
		inspect(p, path.Join(place, unit.Identity.Dir), root, unit, rejections[path.Base(unit.Identity.Source)])
	}
}

// Finish applies a whole policy to a unit that was just scanned in root. It is for callers that have no baseline and no base.
func Finish(p *policy.Policy, failOn report.FailOn, root fs.FS, unit *report.Skill) {
	dir := unit.Identity.Dir
	inspect(p, dir, root, unit, nil)
	requireSignature(p, dir, unit)
	enforce(p, dir, failOn, unit)
}

func addFinding(unit *report.Skill, f report.Finding) {
	unit.Findings = append(unit.Findings, f)
	slices.SortStableFunc(unit.Findings, report.WorstFirst)
	unit.Assess()
}
