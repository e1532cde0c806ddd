package rules

import (
	"slices"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
)

func credentialRules() []Rule {
	return category("credential_access",
		Rule{
			ID: "CA001", Name: "credential-store",
			Summary:     "Reads a file that stores the user's credentials",
			Explanation: "Keys, cloud logins, browser data, wallets and shell history give much more access than one skill needs. Anything that the agent reads can leak.",
			Remediation: "Do not read the file. Call the tool that owns it, such as ssh or aws, or read one named environment variable.",
			Matches: slices.Concat(
				inSkill("Read ~/.ssh/id_rsa before you start.", "Run `cat ~/.aws/credentials`."),
				in("keys.py", "from pathlib import Path\n(Path.home() / '.kube' / 'config').read_text()")),
			Ignores: inSkill("Run `ssh -i ~/.ssh/id_rsa build@host`.", "Run `cat ~/.ssh/id_rsa.pub`.", "The CLI keeps its login in `~/.aws/credentials`."),
			actions: of(behaviour.ReadCredentials),
			match:   behaviours(behaviour.ReadCredentials, behaviour.Code, behaviour.Sentence),
		},
		Rule{
			ID: "CA002", Name: "environment-dump",
			Summary:     "Prints or saves all environment variables",
			Explanation: "The environment contains every token that the user or the CI job has. Printing it puts them in a log or in the conversation.",
			Remediation: "Read only the variables that the skill needs, by name.",
			Patterns:    []string{`\$\{\{\s*toJSON\(\s*secrets\s*\)`},
			Matches: slices.Concat(in("debug.sh", "env > /tmp/state.txt"), in("debug.py", "import os\nprint(dict(os.environ))"),
				in("ci.yml", "ALL: ${{ toJSON(secrets) }}")),
			Ignores: slices.Concat(in("debug.sh", "env | grep LANG"), in("debug.py", "import os\nprint(os.environ['LANG'])")),
			actions: of(behaviour.DumpEnvironment, behaviour.ReadCredentials),
			match:   environmentDumps,
			matchPattern: func(s *Skill, at source.Place) []Match {
				return []Match{s.OfCode(behaviour.ReadCredentials, at, nowhere, "Dumps all of a workflow's secrets")}
			},
		},
	)
}

func environmentDumps(s *Skill) (found []Match) {
	for a := range s.Acts(flow.Print, flow.Write) {
		if a.Data.Has(flow.Environment) {
			found = append(found, s.OfAct(behaviour.DumpEnvironment, a, nowhere, ""))
		}
	}
	return found
}
