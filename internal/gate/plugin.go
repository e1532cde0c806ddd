package gate

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/compare"
	"github.com/org/skillscan-action/internal/policy"
	"github.com/org/skillscan-action/internal/view"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// inherit marks as existing what added skills take from the plugin that holds
// them, if the base's skills had it too. An old file that an added skill
// itself runs or links to stays new.
func (c *comparison) inherit(ctx context.Context, p *policy.Policy, skills []report.Skill) {
	old := map[view.Spot]bool{}
	for i := range skills {
		for j := range skills[i].Findings {
			if f := &skills[i].Findings[j]; f.Status == report.StatusExisting && strings.HasPrefix(f.Location.File, "../") {
				old[view.SpotOf(&skills[i], f)] = true
			}
		}
	}
	for i := range skills {
		skill := &skills[i]
		isNew := func(f report.Finding) bool { return !old[view.SpotOf(skill, &f)] }
		if skill.Change.Kind != report.Added || !slices.ContainsFunc(skill.Findings, func(f report.Finding) bool { return !isNew(f) }) {
			continue
		}
		hollow := c.hollow(ctx, p, skill.Identity.Dir)
		hollow.Findings = slices.DeleteFunc(hollow.Findings, isNew)
		hollow.Assess()
		skill.Change.BaseScore = compare.Skills(skill, &hollow).BaseScore
		skill.Assess()
	}
}

// hollow scans a skill's folder as if it were empty, which leaves what any skill there would have.
func (c *comparison) hollow(ctx context.Context, p *policy.Policy, dir string) report.Skill {
	emptied := unlisted{FS: c.working}
	entries, _ := fs.ReadDir(c.working, dir)
	for _, entry := range entries {
		emptied.hidden = append(emptied.hidden, path.Join(dir, entry.Name()))
	}
	skills, err := scan.Skills(ctx, emptied, []string{dir}, scan.Options{Profile: p.Profile})
	if err != nil || len(skills) == 0 {
		return report.Skill{} // so everything stays new
	}
	return skills[0]
}
