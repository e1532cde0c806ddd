package report

import "slices"

// Changes describes a run's comparison with a base: a commit, or another target.
type Changes struct {
	// Base is the commit's SHA. If Against is set, it is the name of the other target.
	Base    string `json:"base"`
	Against bool   `json:"against,omitempty"`
	// Unreadable says why the base's skills could not be read. If it is set,
	// no skill has a Change and every finding counts as new.
	Unreadable string `json:"unreadable,omitempty"`
	// OnlyChanged says that the report leaves out the units that the change does not touch.
	OnlyChanged bool `json:"only_changed,omitempty"`
	// Fork says that the change comes from outside the repository.
	Fork bool `json:"fork,omitempty"`
	// BaselineFromBase says that the run used the base's policy and baseline, and not those of the change.
	BaselineFromBase bool `json:"baseline_from_base,omitempty"`
	// Removed holds the Source of each skill that only the base has.
	Removed []string `json:"removed_skills,omitempty"`
	// Controls are the changed files that decide how changes are judged.
	Controls []ControlChange `json:"controls,omitempty"`
}

// Label returns a short name for the base.
func (c *Changes) Label() string {
	if c.Against {
		return c.Base
	}
	return c.Base[:min(len(c.Base), 7)]
}

// ControlChange is a change to the policy, the baseline, the lock file or a workflow.
type ControlChange struct {
	// Path is relative to the repository.
	Path    string     `json:"path"`
	Control Control    `json:"control"`
	Kind    ChangeKind `json:"change"`
	// Proposed says that this run used the base's version; otherwise the change applied.
	Proposed bool `json:"proposed,omitempty"`
}

// Control is a sort of file that decides how changes are judged.
type Control string

// The sorts of control file. ControlWorkflow covers CODEOWNERS and local actions too.
const (
	ControlPolicy   Control = "policy"
	ControlBaseline Control = "baseline"
	ControlLock     Control = "lock"
	ControlSigner   Control = "signer"
	ControlWorkflow Control = "workflow"
)

// ChangeKind is what a change did to a skill or a file.
type ChangeKind string

// Only skills are Moved or Unchanged, and only files are Removed.
const (
	Added     ChangeKind = "added"
	Changed   ChangeKind = "changed"
	Moved     ChangeKind = "moved"
	Unchanged ChangeKind = "unchanged"
	Removed   ChangeKind = "removed"
)

// SkillChange describes how one skill differs from its version in the base commit.
type SkillChange struct {
	Kind ChangeKind `json:"kind"`
	// From is the Source that a moved skill had.
	From string `json:"from,omitempty"`
	// BaseScore is the score of the base version under the same policy and
	// baseline, or 0 for an added skill.
	BaseScore int `json:"base_score"`
	// Files are the files that differ, sorted by path. Only a Changed skill lists them.
	Files []FileChange `json:"files,omitempty"`
	// NewCapabilities are what the skill can do and its base version could not.
	NewCapabilities []Capability `json:"new_capabilities,omitempty"`
	// Fixed are the base version's findings that are gone, located in that version.
	Fixed []Finding `json:"fixed,omitempty"`
}

// FileChange is a file of a skill that differs from the base.
type FileChange struct {
	// Path is relative to the skill's folder, as Location.File is.
	Path string     `json:"path"`
	Kind ChangeKind `json:"change"`
}

// Altered reports whether the skill holds anything that the base did not.
// Without a comparison, which is a nil change, it does.
func (c *SkillChange) Altered() bool {
	return c == nil || c.Kind == Added || c.Kind == Changed
}

// Touches reports whether a file of the skill holds changed content.
// Without a comparison, which is a nil change, every file does.
func (c *SkillChange) Touches(file string) bool {
	return c == nil || c.Kind == Added ||
		slices.ContainsFunc(c.Files, func(f FileChange) bool { return f.Path == file })
}
