// Package engine runs the rules on a skill, rates their matches, removes duplicates, and
// turns the rest into findings with positions and fingerprints.
package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/judge/facts"
	"github.com/org/skillscan-action/scan/internal/judge/rating"
	"github.com/org/skillscan-action/scan/internal/judge/rules"
	"github.com/org/skillscan-action/scan/internal/known/secret"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// Config adapts the rules to a repository. Its zero value is the default.
type Config struct {
	// TrustedDomains and their subdomains count as local hosts.
	TrustedDomains []string
	// HarmfulTerms are reported wherever they appear.
	HarmfulTerms []string
	// Custom rules run beside the built-in ones.
	Custom []rules.Rule
	// Severities replace the severities of rules. The key is a rule's ID or name.
	Severities map[string]report.Severity
	// Off are the rules that report nothing, by ID or name.
	Off []string
}

// Engine runs one configuration of the rules. It is safe for concurrent use.
type Engine struct {
	config   Config
	rules    []*rules.Rule
	patterns []*patternSet
}

// Result is the outcome of running the rules on a skill.
type Result struct {
	// Name is the skill's declared name, or else its folder's.
	Name string
	// Findings holds every finding, worst first.
	Findings     []report.Finding
	Capabilities []report.Capability
	// Redactor removes the skill's secrets from any text.
	Redactor *secret.Redactor
}

// New checks a configuration and prepares its patterns.
func New(config Config) (*Engine, error) {
	e := &Engine{config: config, rules: pointers(rules.Builtin())}
	for i := range config.Custom {
		if err := e.add(&config.Custom[i]); err != nil {
			return nil, err
		}
	}
	for _, name := range config.Off {
		if e.find(name) == nil && !rules.IsRetired(name) {
			return nil, fmt.Errorf("no rule is called %q", name)
		}
	}
	for name, severity := range config.Severities {
		if e.find(name) == nil && !rules.IsRetired(name) || severity.Points() == 0 {
			return nil, fmt.Errorf("cannot give rule %q the severity %q", name, severity)
		}
	}
	builtin, err := builtinPatterns()
	if err != nil {
		return nil, err
	}
	e.patterns = []*patternSet{builtin}
	own := pointers(config.Custom)
	if len(config.HarmfulTerms) > 0 {
		own = append(own, rules.BannedTerms(config.HarmfulTerms))
	}
	if len(own) > 0 {
		set, err := newPatternSet(own)
		if err != nil {
			return nil, err
		}
		e.patterns = append(e.patterns, set)
	}
	return e, nil
}

func (e *Engine) add(r *rules.Rule) error {
	switch {
	case r.ID == "" || len(r.Patterns) == 0 || r.Summary == "":
		return fmt.Errorf("rule %q needs an ID, a summary and a pattern", r.ID)
	case e.find(r.ID) != nil || r.Name != "" && e.find(r.Name) != nil:
		return fmt.Errorf("rule %q: another rule has that ID or name", r.ID)
	case r.Severity.Points() == 0 || r.Confidence < 0 || r.Confidence > 1:
		return fmt.Errorf("rule %q needs a severity, and a confidence from 0 to 1", r.ID)
	}
	e.rules = append(e.rules, r)
	return nil
}

func (e *Engine) find(idOrName string) *rules.Rule {
	for _, r := range e.rules {
		if r.ID == idOrName || r.Name == idOrName {
			return r
		}
	}
	return nil
}

// hit is a rated match, which does not yet have its position, fingerprint or redaction.
type hit struct {
	rule *rules.Rule
	rules.Match
	rating.Rating
}

// Run applies the rules to one skill.
func (e *Engine) Run(skill *source.Skill) Result {
	s := behaviour.Find(facts.Gather(skill), e.config.TrustedDomains)
	places := map[string][]source.Place{}
	for _, doc := range s.Docs {
		for _, set := range e.patterns {
			s.Guard("pattern", doc, func() { set.find(doc, places) })
		}
	}
	var hits []*hit
	var uses []capability
	s.Guard("capability", nil, func() { uses = capabilities(s) })
	// The rule that reports unfinished analysis runs last, so that it can report a failure of any other rule.
	unfinished := e.find(rules.UnfinishedID)
	for _, r := range e.rules {
		if r != unfinished {
			s.Guard(r.ID, nil, func() { hits = e.apply(r, s, places[r.ID], hits) })
		}
	}
	hits = e.apply(unfinished, s, nil, hits)

	w := newWriter(s.Skill)
	return Result{
		Name:         w.line(cmp.Or(s.Manifest.Name, skill.Folder)),
		Findings:     w.findings(foldGroups(withFormerEvidence(withoutDuplicates(hits)))),
		Capabilities: w.capabilities(uses),
		Redactor:     w.redactor,
	}
}

// apply adds a rule's rated matches to the hits.
func (e *Engine) apply(r *rules.Rule, s *rules.Skill, places []source.Place, hits []*hit) []*hit {
	const mostMatches = 100_000
	if slices.Contains(e.config.Off, r.ID) || slices.Contains(e.config.Off, r.Name) {
		return hits
	}
	matches := rules.Run(r, s, places)
	if len(matches) > mostMatches {
		s.Failures = append(s.Failures, facts.Failure{Cause: fmt.Sprintf("%s has more than %d findings", r.ID, mostMatches)})
		matches = matches[:mostMatches]
	}
	for i := range matches {
		m := &matches[i]
		if m.Action != behaviour.Custom && s.IsVendored(behaviour.Outermost(m.Place).Doc) {
			m.Context |= behaviour.Vendored
		}
		rated := rating.Rate(m)
		if rated.Severity == "" {
			continue
		}
		if r.Severity != "" {
			rated.Level = rating.Level{Severity: r.Severity, Confidence: cmp.Or(r.Confidence, report.Confident)}
		}
		if severity := cmp.Or(e.config.Severities[r.ID], e.config.Severities[r.Name]); severity != "" {
			rated.Severity, rated.Why = severity, "The policy sets this rule's severity."
		}
		m.Message = cmp.Or(m.Message, r.Summary)
		hits = append(hits, &hit{rule: r, Match: *m, Rating: rated})
	}
	return hits
}
