package rules

import (
	"cmp"
	"regexp"
	"slices"
	"testing"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/judge/facts"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// A rule's regular expression is needed if one of the rule's examples is reported only through it.
func TestEveryPatternIsNeeded(t *testing.T) {
	for _, rule := range Builtin() {
		for i, pattern := range rule.Patterns {
			isOnlyWay := func(example report.Example) bool {
				others := slices.Delete(slices.Clone(rule.Patterns), i, i+1)
				return reports(rule, rule.Patterns, example) && !reports(rule, others, example)
			}
			if !slices.ContainsFunc(rule.Matches, isOnlyWay) {
				t.Errorf("%s has no example that needs %s", rule.ID, pattern)
			}
		}
	}
}

func reports(rule Rule, patterns []string, example report.Example) bool {
	file := &source.File{Path: example.File}
	doc := &source.Document{File: file, Text: example.Text, Language: cmp.Or(filetype.Named(example.File), source.Text)}
	file.Documents = []*source.Document{doc}
	var places []source.Place
	for _, pattern := range patterns {
		if at := regexp.MustCompile(pattern).FindStringIndex(doc.Text); at != nil {
			places = append(places, source.Place{Doc: doc, Span: source.Span{Start: at[0], End: at[1]}})
		}
	}
	return len(Run(&rule, behaviour.Find(facts.Gather(&source.Skill{Files: []*source.File{file}}), nil), places)) > 0
}
