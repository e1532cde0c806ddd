package review

import (
	"fmt"
	"io/fs"
	"time"

	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// Input tells the review where the units of a report came from. Only Root is required.
type Input struct {
	// Root returns the file system that a unit was scanned in.
	Root func(*report.Skill) fs.FS
	// Profile returns the profile that a unit was scanned with.
	Profile func(*report.Skill) (*scan.Profile, error)
	// Base holds the files of the base commit, if units have a Change. Without
	// it, every line of a changed file counts as changed.
	Base fs.FS
	// Pushed reports whether a push changed a unit. It is set only on a push whose
	// previous commit could be read, and is used only to choose units.
	Pushed func(*report.Skill) bool
	// Baseline, a *baseline.File, says which rejections a person has accepted.
	Baseline interface {
		Apply(skills []report.Skill, now time.Time) []report.Notice
	}
}

// markAccepted asks the baseline whether it would accept a rejection of each unit.
func (in Input) markAccepted(units []*unitReview) {
	if in.Baseline == nil {
		return
	}
	probes := make([]report.Skill, len(units))
	for i, u := range units {
		probes[i] = report.Skill{Identity: u.skill.Identity, Findings: []report.Finding{u.skill.Rejection()}}
	}
	in.Baseline.Apply(probes, time.Now()) // the static scan has already reported these notices
	for i, u := range units {
		u.accepted = probes[i].Findings[0].Status == report.StatusAccepted
	}
}

// contents returns a unit's texts, and those of its base version if it has one.
func (in Input) contents(skill *report.Skill) (head, base []scan.Content, err error) {
	var profile *scan.Profile
	if in.Profile != nil {
		if profile, err = in.Profile(skill); err != nil {
			return nil, nil, err
		}
	}
	if head, err = scan.ContentsOf(in.Root(skill), skill.Identity, profile); err != nil {
		return nil, nil, fmt.Errorf("reading the files: %w", err)
	}
	if in.Base != nil && skill.Upstream == nil && skill.Change != nil && skill.Change.Kind == report.Changed {
		// If the base cannot be read, every line of a changed file counts as changed, which is the stricter choice.
		base, _ = scan.ContentsOf(in.Base, skill.Identity, profile)
	}
	return head, base, nil
}
