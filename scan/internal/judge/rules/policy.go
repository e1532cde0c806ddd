package rules

import (
	"regexp"
	"strings"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
)

var bannedTerm = Rule{
	ID: "HC100", Name: "banned-term", Category: "harmful_content",
	Summary:     "Contains a term that the policy bans",
	Explanation: "The repository's policy lists this term under harmful_terms.",
	Remediation: "Remove the term, or take it off the list.",
	actions:     of(behaviour.Custom),
}

// BannedTerms returns the rule that reports a policy's terms.
func BannedTerms(terms []string) *Rule {
	r := bannedTerm
	for _, term := range terms {
		term = strings.TrimSpace(term)
		words := strings.Join(strings.Fields(regexp.QuoteMeta(term)), `\s+`)
		r.Patterns = append(r.Patterns, "(?i)"+boundary(term[:min(1, len(term))])+words+boundary(term[max(len(term)-1, 0):]))
	}
	return &r
}

// boundary keeps a term from matching inside a longer word. It applies only to ASCII letters
// and digits, because languages such as Chinese put no spaces between words.
func boundary(edge string) string {
	if edge != "" && (edge[0]|0x20)-'a' < 26 || edge >= "0" && edge <= "9" {
		return `\b`
	}
	return ""
}
