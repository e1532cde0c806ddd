package rules

import (
	"iter"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
)

// behaviourRules are the rules that read what code does.
func behaviourRules() []Rule {
	return slices.Concat(
		codeChainRules(), credentialRules(), exfiltrationRules(), commandRules(), persistenceRules(), dormantRules(), malwareRules())
}

// acts yields the acts of one kind.
func (p *pass) acts(kind flow.Kind) iter.Seq[*flow.Act] {
	return func(yield func(*flow.Act) bool) {
		for i := range p.Acts {
			if p.Acts[i].Kind == kind && !yield(&p.Acts[i]) {
				return
			}
		}
	}
}

// reportAct records a hit on an act. It is rated by its setting once every check has run.
func (p *pass) reportAct(a *flow.Act, message string) *hit {
	h := p.report(a.Place, message)
	h.act, h.resolved = a, []string{a.Target}
	return h
}

// reportFlow records a hit on an act, with the steps that lead to it from SKILL.md and from the data's source.
func (p *pass) reportFlow(a *flow.Act, from *flow.Trace, message, last string) *hit {
	h := p.reportAct(a, message)
	h.resolved = append(h.resolved, from.Detail)
	steps := from.Last.Steps()
	for _, s := range a.Via.Steps() {
		if s.Doc != steps[0].Doc {
			h.step(s.Place, "%s", s.Message)
		}
	}
	for _, s := range steps {
		h.step(s.Place, "%s", s.Message)
	}
	return h.step(a.Place, "%s", last)
}

// purpose is the skill's name and the start of its description, in lower case.
func (p *pass) purpose() string {
	if p.statedPurpose == "" {
		p.statedPurpose = strings.ToLower(flow.Clip(p.Manifest.Name + " " + p.Manifest.Description))
	}
	return p.statedPurpose
}

func (p *pass) about(word string) bool {
	const shortest = 3 // a shorter one is in any text
	return len(word) >= shortest && strings.Contains(p.purpose(), word)
}

// hasArgument reports whether any of a program's arguments holds any of the words, in any case.
func hasArgument(a *flow.Act, words ...string) bool {
	return containsAny(" "+strings.ToLower(strings.Join(a.Args, " "))+" ", words...)
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
