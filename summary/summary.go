// Package summary writes a report as GitHub's Markdown, for a job summary or a pull-request comment.
package summary

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

// The most bytes that GitHub takes.
const (
	JobLimit     = 1 << 20
	CommentLimit = 65_536
)

// Options adapt a summary. The zero value suits a job summary of something that is not a repository.
type Options struct {
	// Limit is the most bytes to write, JobLimit if zero. The least important content is left out first.
	Limit int
	// Accept starts the command that accepts a finding, as "skillscan baseline".
	// Leave it empty if the skills are not in a repository: the summary then speaks of installing them, not of merging.
	Accept string
	// FilesURL, with a slash and a path added, shows a file of the scanned
	// commit, as https://github.com/OWNER/REPO/blob/SHA. Empty means no links.
	FilesURL string
}

// Write gives the result in its first line, then a table of the skills, then each skill's findings, worst first.
func Write(w io.Writer, r *report.Report, options Options) error {
	run := view.Arrange(r)
	limit := cmp.Or(options.Limit, JobLimit)
	p := page{Options: options, noun: run.Noun(), accept: run.Accept(options.Accept)}
	totals := run.Totals()
	if p.noun != "skill" {
		totals = append(totals, "read "+run.Coverage())
	}
	p.printf("## %s\n\n%s\n\n", p.headline(run), escape.Line(strings.Join(totals, " · ")))
	p.controls(run.Changes, limit/8)
	p.warnings(run.Cautions(), limit/8)
	p.advice(run)
	p.table(run.Ranked, limit/4)

	var footer page
	for _, remark := range within(run.Remarks(), limit/8, notice) {
		footer.printf("- %s\n", remark)
	}
	p.sections(run.Ranked, limit-footer.Len()-len(rule))
	if footer.Len() > 0 {
		p.printf("%s%s", rule, footer.String())
	}
	if p.Len() > limit {
		return fmt.Errorf("a summary does not fit in %d bytes", limit)
	}
	_, err := io.WriteString(w, p.String())
	return err
}

const rule = "---\n\n"

// page is Markdown being written.
type page struct {
	strings.Builder
	Options
	// noun is "skill" or "unit".
	noun   string
	accept view.Accept
}

func (p *page) printf(format string, values ...any) { fmt.Fprintf(p, format, values...) }

// headline words the result for a pull request, for a run with no base such as a push, or for skills that somebody may install.
func (p *page) headline(run *view.Run) string {
	icon, merge, check, install := icon(view.Passed), "Ready to merge", "The check passes", "No objection"
	switch {
	case len(run.Ranked) == 0 && !run.OnlyChanged():
		return "⚠️ Nothing was checked: " + run.Tally()
	case run.Advisory():
		icon, merge, check, install = "⚠️", "Unsafe to merge, though the gate is not enforced", "The check would fail, but it is not enforced", "Do not install"
	case run.Gate == report.Fail:
		icon, merge, check, install = "❌", "Do not merge", "The check fails", "Do not install"
	case run.Gate == report.Warn:
		icon, merge, check, install = "⚠️", "Merge with care", "The check passes with warnings", "Install with care"
	case run.Changes != nil && len(run.Changes.Controls) > 0:
		icon, merge = "⚠️", "Merge once you have read its changes to the checks"
	}
	words := merge
	if p.Accept == "" {
		words = install
	} else if run.Changes == nil {
		words = check
	}
	return fmt.Sprintf("%s %s: %s", icon, words, run.Outcomes()+run.Unread())
}

// advice tells the author of a fork, or somebody who has just added skillscan, what to do.
func (p *page) advice(run *view.Run) {
	switch {
	case p.accept.ByMaintainer && run.Gate == report.Fail:
		p.printf("> [!NOTE]\n> **Is this your pull request?** %s\n\n", view.AdviceToFork)
	case p.accept.All != "" && run.Gate != report.Pass:
		p.printf("**New to skillscan?** %s %s\n\n%s\n", view.AdviceOnFirstRun, manualLink, escape.Block("sh", p.accept.All))
	}
}

func icon(outcome view.Outcome) string {
	return [...]string{view.Blocked: "❌", view.OutsidePolicy: "🚫", view.Incomplete: "❔", view.Cautioned: "⚠️", view.Passed: "✅"}[outcome]
}

// within writes as many items as fit in room, and counts the rest.
func within[T any](items []T, room int, write func(T) string) []string {
	const perLine = 8 // for what starts and ends a line
	var lines []string
	for i, item := range items {
		line := write(item)
		if room -= len(line) + perLine; room < 0 {
			return append(lines, "and "+view.Number(len(items)-i)+" more")
		}
		lines = append(lines, line)
	}
	return lines
}

func notice(text string) string {
	const longest = 1000
	return escape.Markdown(view.Clip(text, longest))
}

func (p *page) warnings(texts []string, room int) {
	if len(texts) > 0 {
		p.printf("> [!WARNING]\n> %s\n\n", strings.Join(within(texts, room, notice), "\n>\n> "))
	}
}

func (p *page) controls(changes *report.Changes, room int) {
	if changes == nil || len(changes.Controls) == 0 {
		return
	}
	lines := within(changes.Controls, room, func(c report.ControlChange) string {
		return escape.Code(view.Clip(c.Path, longestPath)) + " " + escape.Markdown(view.Control(c))
	})
	p.printf("> [!IMPORTANT]\n> **This change edits how skills are checked.** Read these files first.\n> - %s\n\n", strings.Join(lines, "\n> - "))
}

// table lists the skills. If there are many, it folds the rows that need no attention.
func (p *page) table(skills []view.Skill, room int) {
	const fewestRows, mostRows = 10, 25
	first := "Skill"
	if p.noun != "skill" {
		first = "Skill or plugin"
	}
	header := "| " + first + " | Gate | Verdict | Score | New findings | Accepted |\n|:--|:--|:--|--:|--:|--:|\n"
	rows := within(skills, room, row)
	open := len(skills)
	if open > fewestRows {
		for open = 0; open < min(mostRows, len(skills)) && skills[open].Notable() && !skills[open].Minor(); {
			open++
		}
	}
	open = min(open, len(rows))
	if open > 0 {
		p.printf("%s| %s |\n\n", header, strings.Join(rows[:open], " |\n| "))
	}
	if open < len(rows) {
		label := view.Count(len(skills)-open, "more row", "more rows")
		if open == 0 {
			label = "All " + view.Count(len(skills), "row", "rows")
		}
		p.printf("<details><summary>%s</summary>\n\n%s| %s |\n\n</details>\n\n", label, header, strings.Join(rows[open:], " |\n| "))
	}
}

func row(s view.Skill) string {
	name, outcome := escape.Cell(view.Clip(s.Identity.Source, longestPath))+view.Tag(s.Skill), s.Outcome()
	if s.History() != "" {
		name += " " + escape.Markdown(string(s.Change.Kind))
	}
	return fmt.Sprintf("%s | %s %s | %s | %d | %d | %d", name, icon(outcome), outcome, s.VerdictText(), s.Risk.Score, len(s.New), s.Accepted)
}
