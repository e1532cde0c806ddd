package terminal

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

// ListRules prints a line for each rule, by category.
func ListRules(w io.Writer, rules []report.Rule, options Options) error {
	p := newPrinter(w, options)
	for _, group := range byCategory(rules) {
		p.line(span{bold, heading(group[0].Category)})
		var rows [][]span
		for _, rule := range group {
			rows = append(rows, []span{{plain, "  " + rule.ID}, severity(rule), {plain, rule.Name}, {dim, rule.Summary}})
		}
		p.table(rows)
		p.line()
	}
	p.line(span{plain, "Run `skillscan rules ID` for a rule's reasons and examples."})
	return p.Flush()
}

// ExplainRule prints a rule's description, advice and examples.
func ExplainRule(w io.Writer, rule report.Rule, options Options) error {
	p := newPrinter(w, options)
	p.line(span{bold, strings.TrimSpace(rule.ID+" "+rule.Name) + ": " + rule.Summary})
	p.line(span{severity(rule).style, severities(rule)}, span{plain, " · " + rule.Category})
	p.line()
	p.paragraph(span{}, rule.Explanation)
	p.line()
	p.paragraph(span{bold, "What to do: "}, rule.Remediation)
	examples := func(title span, examples []report.Example) {
		if len(examples) > 0 {
			p.line()
			p.line(title)
		}
		for _, example := range examples {
			p.line(span{blue, "  ┌ "}, span{dim, example.File})
			for _, line := range exampleLines(example) {
				p.line(span{blue, "  │ "}, span{plain, line})
			}
		}
	}
	examples(span{red, "Reported"}, rule.Matches)
	examples(span{green, "Not reported"}, rule.Ignores)
	return p.Flush()
}

// RulePage writes the manual's page of rules, in Markdown.
func RulePage(w io.Writer, rules []report.Rule) error {
	p := newPrinter(w, Options{})
	fmt.Fprint(p, "# Rules\n\n<!-- Generated from the rules themselves: edit those, not this page. -->\n\n"+
		"Look up a finding here by its ID. Each rule lists every severity that its findings can have, and each finding says why it has its own; "+
		"[Rating](rating.md) explains how that is decided. "+
		"A [policy](policy.md) names a rule by its ID or its name. `skillscan rules ID` shows all of a rule's examples.\n")
	for _, group := range byCategory(rules) {
		fmt.Fprintf(p, "\n## %s\n\n| Rule | Severity | Finds |\n|---|---|---|\n", heading(group[0].Category))
		for _, rule := range group {
			title := strings.TrimSpace(rule.ID + " " + rule.Name)
			fmt.Fprintf(p, "| [%s](#%s) | %s | %s |\n", title, strings.ReplaceAll(strings.ToLower(title), " ", "-"),
				severities(rule), strings.ReplaceAll(escape.Markdown(rule.Summary), "|", `\|`))
		}
		for _, rule := range group {
			fmt.Fprintf(p, "\n### %s\n\n%s. Severity: %s.\n\n%s\n\n**What to do:** %s\n", strings.TrimSpace(rule.ID+" "+rule.Name),
				escape.Markdown(rule.Summary), severities(rule), escape.Markdown(rule.Explanation), escape.Markdown(rule.Remediation))
			firstExample := func(verdict string, examples []report.Example) {
				if len(examples) > 0 {
					fmt.Fprintf(p, "\n%s, in %s:\n\n%s", verdict, escape.Code(examples[0].File), escape.Block("text", exampleLines(examples[0])...))
				}
			}
			firstExample("Reported", rule.Matches)
			firstExample("Not reported", rule.Ignores)
		}
	}
	return p.Flush()
}

// exampleLines shortens an example that is padded or binary.
func exampleLines(example report.Example) []string {
	const mostLines, longestLine = 16, 200
	lines := strings.Split(strings.TrimSuffix(example.Text, "\n"), "\n")
	if len(lines) > mostLines {
		lines = append(lines[:mostLines], "…")
	}
	for i := range lines {
		lines[i] = view.Clip(escape.Line(lines[i]), longestLine)
	}
	return lines
}

func severity(rule report.Rule) span {
	label := strings.ToLower(string(rule.Severity))
	return span{styleOf(label), label}
}

// severities lists all that a rule's findings can have, as in "critical, high or medium".
func severities(rule report.Rule) string {
	list := severity(rule).text
	for i, s := range rule.Severities {
		switch label := strings.ToLower(string(s)); i {
		case 0:
			list = label
		case len(rule.Severities) - 1:
			list += " or " + label
		default:
			list += ", " + label
		}
	}
	return list
}

func heading(category string) string {
	first := min(len(category), 1)
	return strings.ToUpper(category[:first]) + strings.ReplaceAll(category[first:], "_", " ")
}

// byCategory groups rules, each group in order of ID and the groups in order of first mention.
func byCategory(rules []report.Rule) [][]report.Rule {
	var groups [][]report.Rule
	for _, rule := range rules {
		at := slices.IndexFunc(groups, func(group []report.Rule) bool { return group[0].Category == rule.Category })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], rule)
	}
	for _, group := range groups {
		slices.SortFunc(group, func(a, b report.Rule) int { return strings.Compare(a.ID, b.ID) })
	}
	return groups
}
