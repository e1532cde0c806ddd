// Package scan finds the agent skills in a file system and judges each. It
// does no network I/O, starts no process, and reads nothing outside the root.
package scan

import (
	"context"
	"errors"
	"io/fs"

	"github.com/org/skillscan-action/scan/internal/rules"
	"github.com/org/skillscan-action/scan/report"
)

// Options adapt a scan. The zero value scans every skill with the defaults.
type Options struct {
	// Profile returns how to scan the skill in a folder of the root: nil leaves it out.
	Profile func(dir string) (*Profile, error)
	// Prefix is the root as reached from the working directory. It starts each skill's Source.
	Prefix string
	// Progress is called, never concurrently, as each skill is done.
	Progress func(done, total int)
}

// Profile is a set of rules and limits, ready for use by many scans at once.
type Profile struct {
	engine *rules.Engine
	Limits Limits
}

// Limits bound the work on one skill. A zero field means its default.
type Limits struct {
	FileSize  int64
	Files     int
	Nesting   int
	Expansion int64
	Findings  int
}

// RuleConfig adapts the rules. Its zero value is the default.
type RuleConfig = rules.Config

// Rule is a rule of your own: give it an ID, a severity, a summary and patterns.
type Rule = rules.Rule

// NewProfile checks a configuration and prepares it.
func NewProfile(config RuleConfig, limits Limits) (*Profile, error) {
	engine, err := rules.New(config)
	return &Profile{engine, limits}, err
}

// Rules describes the built-in rules.
func Rules() []report.Rule {
	builtin := rules.Builtin()
	described := make([]report.Rule, len(builtin))
	for i := range builtin {
		described[i] = builtin[i].Describe()
	}
	return described
}

// Discover returns, sorted, the folders at or under dir that hold a SKILL.md.
func Discover(_ fs.FS, _ string) ([]string, error) { return nil, errors.ErrUnsupported }

// Skills scans the given folders of the root, each as one skill, whether or
// not it holds a SKILL.md. Results are assessed, in order, and keep every finding.
func Skills(_ context.Context, _ fs.FS, _ []string, _ Options) ([]report.Skill, error) {
	return nil, errors.ErrUnsupported
}
