package scan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/org/skillscan-action/scan/internal/judge/engine"
	"github.com/org/skillscan-action/scan/internal/judge/rules"
	"github.com/org/skillscan-action/scan/internal/read/unwrap"
	"github.com/org/skillscan-action/scan/report"
)

// Profile is a set of rules and limits, ready for use by many scans at once. NewProfile makes one.
type Profile struct {
	engine *engine.Engine
	Limits Limits
}

// Limits bound the work on one skill, which is incomplete past any of them. A zero field means its default.
type Limits struct {
	// FileSize is the most bytes in one file or member, media aside: 32 MiB.
	// All the text of a skill may come to four times as much.
	FileSize int64
	// Files counts files and the members of archives: 50,000.
	Files int
	// Nesting is the most layers of archives and encodings around one text: 10.
	Nesting int
	// Expansion is the most bytes that decompression may add: 64 MiB.
	Expansion int64
	// Findings is how many Cap keeps: 1,000.
	Findings int
}

const (
	defaultFileSize  = 32 << 20
	defaultFiles     = 50_000
	defaultNesting   = 10
	defaultExpansion = 64 << 20
	defaultFindings  = 1000
)

func (l Limits) forReading() unwrap.Limits {
	return unwrap.Limits{
		FileSize: cmp.Or(l.FileSize, defaultFileSize), Files: cmp.Or(l.Files, defaultFiles),
		Nesting: cmp.Or(l.Nesting, defaultNesting), Expansion: cmp.Or(l.Expansion, defaultExpansion),
	}
}

// RuleConfig adapts the rules. Its zero value is the default.
type RuleConfig = engine.Config

// Rule is a rule of your own: give it an ID, a severity, a summary and patterns.
type Rule = rules.Rule

// NewProfile checks a configuration and prepares it.
func NewProfile(config RuleConfig, limits Limits) (*Profile, error) {
	if min(limits.FileSize, limits.Expansion) < 0 || min(limits.Files, limits.Nesting, limits.Findings) < 0 {
		return nil, errors.New("a limit cannot be negative")
	}
	judge, err := engine.New(config)
	if err != nil {
		return nil, err
	}
	return &Profile{judge, limits}, nil
}

var defaultProfile = sync.OnceValues(func() (*Profile, error) { return NewProfile(RuleConfig{}, Limits{}) })

// Rules describes the built-in rules.
func Rules() []report.Rule {
	builtin := rules.Builtin()
	described := make([]report.Rule, len(builtin))
	for i := range builtin {
		described[i] = builtin[i].Describe()
	}
	return described
}

// IsRetired reports whether an earlier release had a rule with this ID or name. A configuration may still name it, to no effect.
func IsRetired(idOrName string) bool { return rules.IsRetired(idOrName) }

// Cap applies the findings limit to an assessed skill, once its findings have their status.
// It keeps the new ones before the rest, worst first, and leaves the score as it is.
// If a new one has to go, the skill is incomplete.
func (p *Profile) Cap(skill *report.Skill) {
	limit := cmp.Or(p.Limits.Findings, defaultFindings)
	if len(skill.Findings) <= limit {
		return
	}
	standing := func(f report.Finding) int {
		return slices.Index([]report.Status{report.StatusNew, report.StatusExisting, report.StatusAccepted}, f.Status)
	}
	slices.SortFunc(skill.Findings, func(a, b report.Finding) int {
		return cmp.Or(standing(a)-standing(b), report.WorstFirst(a, b))
	})
	dropped := skill.Findings[limit:]
	skill.Findings = slices.Clone(skill.Findings[:limit])
	if dropped[0].Status == report.StatusNew {
		message := fmt.Sprintf("%d more findings are left out, past the limit of %d", len(dropped), limit)
		skill.Findings = append(skill.Findings, incomplete(rules.TooManyFindingsID, message, skill.Identity.Digest))
		skill.Findings[limit].Location.File = skill.MainFile()
		skill.Gate, skill.Metadata.Incomplete = report.Fail, true
		if skill.Verdict == report.Safe {
			skill.Verdict, skill.Risk.Recommendation = report.Caution, report.Caution
		}
	}
	slices.SortFunc(skill.Findings, report.WorstFirst)
}
