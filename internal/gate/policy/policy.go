// Package policy reads .skillscan.yml, and says what it means for each skill.
package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// Policy is a repository's settings. Once its excludes, signers, places and links are set, it is safe for concurrent use.
type Policy struct {
	*content
	// Places gives, for some folders, another folder whose settings apply instead.
	Places map[string]string
	// Links lists, for each folder, the symlinks that lead to it.
	Links map[string][]string
	// tops are the arguments of At.
	tops []string
}

// content is what the policy's files say.
type content struct {
	// Notes tell the user about lines of the file that have no effect.
	Notes []string
	// Files are the other files that the policy names, as they were given to ReadFile.
	Files []string
	// Digest covers the text of the policy and of Files. It is empty if there is no policy file.
	Digest string

	excludes globs
	sections []*section
	// topLevels are the numbers of the sections that apply to every skill, one for each file, extended files first.
	topLevels []int
	// everywhere holds the signers that the command line adds.
	everywhere section
	// matches finds the entries of skills that cover a folder.
	matches globs

	mutex sync.Mutex
	// profiles holds one profile for each combination of sections.
	profiles map[string]*scan.Profile
}

// section is the settings for some skills. Lists add to those of earlier sections; the rest replaces.
type section struct {
	// standalone drops what earlier sections set.
	standalone bool
	excluded   bool
	failOn     report.FailOn
	domains    []string
	terms      []string
	custom     []scan.Rule
	levels     map[string]level
	limits     scan.Limits
	signers    [][]byte
	allowed    map[report.CapabilityKind]*allowance
	// allowedFor are the kinds of unit that the key "for" names.
	allowedFor []report.Kind
	digest     string
	// globs are those of match, and line is where the entry starts.
	globs globs
	line  int
}

// level is what a rule, by ID, is set to: a severity or one of these.
type level string

const (
	levelOff     level = "OFF"
	levelDefault level = "DEFAULT"
)

// AddExcludes leaves out the skills that the globs match, besides those that the file does.
func (p *Policy) AddExcludes(patterns []string) error {
	for _, pattern := range patterns {
		if err := p.excludes.add(pattern, 0); err != nil {
			return fmt.Errorf("exclude: %w", err)
		}
	}
	return nil
}

// Excludes reports whether the skill in a folder is left out.
func (p *Policy) Excludes(dir string) bool {
	return len(p.covering(&p.excludes, dir)) > 0 || slices.ContainsFunc(p.applying(dir), func(n int) bool { return p.sections[n].excluded })
}

// Exempts reports whether nothing in the skill in a folder can fail a run.
func (p *Policy) Exempts(dir string) bool {
	return p.Excludes(dir) || p.FailOn(dir) == report.FailOnNever
}

// covering returns the numbers of the globs that cover a folder.
func (p *Policy) covering(g *globs, dir string) []int {
	if len(g.all) == 0 {
		return nil
	}
	return g.covering(p.Paths(dir))
}

// applying returns the numbers of the sections for the skill in a folder, in the file's order.
func (p *Policy) applying(dir string) []int {
	numbers := slices.Concat(p.topLevels, p.covering(&p.matches, dir))
	for i, n := range slices.Backward(numbers) {
		if p.sections[n].standalone {
			return numbers[i:]
		}
	}
	return numbers
}

// FailOn returns the threshold for the skill in a folder, or "" if the policy sets none.
func (p *Policy) FailOn(dir string) (failOn report.FailOn) {
	for _, n := range p.applying(dir) {
		failOn = cmp.Or(p.sections[n].failOn, failOn)
	}
	return failOn
}

// Profile returns how to scan the skill in a folder, or nil if it is excluded.
func (p *Policy) Profile(dir string) (*scan.Profile, error) {
	if p.Excludes(dir) {
		return nil, nil
	}
	numbers := slices.DeleteFunc(p.applying(dir), func(n int) bool { return !p.sections[n].tunesScan() })
	key := fmt.Sprint(numbers)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.profiles[key] == nil {
		profile, err := p.newProfile(numbers)
		if err != nil {
			return nil, err
		}
		p.profiles[key] = profile
	}
	return p.profiles[key], nil
}

func (s *section) tunesScan() bool {
	return len(s.domains)+len(s.terms)+len(s.custom)+len(s.levels) > 0 || s.limits != scan.Limits{}
}

func (p *Policy) newProfile(numbers []int) (*scan.Profile, error) {
	config := scan.RuleConfig{Severities: map[string]report.Severity{}}
	var limits scan.Limits
	levels := map[string]level{}
	for _, n := range numbers {
		s := p.sections[n]
		config.TrustedDomains = append(config.TrustedDomains, s.domains...)
		config.HarmfulTerms = append(config.HarmfulTerms, s.terms...)
		config.Custom = append(config.Custom, s.custom...)
		maps.Copy(levels, s.levels)
		limits = scan.Limits{
			FileSize: cmp.Or(s.limits.FileSize, limits.FileSize), Files: cmp.Or(s.limits.Files, limits.Files),
			Nesting: cmp.Or(s.limits.Nesting, limits.Nesting), Expansion: cmp.Or(s.limits.Expansion, limits.Expansion),
			Findings: cmp.Or(s.limits.Findings, limits.Findings),
		}
	}
	if len(levels) == 0 {
		return scan.NewProfile(config, limits)
	}
	// A level may be for a custom rule that only other skills have.
	for _, rule := range appendDescribed(scan.Rules(), config.Custom) {
		switch set := levels[rule.ID]; set {
		case "", levelDefault:
		case levelOff:
			config.Off = append(config.Off, rule.ID)
		default:
			config.Severities[rule.ID] = report.Severity(set)
		}
	}
	return scan.NewProfile(config, limits)
}

// Rules describes the rules that enforce a policy, and this policy's custom rules.
func (p *Policy) Rules() []report.Rule {
	rules := Rules()
	for _, s := range p.sections {
		rules = appendDescribed(rules, s.custom)
	}
	return rules
}

func appendDescribed(described []report.Rule, rules []scan.Rule) []report.Rule {
	for i := range rules {
		described = append(described, rules[i].Describe())
	}
	return described
}
