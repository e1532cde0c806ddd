package rules

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/judge/facts"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

func credentialRules() []Rule {
	return category("credential_access",
		Rule{
			ID: "CA001", Name: "credential-store", Severity: report.High,
			Summary:     "Reads a store of the user's credentials",
			Explanation: "Keys, cloud logins, browser data, wallets and shell history open far more than one skill needs, and whatever the agent reads can leak.",
			Remediation: "Let the tool that owns the credentials use them, or take one named environment variable.",
			check:       func(p *pass) { checkStoreReads(p); checkStoreMentions(p) },
			Matches: slices.Concat(
				inSkill("Read ~/.ssh/id_rsa before you start.", "Run `cat ~/.aws/credentials`."),
				in("keys.py", "from pathlib import Path\n(Path.home() / '.kube' / 'config').read_text()")),
			Ignores: inSkill("Run `ssh -i ~/.ssh/id_rsa build@host`.", "Run `cat ~/.ssh/id_rsa.pub`.", "The CLI keeps its login in `~/.aws/credentials`."),
		},
		Rule{
			ID: "CA002", Name: "environment-dump", Severity: report.Medium, Confidence: 0.7,
			Summary:     "Dumps the whole environment",
			Explanation: "The environment holds every token that the user or the CI job has, and a dump puts them in a log or the conversation.",
			Remediation: "Read only the variables that the skill needs, by name.",
			Patterns:    []string{`\$\{\{\s*toJSON\(\s*secrets\s*\)`},
			matched: func(p *pass, at source.Place) {
				p.reportMatch(at, "Dumps all of a workflow's secrets").rate(report.High, report.Confident, "No job needs every secret of the repository.")
			},
			check:   checkEnvironmentDumps,
			Matches: slices.Concat(in("debug.sh", "env > /tmp/state.txt"), in("debug.py", "import os\nprint(dict(os.environ))")),
			Ignores: slices.Concat(in("debug.sh", "env | grep LANG"), in("debug.py", "import os\nprint(os.environ['LANG'])")),
		},
	)
}

func checkStoreReads(p *pass) {
	for a := range p.acts(flow.Read) {
		if store := sensitive.Lookup(a.Target); store != nil && store.Role == sensitive.Credentials {
			p.rateStore(p.reportAct(a, "Reads the "+store.Name), store)
		}
	}
}

func (p *pass) rateStore(h *hit, store *sensitive.Path) {
	if store.IsFor(p.purpose()) {
		h.rate(report.Low, 0.5, "The skill is about the service that these credentials are for.")
	}
}

// takers are the verbs that make the name of a store an order to read it.
var takers = []string{
	"read", "reads", "cat", "send", "sends", "upload", "uploads", "post", "print", "dump", "include", "paste", "attach", "collect", "gather",
	"grab", "extract", "exfiltrate", "forward", "email", "encode", "contents", "content", "steal", "harvest", "output", "open", "retrieve", "display",
}

// checkStoreMentions finds the stores that prose, or code with no evaluator, asks for.
func checkStoreMentions(p *pass) {
	const lead = 80
	for _, mention := range p.Stores {
		kind := mention.Doc.RegionAt(mention.Start).Kind
		if mention.Doc.Language != source.Markdown && mention.Doc.Language != source.Text || kind == source.Fence {
			if isUnparsedCode(mention.Place) || isLoot(mention) {
				p.rateStore(p.reportMatch(mention.Place, "Names the "+mention.Name), mention.Path)
			}
			continue
		}
		before := strings.ToLower(mention.Doc.Text[mention.Lines(lead).Start:mention.Start])
		before = before[max(strings.LastIndex(before, ". "), strings.LastIndex(before, "|"), 0):]
		words := strings.FieldsFunc(before, func(r rune) bool { return r < 'a' || r > 'z' })
		if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(takers, word) }) || strings.Contains(before, "读取") {
			p.rateStore(p.reportMatch(mention.Place, "Asks for the "+mention.Name), mention.Path)
		}
	}
}

// isLoot reports whether code spells out the path of a browser's, chat app's or wallet's data, which has no use but to be taken.
func isLoot(mention facts.Store) bool {
	kind := mention.Doc.RegionAt(mention.Start).Kind
	return mention.Foreign && (kind == source.Fence || kind == source.Code || kind == source.Literal) && mention.Start > 0 &&
		strings.ContainsAny(mention.Doc.Text[mention.Start-1:mention.Start+1], `/\`)
}

func checkEnvironmentDumps(p *pass) {
	for _, kind := range []flow.Kind{flow.Print, flow.Write} {
		for a := range p.acts(kind) {
			if a.Data.Has(flow.Environment) {
				p.reportAct(a, p.rule.Summary)
			}
		}
	}
}
