package view

import (
	"cmp"
	"strings"

	"github.com/org/skillscan-action/scan/report"
)

// Kind returns the word for a unit: skill, plugin or project.
func Kind(unit *report.Skill) string { return string(cmp.Or(unit.Identity.Kind, report.KindSkill)) }

// Tag returns the word that a list adds to a unit's folder, or "" for a skill.
func Tag(unit *report.Skill) string {
	if unit.IsSkill() {
		return ""
	}
	return " (" + Kind(unit) + ")"
}

// CountOf returns how many units of a kind were scanned.
func (r *Run) CountOf(kind report.Kind) (count int) {
	for i := range r.Skills {
		if unit := &r.Skills[i]; Kind(unit) == string(kind) && !unit.StandsIn() {
			count++
		}
	}
	return count
}

// Noun is "skill" if every scanned unit is one, and otherwise "unit".
func (r *Run) Noun() string {
	if r.CountOf(report.KindSkill) == len(r.Skills) {
		return "skill"
	}
	return "unit"
}

// OnlyChanged reports whether the run left out the units that a change does not touch.
func (r *Run) OnlyChanged() bool { return r.Changes != nil && r.Changes.OnlyChanged }

// Coverage says what was read, as in "31 skills, 54 plugins, the project's agent files".
func (r *Run) Coverage() string {
	var parts []string
	for _, kind := range [...]report.Kind{report.KindSkill, report.KindPlugin} {
		if n := r.CountOf(kind); n > 0 {
			parts = append(parts, Count(n, string(kind), string(kind)+"s"))
		}
	}
	if n := r.CountOf(report.KindProject); n == 1 {
		parts = append(parts, "the project's agent files")
	} else if n > 1 {
		parts = append(parts, "the agent files of "+Number(n)+" folders")
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing")
}

// Unread says how many remote entries were not read, after a semicolon. It is empty if there are none.
func (r *Run) Unread() string {
	count := 0
	for i := range r.Skills {
		for _, entry := range r.Skills[i].Remote {
			if !entry.Read {
				count++
			}
		}
	}
	if count == 0 {
		return ""
	}
	return "; " + Count(count, "remote entry was", "remote entries were") + " not read"
}

// Tally is Outcomes, followed by what was read if that is not only skills, as in "1 plugin is blocked, 9 pass (8 skills, 2 plugins)".
func (r *Run) Tally() string {
	if r.Noun() == "skill" {
		return r.Outcomes() + r.Unread()
	}
	return r.Outcomes() + " (" + r.Coverage() + ")" + r.Unread()
}

// Outcomes counts the units by outcome, as in "1 skill is blocked, 2 need a look, 9 pass".
func (r *Run) Outcomes() string {
	var counts [Passed + 1]int
	for i := range r.Ranked {
		counts[r.Ranked[i].Outcome()]++
	}
	total := len(r.Ranked)
	switch {
	case total == 0 && r.OnlyChanged():
		return "the change touches nothing that an agent loads"
	case total == 0:
		return "no skills were scanned"
	case counts[Passed] == total && total > 1 && r.Noun() == "skill":
		return "all " + Number(total) + " skills pass"
	}
	var parts []string
	for outcome, words := range [...][2]string{
		{"is blocked", "are blocked"}, {"is outside its policy", "are outside their policy"},
		{"could not be read in full", "could not be read in full"}, {"needs a look", "need a look"}, {"passes", "pass"},
	} {
		switch n := counts[outcome]; {
		case n == 0:
		case len(parts) == 0:
			kind := r.kindWith(Outcome(outcome))
			parts = append(parts, Count(n, kind+" "+words[0], kind+"s "+words[1]))
		default:
			parts = append(parts, Count(n, words[0], words[1]))
		}
	}
	return strings.Join(parts, ", ")
}

// kindWith returns the kind of the units that have an outcome, or "unit" if they are of several kinds.
func (r *Run) kindWith(outcome Outcome) (kind string) {
	for i := range r.Ranked {
		if s := &r.Ranked[i]; Kind(s.Skill) != kind && s.Outcome() == outcome {
			if kind != "" {
				return "unit"
			}
			kind = Kind(s.Skill)
		}
	}
	return kind
}
