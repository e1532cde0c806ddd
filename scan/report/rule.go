package report

// Rule is what a reader is told about a rule.
type Rule struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Category string `json:"category"`
	// Severity and Confidence are those of the ordinary case.
	Severity    Severity `json:"severity"`
	Confidence  float64  `json:"confidence"`
	Summary     string   `json:"summary"`
	Explanation string   `json:"explanation"`
	Remediation string   `json:"remediation"`
	// Matches are reported by the rule, and Ignores are not.
	Matches []Example `json:"matches,omitempty"`
	Ignores []Example `json:"ignores,omitempty"`
	// Severities are all that a built-in rule can give, worst first.
	Severities []Severity `json:"severities,omitempty"`
}

// Example is a file of a skill.
type Example struct {
	File string `json:"file"`
	Text string `json:"text"`
}

// Finding starts a new finding of this rule, for the plain case.
func (r Rule) Finding(message string, at Location) Finding {
	return Finding{
		ID: r.ID, Name: r.Name, Category: r.Category, Severity: r.Severity, Confidence: r.Confidence,
		Location: at, Message: message, Explanation: r.Explanation, Remediation: r.Remediation,
		Tags: []string{}, Status: StatusNew,
	}
}
