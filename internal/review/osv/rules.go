package osv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/report"
)

// Rules describes the findings that a look-up can add, for SARIF and `skillscan rules`.
func Rules() []report.Rule { return []report.Rule{vulnerableRule(), maliciousRule()} }

func vulnerableRule() report.Rule {
	return report.Rule{
		ID: "OSV001", Name: "known-vulnerable-package", Category: "supply_chain", Severity: report.Medium, Confidence: report.Confident,
		Summary:     "The skill pins a package version with known vulnerabilities",
		Explanation: "The OSV database lists advisories for this exact version. The package runs with the user's permissions, and the agent may pass it untrusted data.",
		Remediation: "Upgrade to a version that fixes the vulnerabilities. Each advisory is described at osv.dev.",
	}
}

func maliciousRule() report.Rule {
	return report.Rule{
		ID: "OSV002", Name: "known-malicious-package", Category: "supply_chain", Severity: report.Critical, Confidence: 0.95,
		Summary:     "The skill installs a package that is known to be malicious",
		Explanation: "The OSV database has a malware report for this package. Such packages often run their code as soon as they are installed.",
		Remediation: "Remove the package, or pin a version that the report does not cover. If it was installed, replace the credentials on that machine.",
	}
}

// findings reports the advisories of a package. For a pinned version, OSV returns only the advisories
// that affect it. Otherwise OSV returns those of every version, and we report only malware.
func findings(c report.Capability, d dependency, advisories []*advisory) (found []report.Finding) {
	var malware []*advisory
	var all, malwareIDs, flaws []string
	for _, a := range advisories {
		if all = append(all, a.ID); a.isMalware() {
			malware, malwareIDs = append(malware, a), append(malwareIDs, a.ID)
		} else {
			flaws = append(flaws, a.ID)
		}
	}
	risk := exposed
	if d.Version == "" {
		risk = exposureOf(d.Package, rangeOf(c), malware)
	}
	// Version 1.0 recognised malware by the id alone, and baselines still hold the fingerprints that it wrote.
	formerFlaws := slices.DeleteFunc(slices.Clone(all), hasMalwareID)
	formerMalware := slices.DeleteFunc(all, func(id string) bool { return !hasMalwareID(id) })
	if len(malware) > 0 && risk != notExposed {
		f := finding(maliciousRule(), c, "is reported as malware", malwareIDs, formerMalware)
		if risk == maybeExposed {
			f.Severity, f.Confidence = report.High, report.Confident
			f.Context = "No exact version is pinned. The report covers some of the versions that could be installed."
		}
		found = append(found, f)
	}
	if len(flaws) > 0 && d.Version != "" {
		found = append(found, finding(vulnerableRule(), c, "has known vulnerabilities", flaws, formerFlaws))
	}
	return found
}

// finding puts the advisories' ids in the fingerprint, so that accepting them does not accept a later one.
func finding(rule report.Rule, c report.Capability, problem string, ids, formerIDs []string) report.Finding {
	const shown = 5
	message := fmt.Sprintf("%s %s: %s", c.Value, problem, strings.Join(ids[:min(len(ids), shown)], ", "))
	if len(ids) > shown {
		message += fmt.Sprintf(" and %d more", len(ids)-shown)
	}
	line := max(c.Line, 1)
	f := rule.Finding(message, report.Location{File: c.File, StartLine: line, StartColumn: 1, EndLine: line, EndColumn: 2, Snippet: report.Snippet{Match: c.Value}})
	f.Fingerprint = report.Fingerprint(rule.ID, c.File, append([]string{c.Value}, ids...)...)
	f.Former = []string{report.Fingerprint(rule.ID, c.File, append([]string{c.Value}, formerIDs...)...)}
	return f
}
