// Package skills_test holds our own skills to the standard that they teach.
package skills_test

import (
	"os"
	"testing"

	"github.com/org/skillscan-action/scan"
)

func TestOurSkillScansClean(t *testing.T) {
	skills, err := scan.Skills(t.Context(), os.DirFS("."), []string{"audit-skill"}, scan.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if len(skills[0].Components) == 0 || len(skills[0].Findings) > 0 {
		t.Errorf("of the files %+v, it has the findings %+v", skills[0].Components, skills[0].Findings)
	}
}
