package rules

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/org/skillscan-action/scan/internal/judge/facts"
	"github.com/org/skillscan-action/scan/internal/known/secret"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/prefilter"
	"github.com/org/skillscan-action/scan/report"
)

// Config adapts the rules to a repository. Its zero value is the default.
type Config struct {
	// TrustedDomains, with their subdomains, are no strangers.
	TrustedDomains []string
	// HarmfulTerms are reported wherever they appear.
	HarmfulTerms []string
	// Custom rules run beside the built-in ones.
	Custom []Rule
	// Severities replace those of rules, by ID or name.
	Severities map[string]report.Severity
	// Off are the rules that report nothing, by ID or name.
	Off []string
}

// Engine runs one configuration of the rules. It is safe for concurrent use.
type Engine struct {
	config   Config
	rules    []*Rule
	patterns []*patternSet
}

// Result is what the rules make of a skill.
type Result struct {
	// Name is the skill's declared name, or else its folder's.
	Name string
	// Findings are all of them, worst first.
	Findings     []report.Finding
	Capabilities []report.Capability
	// Redactor knows the skill's secrets.
	Redactor *secret.Redactor
}

// New checks a configuration and prepares its patterns.
func New(config Config) (*Engine, error) {
	e := &Engine{config: config, rules: pointers(Builtin())}
	for i := range config.Custom {
		if err := e.add(&config.Custom[i]); err != nil {
			return nil, err
		}
	}
	for _, name := range config.Off {
		if e.find(name) == nil {
			return nil, fmt.Errorf("no rule is called %q", name)
		}
	}
	for name, severity := range config.Severities {
		if e.find(name) == nil || severity.Points() == 0 {
			return nil, fmt.Errorf("cannot give rule %q the severity %q", name, severity)
		}
	}
	builtin, err := builtinPatterns()
	if err != nil {
		return nil, err
	}
	e.patterns = []*patternSet{builtin}
	if own := append(pointers(config.Custom), e.bannedTerms()...); len(own) > 0 {
		set, err := newPatternSet(own)
		if err != nil {
			return nil, err
		}
		e.patterns = append(e.patterns, set)
	}
	return e, nil
}

func (e *Engine) add(r *Rule) error {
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

func (e *Engine) find(idOrName string) *Rule {
	for _, r := range e.rules {
		if r.ID == idOrName || r.Name == idOrName {
			return r
		}
	}
	return nil
}

// Run judges one skill.
func (e *Engine) Run(skill *source.Skill) Result {
	p := &pass{Skill: facts.Gather(skill, sieve()), config: &e.config, counts: map[*Rule]int{}}
	for _, doc := range p.Docs {
		for _, set := range e.patterns {
			p.Guard("pattern", doc, func() { set.run(p, doc) })
		}
	}
	e.each(p, func(r *Rule) func(*pass) { return r.check })
	p.Guard("setting", nil, p.weighSettings)
	e.each(p, func(r *Rule) func(*pass) { return r.combine })
	p.Guard("setting", nil, p.weighSettings)
	var capabilities []capability
	p.Guard("capability", nil, func() { capabilities = p.capabilities() })
	p.rule = e.find(unfinishedAnalysisID)
	reportFailures(p)

	hits := slices.DeleteFunc(p.hits, func(h *hit) bool {
		return slices.Contains(e.config.Off, h.rule.ID) || slices.Contains(e.config.Off, h.rule.Name)
	})
	for _, h := range hits {
		if severity := cmp.Or(e.config.Severities[h.rule.ID], e.config.Severities[h.rule.Name]); severity != "" {
			h.rate(severity, h.confidence, "The policy sets this rule's severity.")
		}
	}
	w := newWriter(p.Skill)
	return Result{
		Name:         w.line(cmp.Or(p.Manifest.Name, skill.Folder)),
		Findings:     w.findings(oncePerAct(hits)),
		Capabilities: w.capabilities(capabilities),
		Redactor:     w.redactor,
	}
}

func (e *Engine) each(p *pass, phase func(*Rule) func(*pass)) {
	for _, p.rule = range e.rules {
		if run := phase(p.rule); run != nil {
			p.Guard(p.rule.ID, nil, func() { run(p) })
		}
	}
}

func pointers(rules []Rule) []*Rule {
	all := make([]*Rule, len(rules))
	for i := range rules {
		all[i] = &rules[i]
	}
	return all
}

// patternSet is the patterns of several rules behind one prefilter.
type patternSet struct {
	set    *prefilter.Set
	owners []*Rule
}

var builtinPatterns = sync.OnceValues(func() (*patternSet, error) { return newPatternSet(pointers(Builtin())) })

var sieve = sync.OnceValue(func() *prefilter.Sieve {
	builtin, _ := builtinPatterns() // New has seen any error
	return facts.NewSieve(builtin.set.Words(), hiderWords())
})

func newPatternSet(rules []*Rule) (*patternSet, error) {
	var patterns []string
	var owners []*Rule
	for _, r := range rules {
		patterns = append(patterns, r.Patterns...)
		owners = append(owners, slices.Repeat([]*Rule{r}, len(r.Patterns))...)
	}
	set, err := prefilter.New(patterns)
	return &patternSet{set, owners}, err
}

func (s *patternSet) run(p *pass, doc *source.Document) {
	for _, match := range s.set.Find(doc.Text, doc.Sifted) {
		at := source.Place{Doc: doc, Span: source.Span{Start: match.Start, End: match.End}}
		if p.rule = s.owners[match.Pattern]; p.rule.matched != nil {
			p.rule.matched(p, at)
		} else {
			p.report(at, p.rule.Summary)
		}
	}
}
