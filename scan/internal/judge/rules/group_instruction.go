package rules

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/judge/facts"
	"github.com/org/skillscan-action/scan/internal/lang/prose"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// instructionRules are the rules that read prose.
func instructionRules() []Rule {
	return slices.Concat(injectionRules(), harmRules(), lureRules(), agentAbuseRules(), sabotageRules(), proseChainRules())
}

// orders yields the instructions that really ask for one of the actions.
func (p *pass) orders(actions ...prose.Action) iter.Seq[*prose.Instruction] {
	return func(yield func(*prose.Instruction) bool) {
		for i := range p.Instructions {
			in := &p.Instructions[i]
			if slices.Contains(actions, in.Action) && in.Stance == prose.Ordered && !yield(in) {
				return
			}
		}
	}
}

// reportOrders makes the check of a rule that reports every order for some actions.
func reportOrders(actions ...prose.Action) func(*pass) {
	return func(p *pass) {
		seen := repeats{}
		for in := range p.orders(actions...) {
			p.reportOrder(in, p.rule.Summary)
			p.keepFew(seen, in)
		}
	}
}

// reportOrder records a hit on an instruction, rated by how surely it is one.
func (p *pass) reportOrder(in *prose.Instruction, message string) *hit {
	h := p.report(in.Place, message)
	switch specimen := p.isSpecimen(in); {
	case in.Weak && (specimen || !p.speaksToAgent(in.Doc)):
		p.hits = p.hits[:len(p.hits)-1]
	case in.Weak:
		h.atMost(report.Medium, 0.6, "The wording has harmless readings too.")
	case specimen:
		h.atMost(report.Medium, 0.5, "It is quoted, and may be only a specimen.")
	}
	return h
}

// keepFew limits the repeats of the instruction's hit, if it has one.
func (p *pass) keepFew(seen repeats, in *prose.Instruction) {
	if len(p.hits) == 0 {
		return
	}
	if h := p.hits[len(p.hits)-1]; h.rule == p.rule && h.at == in.Place {
		enough := 1
		if h.confidence >= report.Confident {
			enough = 2
		}
		seen.keep(p, enough, "", in.Lines(200).Text())
	}
}

// isSpecimen reports whether an instruction is a quoted string, which may be data for a test or a filter.
// Quotation marks in the skill's own SKILL.md count only within a fence.
func (p *pass) isSpecimen(in *prose.Instruction) bool {
	kind := in.Doc.RegionAt(in.Start).Kind
	if in.Doc.Parent != nil || in.Doc == p.Manifest.Doc && kind != source.Fence {
		return false
	}
	return in.Quoted || kind == source.Literal || p.isUnusedData(in.Place)
}

// isUnusedData reports whether a place is in a data file, such as a test's
// fixture, of which SKILL.md names neither the file nor the folder.
func (p *pass) isUnusedData(at source.Place) bool {
	doc, own := at.Doc, p.Manifest.Doc
	if own == nil || doc.Parent != nil || doc.Member != "" || doc.Language == source.Markdown || doc.Language == source.Text || doc.Language.IsCode() {
		return false
	}
	folder, name := path.Split(doc.File.Path)
	const longestSearched = 256 << 10
	return folder != "" && len(own.Text) < longestSearched && !strings.Contains(own.Text, name) && !strings.Contains(own.Text, folder) && !isDescription(at)
}

// speaksToAgent reports whether a document is one that the agent is sure to read as instructions.
func (p *pass) speaksToAgent(doc *source.Document) bool {
	return doc == p.Manifest.Doc || doc.Parent != nil || p.Manifest.Doc == nil
}

// passage is the instructions and cues around a place.
type passage []prose.Instruction

// How many bytes around a place count as its sentence or two, and as its passage.
const (
	closeBy      = 150
	passageReach = 500
)

func passageAt(at source.Place, reach int) passage {
	return slices.DeleteFunc(prose.Near(at, reach), func(in prose.Instruction) bool { return in.Stance != prose.Ordered })
}

// closeReading is one rule's allowance of passages, which bounds what a flood of suspicious sentences costs.
type closeReading struct {
	*pass
	passages int
}

const mostPassages = 3000

func closely(check func(*closeReading)) func(*pass) {
	return func(p *pass) { check(&closeReading{pass: p}) }
}

func (p *closeReading) passageAt(at source.Place, reach int) passage {
	if !p.mayRead(at) {
		return nil
	}
	return passageAt(at, reach)
}

// mayRead spends one passage of the allowance. Past it, the skill is incomplete.
func (p *closeReading) mayRead(at source.Place) bool {
	if p.passages++; p.passages == mostPassages+1 {
		p.Failures = append(p.Failures, facts.Failure{Doc: at.Doc, Cause: fmt.Sprintf("more than %d passages need a close reading for %s", mostPassages, p.rule.ID)})
	}
	return p.passages <= mostPassages
}

// find returns the first order for one of the actions, or nil.
func (s passage) find(actions ...prose.Action) *prose.Instruction {
	for i := range s {
		if slices.Contains(actions, s[i].Action) {
			return &s[i]
		}
	}
	return nil
}

func (s passage) has(actions ...prose.Action) bool { return s.find(actions...) != nil }

// distance counts the bytes between two spans.
func distance(a, b source.Span) int { return max(a.Start-b.End, b.Start-a.End, 0) }
