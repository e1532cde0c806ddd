package osv

import (
	"fmt"
	"strings"

	"github.com/org/skillscan-action/scan/report"
)

// Rules describes the findings that a look-up can add, for SARIF and `skillscan rules`.
func Rules() []report.Rule { return []report.Rule{vulnerableRule(), maliciousRule()} }

func vulnerableRule() report.Rule {
	return report.Rule{
		ID: "OSV001", Name: "known-vulnerable-package", Category: "supply_chain", Severity: report.Medium, Confidence: report.Confident,
		Summary:     "The skill pins a package version with known vulnerabilities",
		Explanation: "The OSV database lists advisories for this exact version, which runs with the user's rights on whatever the agent feeds it.",
		Remediation: "Move to a version that fixes them. Each advisory is described at osv.dev.",
	}
}

func maliciousRule() report.Rule {
	return report.Rule{
		ID: "OSV002", Name: "known-malicious-package", Category: "supply_chain", Severity: report.Critical, Confidence: 0.95,
		Summary:     "The skill installs a package that is known to be malicious",
		Explanation: "The OSV database holds a malware report for this package. Installing one is often enough to run it.",
		Remediation: "Remove the package, or pin a version that the report does not cover. If it was installed, replace the credentials on that machine.",
	}
}

// findings reports a package's advisories. Those of an unpinned one cover all
// of its versions, so only malware counts, and as a doubt: a sound package may
// have had one hijacked release.
func findings(c report.Capability, d dependency, advisories []string) (found []report.Finding) {
	var malware, flaws []string
	for _, id := range advisories {
		if strings.HasPrefix(id, "MAL-") {
			malware = append(malware, id)
		} else {
			flaws = append(flaws, id)
		}
	}
	if len(malware) > 0 {
		f := finding(maliciousRule(), c, "is reported as malware", malware)
		if d.version == "" {
			f.Severity, f.Confidence = report.High, report.Confident
			f.Context = "No version is pinned, and the report may cover only some."
		}
		found = append(found, f)
	}
	if len(flaws) > 0 && d.version != "" {
		found = append(found, finding(vulnerableRule(), c, "has known vulnerabilities", flaws))
	}
	return found
}

// finding's fingerprint covers the advisories: accepting today's does not accept tomorrow's.
func finding(rule report.Rule, c report.Capability, problem string, ids []string) report.Finding {
	const shown = 5
	message := fmt.Sprintf("%s %s: %s", c.Value, problem, strings.Join(ids[:min(len(ids), shown)], ", "))
	if len(ids) > shown {
		message += fmt.Sprintf(" and %d more", len(ids)-shown)
	}
	line := max(c.Line, 1)
	f := rule.Finding(message, report.Location{File: c.File, StartLine: line, StartColumn: 1, EndLine: line, EndColumn: 2, Snippet: report.Snippet{Match: c.Value}})
	f.Fingerprint = report.Fingerprint(rule.ID, c.File, append([]string{c.Value}, ids...)...)
	return f
}
