// Package report holds what a scan found, and the formula that turns findings
// into a score, a verdict and a gate. Its types are the JSON report.
package report

import "strings"

// Version is the version of the JSON report's format.
const Version = 1

// Report is the result of one run.
type Report struct {
	Version int `json:"version"`
	// ScannerVersion is the version of skillscan that made the report.
	ScannerVersion string `json:"scanner_version,omitempty"`
	// Commit is the commit that was checked out, if a repository was checked.
	Commit string `json:"commit,omitempty"`
	// PolicyDigest identifies the policy that was used, with the files that it names. It is empty without a policy.
	PolicyDigest string  `json:"policy_digest,omitempty"`
	Gate         Gate    `json:"gate"`
	Skills       []Skill `json:"skills"`
	// Notices tell a person about the run itself: no skills found, an expired
	// baseline entry, why there was no review.
	Notices []Notice `json:"notices,omitempty"`
	// Changes is set when the run was compared with a base commit.
	Changes *Changes `json:"changes,omitempty"`
	// Review is set when a model was asked.
	Review *ReviewRun `json:"review,omitempty"`
}

// New gathers assessed skills into a report whose gate is the worst of theirs.
func New(skills []Skill) *Report {
	r := &Report{Version: Version, Gate: Pass, Skills: skills}
	if skills == nil {
		r.Skills = []Skill{}
	}
	for i := range skills {
		r.Gate = r.Gate.Worse(skills[i].Gate)
	}
	return r
}

// Notice is one sentence about the run. It may quote untrusted text.
type Notice struct {
	Warning bool   `json:"warning"`
	Text    string `json:"text"`
}

// Skill is the result for one unit: a skill, a plugin or a project.
type Skill struct {
	Identity     Identity     `json:"skill"`
	Gate         Gate         `json:"gate"`
	Verdict      Verdict      `json:"verdict"`
	Risk         Risk         `json:"risk_assessment"`
	Findings     []Finding    `json:"issues"`
	Capabilities []Capability `json:"capabilities"`
	Components   []Component  `json:"components"`
	Assessment   *Assessment  `json:"overall_assessment"`
	Change       *SkillChange `json:"change,omitempty"`
	Metadata     Metadata     `json:"metadata"`
	// Remote lists the plugins that the unit's marketplaces only point to.
	Remote []RemoteEntry `json:"remote_entries,omitempty"`
	// Upstream is set if the unit belongs to such a plugin.
	Upstream *Upstream `json:"upstream,omitempty"`
	// Signature is the result of checking the unit's skill.oms.sig. Package scan does not check it.
	Signature Signature `json:"signature,omitzero"`

	// FormerDigest is the digest that the first release gave this skill. It is
	// set only if a policy or a baseline holds a digest that does not match.
	FormerDigest string `json:"-"`
	// HookCapabilities are what a plugin's hooks and servers can do. It is set only if a policy needs it.
	HookCapabilities []Capability `json:"-"`
}

// Kind is the sort of unit that a result is for.
type Kind string

// A folder is one unit at most, of the first kind that fits it.
const (
	// KindSkill is a folder with a SKILL.md, and all that is in it.
	KindSkill Kind = "skill"
	// KindPlugin is what a plugin has beside its skills: commands, subagents, hooks, servers and programs.
	KindPlugin Kind = "plugin"
	// KindProject is what agents load from any other folder, such as CLAUDE.md, rules and settings.
	KindProject Kind = "project"
)

// IsSkill reports whether the unit is a skill. A result with no kind is one.
func (s *Skill) IsSkill() bool { return s.Identity.Kind == KindSkill || s.Identity.Kind == "" }

// MainFile is where a finding on the whole unit is shown: its SKILL.md, or else its first file.
func (s *Skill) MainFile() string {
	for _, c := range s.Components {
		if strings.EqualFold(c.Path, "SKILL.md") {
			return c.Path
		}
	}
	for _, c := range s.Components {
		if !strings.HasPrefix(c.Path, "../") && (!s.IsSkill() || len(s.Components) == 1) {
			return c.Path
		}
	}
	return "SKILL.md"
}

// Identity says which unit, and which version of it, was scanned.
type Identity struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Source is the unit's folder as reached from the working directory.
	Source string `json:"source"`
	// Digest covers the path and content of every file that belongs to the skill.
	Digest string `json:"digest"`
	// Dir is the skill's folder within the scanned root.
	Dir string `json:"-"`
}

// Metadata describes how a skill was scanned.
type Metadata struct {
	// Incomplete says that instructions or code went unread.
	Incomplete bool `json:"incomplete,omitempty"`
	// FailOn is the threshold that the gate was decided with, unless it is the default.
	FailOn FailOn `json:"fail_on,omitempty"`
	// Missing says that the policy pins this skill, and the repository does not have it.
	Missing bool `json:"missing,omitempty"`
	// LLMError says why a review that was due gave no result.
	LLMError string `json:"llm_error,omitempty"`
}

// Component is one file of a unit, and says how much of it was analysed.
type Component struct {
	// Path has any secret masked. File is the same path as it can be opened, and is never shown.
	Path       string   `json:"path"`
	File       string   `json:"-"`
	Type       string   `json:"type"`
	Size       int64    `json:"size"`
	Executable bool     `json:"executable,omitempty"`
	Analysis   Analysis `json:"analysis"`
	// Reason says why the analysis was not full.
	Reason string `json:"reason,omitempty"`
}

// Analysis is how much of a file was analysed.
type Analysis string

// The degrees of analysis.
const (
	Full    Analysis = "full"
	Partial Analysis = "partial"
	None    Analysis = "none"
)

// Capability is something a skill can do. It scores nothing.
type Capability struct {
	Kind  CapabilityKind `json:"kind"`
	Value string         `json:"value"`
	// File and Line are the first place that needs it.
	File string `json:"file"`
	Line int    `json:"line"`
	// Sensitive marks credentials, secret variables and unasked runs.
	Sensitive bool `json:"sensitive,omitempty"`
	// Range is the versions that a manifest allows of a Package whose Value has none, such as "^4.1.2".
	Range string `json:"-"`
}

// CapabilityKind is the sort of thing that a capability names.
type CapabilityKind string

// The kinds of capability.
const (
	Host    CapabilityKind = "host"
	Env     CapabilityKind = "env"
	Path    CapabilityKind = "path"
	Program CapabilityKind = "program"
	// Package values read "ecosystem:name" or "ecosystem:name@version", with OSV's ecosystem names.
	Package CapabilityKind = "package"
	Tool    CapabilityKind = "tool"
	Autorun CapabilityKind = "autorun"
)
