package gate

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/gate/policy"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// inherit spreads a status among the skills of a plugin: its hooks and servers
// are one thing, however many skills it holds. A file that a skill itself runs
// or links to is that skill's own choice, and inherits nothing.
func (v version) inherit(ctx context.Context, p *policy.Policy, status report.Status) {
	known := map[view.Spot]bool{}
	for i := range v.skills {
		for j := range v.skills[i].Findings {
			if f := &v.skills[i].Findings[j]; f.Status == status && strings.HasPrefix(f.Location.File, "../") {
				known[view.SpotOf(&v.skills[i], f)] = true
			}
		}
	}
	for i := range v.skills {
		skill := &v.skills[i]
		isHeir := func(f report.Finding) bool { return f.Status == report.StatusNew && known[view.SpotOf(skill, &f)] }
		if len(known) == 0 || !slices.ContainsFunc(skill.Findings, isHeir) ||
			status == report.StatusExisting && skill.Change.Kind != report.Added {
			continue
		}
		ofPlugin := v.hollowFingerprints(ctx, p, skill.Identity.Dir)
		var inherited report.Skill
		for j, f := range skill.Findings {
			if isHeir(f) && ofPlugin[f.Fingerprint] {
				skill.Findings[j].Status, inherited.Findings = status, append(inherited.Findings, f)
			}
		}
		if inherited.Assess(); status == report.StatusExisting {
			skill.Change.BaseScore = inherited.Risk.Score
		}
		skill.Assess()
	}
}

// hollowFingerprints scans a skill's folder as if it were empty, which leaves what any skill there would have.
func (v version) hollowFingerprints(ctx context.Context, p *policy.Policy, dir string) map[string]bool {
	emptied := unlisted{FS: v.files}
	entries, _ := fs.ReadDir(v.files, dir)
	for _, entry := range entries {
		emptied.hidden = append(emptied.hidden, path.Join(dir, entry.Name()))
	}
	skills, _ := scan.Skills(ctx, emptied, []string{dir}, scan.Options{Profile: p.Profile}) // without it, nothing is inherited
	fingerprints := map[string]bool{}
	for _, skill := range skills {
		for _, f := range skill.Findings {
			fingerprints[f.Fingerprint] = true
		}
	}
	return fingerprints
}
