package rules

import (
	"regexp"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// The rules that the engine itself reports.
const (
	unfinishedAnalysisID = "IN001"
	bannedTermID         = "HC100"
)

var unfinishedAnalysis = Rule{
	ID: unfinishedAnalysisID, Name: "unfinished-analysis", Category: "incomplete", Severity: report.Medium,
	Summary:     "An analyser did not finish",
	Explanation: "Part of the skill went unchecked, so it cannot be called safe. This is not a sign of malice.",
	Remediation: "Simplify the file, or review it yourself and accept it in the baseline. If it is ordinary, report the fault to skillscan.",
}

func reportFailures(p *pass) {
	for _, failure := range p.Failures {
		var h *hit
		if failure.Doc != nil {
			h = p.reportFile(failure.Doc.File, source.Note{Member: failure.Doc.Member}, "Not fully checked: "+failure.Cause)
		} else {
			h = p.reportFile(&source.File{Path: "SKILL.md"}, source.Note{}, "Not fully checked: "+failure.Cause)
			for _, file := range p.Files {
				h.resolved = append(h.resolved, file.Path, file.SHA256)
			}
		}
		h.tags = []string{report.TagIncomplete}
	}
}

var bannedTerm = Rule{
	ID: bannedTermID, Name: "banned-term", Category: "harmful_content", Severity: report.High,
	Summary:     "Holds a term that the policy bans",
	Explanation: "The repository's policy lists this term under harmful_terms.",
	Remediation: "Remove the term, or take it off the list.",
}

// bannedTerms returns the rule for the policy's terms, if there are any.
func (e *Engine) bannedTerms() []*Rule {
	if len(e.config.HarmfulTerms) == 0 {
		return nil
	}
	r := bannedTerm
	for _, term := range e.config.HarmfulTerms {
		term = strings.TrimSpace(term)
		words := strings.Join(strings.Fields(regexp.QuoteMeta(term)), `\s+`)
		r.Patterns = append(r.Patterns, "(?i)"+boundary(term[:min(1, len(term))])+words+boundary(term[max(len(term)-1, 0):]))
	}
	return []*Rule{&r}
}

// boundary keeps a term from matching inside a longer word, in scripts that have spaces.
func boundary(edge string) string {
	if edge != "" && (edge[0]|0x20)-'a' < 26 || edge >= "0" && edge <= "9" {
		return `\b`
	}
	return ""
}
