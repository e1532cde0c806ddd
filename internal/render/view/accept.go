package view

import (
	"slices"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/scan/report"
)

// Accept says how the reader of one report can accept its findings. With the zero value, nobody can.
type Accept struct {
	// ByMaintainer is set for a fork's pull request. The maintainer does not have the fork's files.
	ByMaintainer bool
	// OnBase says that a new baseline entry counts only after it has reached the base branch.
	OnBase bool
	// All is the command that accepts every finding. It is offered only on what
	// looks like a repository's first run: there is no base, and nothing is accepted yet.
	All string

	command string
	// onlyAll says that there are too many findings to give each its own command. Those that block keep theirs.
	onlyAll bool
}

// Accept prepares the commands. command is `skillscan baseline` with any arguments that it needs, or empty.
func (r *Run) Accept(command string) Accept {
	const fewFindings = 5
	a := Accept{command: command}
	switch {
	case command == "":
	case r.Changes != nil:
		a.ByMaintainer, a.OnBase = r.Changes.Fork, r.Changes.Fork || r.Changes.BaselineFromBase
	case r.Accepted == 0 && r.acceptable() > 1:
		if slices.ContainsFunc(r.Ranked, func(s Skill) bool { return s.Upstream != nil }) {
			command += " --remote all"
		}
		a.All, a.onlyAll = command+` --reason "Reviewed at adoption"`, r.New > fewFindings
	}
	return a
}

// acceptable counts the new findings that a baseline can accept.
func (r *Run) acceptable() (count int) {
	for i := range r.Ranked {
		for _, f := range r.Ranked[i].New {
			if f.CanBeAccepted() {
				count++
			}
		}
	}
	return count
}

// CanTake reports whether the baseline can accept the finding.
func (a Accept) CanTake(f *report.Finding) bool { return a.command != "" && f.CanBeAccepted() }

// Command returns the command that accepts some findings of one rule, or "" if none is to be shown.
// It is safe to paste into a shell, whatever the skill is called.
func (a Accept) Command(skill *report.Skill, findings ...*report.Finding) string {
	first := findings[0]
	// The command All asks no model, so a model's finding always needs its own command.
	if !a.CanTake(first) || a.onlyAll && !first.Blocks() && !FromReview(first.ID) {
		return ""
	}
	command := a.command + " --skill " + escape.Argument(skill.Identity.Source)
	if a.ByMaintainer || FromLookup(first.ID) {
		command += " --rule " + escape.Argument(first.ID)
	}
	if skill.Upstream != nil && !a.ByMaintainer {
		command += " --remote all"
	}
	for _, f := range findings {
		command += " --fingerprint " + escape.Argument(f.Fingerprint)
	}
	if a.ByMaintainer {
		command += " --no-scan"
	}
	return command + ` --reason "why this is safe"`
}

// The advice that both the terminal and the summary give.
const (
	AdviceToFork = "Fix the findings and push again. If one is a false alarm, say why in a comment, and ask a maintainer to accept it. " +
		"You cannot accept it yourself: for a fork, skillscan reads the baseline and the policy from the base branch."
	AdviceOnBase     = "The change to the baseline counts only after it is merged into the base branch. Update this branch after that."
	AdviceOnFirstRun = "This run has no base commit to compare with, so old findings count too. " +
		"Fix the real problems. Then accept all the rest with this command, and commit the baseline file that it writes."
)
