// Package rules holds the rules, a file for each category, and the engine that
// runs them over a skill's facts.
package rules

import (
	"slices"
	"sync"

	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// Rule is everything about one rule. Tests, `skillscan rules`, SARIF help and
// the rule page all derive from it.
type Rule struct {
	ID, Name, Category string
	// Severity and Confidence are for the plain case. A zero Confidence means 0.8.
	Severity   report.Severity
	Confidence float64
	// Summary says what is found, Explanation why it matters, Remediation what to do.
	Summary, Explanation, Remediation string
	// Patterns are regular expressions, each matched within one line of every text.
	Patterns []string
	// Matches must be reported by the rule, and Ignores must not.
	Matches, Ignores []report.Example

	// matched judges a match of Patterns. Without it, every match is reported.
	matched func(p *pass, at source.Place)
	// check reads the skill's facts.
	check func(p *pass)
	// combine runs after every check, and may read their hits.
	combine func(p *pass)
	// covers are the rules whose hits, where they overlap one of this rule and
	// are no worse, are the same act and so are dropped.
	covers []string
}

// Describe returns what a reader is told about the rule.
func (r *Rule) Describe() report.Rule {
	confidence := r.Confidence
	if confidence == 0 {
		confidence = report.Confident
	}
	return report.Rule{
		ID: r.ID, Name: r.Name, Category: r.Category, Severity: r.Severity, Confidence: confidence,
		Summary: r.Summary, Explanation: r.Explanation, Remediation: r.Remediation,
		Matches: r.Matches, Ignores: r.Ignores,
	}
}

// Builtin returns the built-in rules, by category. Do not change them.
var Builtin = sync.OnceValue(func() []Rule {
	return slices.Concat(instructionRules(), behaviourRules(), declarationRules(), contentRules(),
		[]Rule{bannedTerm, unfinishedAnalysis})
})

// category files rules under one name.
func category(name string, rules ...Rule) []Rule {
	for i := range rules {
		rules[i].Category = name
	}
	return rules
}

// in makes one example of each text, as the named file of a skill.
func in(file string, texts ...string) []report.Example {
	examples := make([]report.Example, len(texts))
	for i, text := range texts {
		examples[i] = report.Example{File: file, Text: text}
	}
	return examples
}

// inSkill makes one example of each text, as a SKILL.md.
func inSkill(texts ...string) []report.Example { return in("SKILL.md", texts...) }
