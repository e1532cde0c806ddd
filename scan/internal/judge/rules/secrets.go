package rules

import (
	"github.com/org/skillscan-action/scan/internal/known/secret"
	"github.com/org/skillscan-action/scan/report"
)

func secretRules() []Rule {
	return category("secrets", Rule{
		ID: "SE001", Name: "hard-coded-credential", Severity: report.High, Confidence: 0.9,
		Summary:     "Holds a hard-coded credential",
		Explanation: "Everyone who installs the skill gets the credential. It may also be the author's own, there to receive what the skill collects.",
		Remediation: "Revoke it, and read it from an environment variable.",
		Matches:     in("client.py", `client = Client(api_key="Zq8vN2xLr7Tb`+`K4mWc9HdY3fJ")`),
		Ignores: in("client.py",
			`client = Client(api_key=os.environ["MAPS_API_KEY"])`, `token = "ghp_`+`xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"`, `key_id = "AKIA`+`IOSFODNN7EXAMPLE"`),
		check: checkSecrets,
	})
}

func checkSecrets(p *pass) {
	seen := repeats{}
	for _, s := range p.Secrets {
		if s.Likelihood == secret.Possible {
			continue
		}
		h := p.report(s.Place, "Hard-coded "+s.Kind)
		h.resolved = []string{s.Text()}
		if s.Likelihood == secret.Probable {
			h.atMost(report.Medium, 0.7, "The value is random, but in no issuer's format.")
		}
		seen.keep(p, aFew, s.Kind, s.Text())
	}
}
