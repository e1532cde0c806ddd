// Package rules holds the built-in rules, in one file for each category. A rule is a pure function from a skill's
// facts to matches. It does not see another rule's matches, and it sets no severity: package rating does that.
package rules

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/judge/rating"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
	"github.com/org/skillscan-action/scan/report"
)

type (
	// Skill is what a rule reads.
	Skill = behaviour.Skill
	// Match is a behaviour that a rule reports. If it has no message, the finding shows the rule's summary.
	Match = behaviour.Behaviour

	matcher = func(s *Skill) []Match
	step    = behaviour.Step
)

// Rule defines one rule. Its tests, `skillscan rules`, the help in SARIF and docs/rules.md are all generated from it.
type Rule struct {
	ID, Name, Category string
	// Severity and Confidence rate a custom rule's findings. A zero Confidence means 0.8.
	Severity   report.Severity
	Confidence float64
	// Summary says what is found, Explanation why it matters, Remediation what to do.
	Summary, Explanation, Remediation string
	// Patterns are regular expressions, each matched within one line of every text.
	Patterns []string
	// Matches are examples that the rule must report, and Ignores are examples that it must not.
	Matches, Ignores []report.Example

	// actions lists the actions that a built-in rule's matches can have. The usual one comes first.
	actions []behaviour.Action
	// match finds matches in the skill's facts. It may be nil.
	match matcher
	// matchPattern turns a match of Patterns into matches of the rule. If it is nil, each one is
	// reported as code with the first action.
	matchPattern func(s *Skill, at source.Place) []Match
	// covers lists the IDs of rules that this one makes unnecessary. Where their findings
	// overlap one of this rule, the engine removes them, unless they are more severe.
	covers []string
}

// Run returns a rule's matches in a skill, given the places where its Patterns match.
func Run(r *Rule, s *Skill, places []source.Place) (found []Match) {
	for _, at := range places {
		switch {
		case r.matchPattern != nil:
			found = append(found, r.matchPattern(s, at)...)
		case len(r.actions) == 0 || r.actions[0] == behaviour.Custom:
			found = append(found, behaviour.New(behaviour.Custom, at, ""))
		default:
			found = append(found, s.OfCode(r.actions[0], at, nowhere, ""))
		}
	}
	if r.match != nil {
		found = append(found, r.match(s)...)
	}
	return found
}

// Covered returns the IDs of the rules that a rule covers.
func Covered(r *Rule) []string { return r.covers }

// Describe returns what a reader is told about the rule.
func (r *Rule) Describe() report.Rule {
	plain, severities := rating.Level{Severity: r.Severity, Confidence: cmp.Or(r.Confidence, report.Confident)}, []report.Severity(nil)
	if len(r.actions) > 0 {
		plain, severities = rating.Plain(r.actions[0]), rating.Severities(r.actions...)
	}
	return report.Rule{
		ID: r.ID, Name: r.Name, Category: r.Category, Severity: plain.Severity, Confidence: plain.Confidence, Severities: severities,
		Summary: r.Summary, Explanation: r.Explanation, Remediation: r.Remediation,
		Matches: r.Matches, Ignores: r.Ignores,
	}
}

// Builtin returns the built-in rules, by category. Do not change them.
var Builtin = sync.OnceValue(func() []Rule {
	return slices.Concat(
		injectionRules(), harmRules(), lureRules(), agentAbuseRules(), sabotageRules(), covertRules(), chainRules(),
		credentialRules(), exfiltrationRules(), commandRules(), containerRules(), persistenceRules(), dormantRules(), malwareRules(),
		agencyRules(), secretRules(), linkRules(), unicodeRules(), autorunRules(), metadataRules(), authoringRules(), privilegeRules(), dependencyRules(),
		encodingRules(), supplyChainRules(), unreadRules(), []Rule{bannedTerm})
})

// IsRetired reports whether an ID or a name belongs to a rule that has been removed. A
// policy may still name such a rule.
func IsRetired(idOrName string) bool {
	return wordlist.Has("ch009 takeover", strings.ToLower(idOrName))
}

func of(actions ...behaviour.Action) []behaviour.Action { return actions }

// category sets the category of each rule.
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
