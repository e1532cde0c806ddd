package view

import (
	"fmt"
	"path"
	"strings"

	"github.com/org/skillscan-action/scan/report"
)

// Path returns a skill's file as reached from the working directory.
func Path(skill *report.Skill, file string) string { return path.Join(skill.Identity.Source, file) }

// Inside says where a location is within its file, if that file is an archive or holds encoded text.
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
