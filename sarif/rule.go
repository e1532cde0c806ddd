package sarif

import (
	"cmp"
	"strings"

	"github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

// catalogue describes the rules that results use.
//
// GitHub takes an alert's severity from its rule alone, and fails a pull
// request's check on a high one. So a finding that is rated above or below its
// rule gets a rule of its own, such as DC002/low.
type catalogue struct {
	known       map[string]report.Rule
	indexes     map[string]int
	descriptors []*sarif.ReportingDescriptor
}

func newCatalogue(rules []report.Rule) *catalogue {
	c := &catalogue{known: map[string]report.Rule{}, indexes: map[string]int{}, descriptors: []*sarif.ReportingDescriptor{}}
	for _, rule := range rules {
		c.known[rule.ID] = rule
	}
	return c
}

// add returns the rule for a finding.
func (c *catalogue) add(f *report.Finding) (id string, index int) {
	rule, known := c.known[f.ID]
	if id = f.ID; rule.Severity != f.Severity {
		id += "/" + strings.ToLower(string(f.Severity))
	}
	index, described := c.indexes[id]
	if described {
		return id, index
	}
	if !known {
		rule = report.Rule{
			ID: f.ID, Name: f.Name, Category: f.Category, Confidence: f.Confidence,
			Summary: cmp.Or(f.Name, f.ID), Explanation: f.Explanation, Remediation: f.Remediation,
		}
	}
	rule.Severity = f.Severity
	c.indexes[id] = len(c.descriptors)
	c.descriptors = append(c.descriptors, newDescriptor(id, rule, f.Has(report.TagIncomplete)))
	return id, c.indexes[id]
}

// GitHub's limits, in characters.
const (
	longestName        = 255
	longestDescription = 1024
)

func newDescriptor(id string, rule report.Rule, incomplete bool) *sarif.ReportingDescriptor {
	explanation := cmp.Or(rule.Explanation, rule.Summary)
	const accept = "If it is intended, accept it with `skillscan baseline`."
	help := sarif.NewMultiformatMessageString(escape.SARIF(explanation + " " + rule.Remediation + " " + accept)).
		WithMarkdown(escape.SARIF(explanation) + "\n\n**What to do:** " + escape.SARIF(rule.Remediation+" "+accept))
	tags := []string{"security"}
	if rule.Category != "" {
		tags = append(tags, rule.Category)
	}
	if incomplete && rule.Category != report.TagIncomplete {
		tags = append(tags, report.TagIncomplete)
	}
	descriptor := sarif.NewRule(id).
		WithShortDescription(description(rule.Summary)).WithFullDescription(description(explanation)).WithHelp(help).
		WithDefaultConfiguration(sarif.NewReportingConfiguration().WithLevel(level(rule.Severity))).
		WithProperties(sarif.Properties{"tags": tags, "security-severity": securitySeverity(rule.Severity), "precision": precision(rule.Confidence)})
	if rule.Name != "" {
		descriptor.WithName(view.Clip(rule.Name, longestName))
	}
	return descriptor
}

// description clips the text until it fits with its escapes.
func description(text string) *sarif.MultiformatMessageString {
	for length := longestDescription; ; length = length * 3 / 4 {
		if escaped := escape.SARIF(view.Clip(text, length)); len(escaped) <= longestDescription {
			return sarif.NewMultiformatMessageString(escaped)
		}
	}
}

// securitySeverity lies within GitHub's band of the same name.
func securitySeverity(severity report.Severity) string {
	switch severity {
	case report.Critical:
		return "9.5"
	case report.High:
		return "8.0"
	case report.Medium:
		return "5.5"
	}
	return "2.0"
}

func precision(confidence float64) string {
	switch {
	case confidence >= report.Confident:
		return "high"
	case confidence >= 0.6:
		return "medium"
	}
	return "low"
}
