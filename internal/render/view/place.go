package view

import (
	"fmt"
	"path"
	"strings"

	"github.com/org/skillscan-action/scan/report"
)

// Path returns a skill's file as reached from the working directory.
func Path(skill *report.Skill, file string) string { return path.Join(skill.Identity.Source, file) }

// Inside says where a location is within its file, if that is a container.
func Inside(at *report.Location) string {
	switch {
	case at.Member != "" && at.MemberLine > 0:
		return fmt.Sprintf("in %s, line %d", at.Member, at.MemberLine)
	case at.Member != "":
		return "in " + at.Member
	case at.MemberLine > 0 && len(at.Layers) > 0:
		return fmt.Sprintf("in its %s, line %d", strings.Join(at.Layers, ", "), at.MemberLine)
	}
	return ""
}

// Spot identifies a finding across the skills that share its file. Its
// fingerprint cannot, since that holds the path from each skill's own folder.
type Spot struct {
	rule, path, member       string
	line, column, memberLine int
	// breach tells apart the breaches of a policy, which name a line and no column.
	breach string
}

// SpotOf returns the spot that a finding has in common with its copies in other skills.
func SpotOf(skill *report.Skill, f *report.Finding) Spot {
	at := &f.Location
	spot := Spot{f.ID, Path(skill, at.File), at.Member, at.StartLine, at.StartColumn, at.MemberLine, ""}
	if f.Has(report.TagPolicy) {
		spot.breach = f.Fingerprint
	}
	return spot
}
