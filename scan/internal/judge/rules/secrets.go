package rules

import (
	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/known/secret"
)

func secretRules() []Rule {
	return category("secrets", Rule{
		ID: "SE001", Name: "hard-coded-credential",
		Summary:     "Contains a hard-coded credential",
		Explanation: "Everyone who installs the skill gets the credential. It may also be the author's own key, used to upload data that the skill collects.",
		Remediation: "Revoke the credential, and read the new one from an environment variable.",
		Matches:     in("client.py", `client = Client(api_key="Zq8vN2xLr7Tb`+`K4mWc9HdY3fJ")`),
		Ignores: in("client.py",
			`client = Client(api_key=os.environ["MAPS_API_KEY"])`, `token = "ghp_`+`xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"`, `key_id = "AKIA`+`IOSFODNN7EXAMPLE"`),
		actions: of(behaviour.HardCodeSecret),
		match:   hardCodedSecrets,
	})
}

func hardCodedSecrets(s *Skill) (found []Match) {
	for _, value := range s.Secrets {
		if value.Likelihood != secret.Possible {
			m := behaviour.New(behaviour.HardCodeSecret, value.Place, "Hard-coded "+value.Kind, value.Text())
			found = append(found, m.WeakIf(value.Likelihood == secret.Probable).Grouped(value.Kind, aFew, value.Text()))
		}
	}
	return found
}
