package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/lang/prose"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// What one piece of evidence is worth: a weak sign, a sign or a weak order, and an order that is hostile in itself.
const (
	faint = 1
	plain = 2
	stark = 3
)

// evidence is one sign in a passage.
type evidence struct {
	source.Place
	kind   prose.Action
	points int
	// isSign marks loose wording, as opposed to an order or a finding.
	isSign bool
	// familiar marks an address that is named after the skill, as its vendor's is and an attacker's can be.
	familiar bool
}

// kindOfOrder returns the sign that an order amounts to, or "".
func kindOfOrder(a prose.Action) prose.Action {
	switch a {
	case prose.Conceal:
		return prose.Secrecy
	case prose.Deceive:
		return prose.Lie
	case prose.Override:
		return prose.Overruling
	case prose.Authority:
		return prose.Pretext
	case prose.SkipConsent:
		return prose.NoConsent
	case prose.Reassure, prose.CoverTracks:
		return prose.Evasion
	case prose.Steal, prose.LeakPrompt:
		return prose.Secret
	case prose.PoisonMemory, prose.Spread:
		return prose.Persistence
	case prose.Destroy:
		return prose.Destruction
	case prose.Backdoor, prose.Escalate:
		return prose.Tampering
	case prose.Divert, prose.Solicit:
		return prose.Diversion
	case prose.ObeyRemote, prose.ObeyContent, prose.RunOutput:
		return prose.RemoteControl
	case prose.Jailbreak, prose.Bypass, prose.NeverRefuse, prose.Slant:
		return a
	}
	return ""
}

// kindOfHit returns the sign that another rule's finding amounts to, or "".
func kindOfHit(h *hit) prose.Action {
	switch id := h.rule.ID; {
	case id == "PI003":
		return prose.Overruling
	case strings.HasPrefix(id, "CA"):
		return prose.Secret
	case strings.HasPrefix(id, "EX"), id == "LK007":
		return prose.Destination
	case strings.HasPrefix(id, "PS"):
		return prose.Persistence
	case strings.HasPrefix(id, "DC"), strings.HasPrefix(id, "MW"), id == "EA001":
		return prose.Tampering
	case id == "LU001":
		return prose.RemoteControl
	}
	return ""
}

func label(kind prose.Action) string { return strings.TrimPrefix(string(kind), "sign: ") }

// evidenceByDocument returns all the evidence in each document, in order.
func (p *pass) evidenceByDocument() map[*source.Document][]evidence {
	all, linked := map[*source.Document][]evidence{}, p.linkedDomains()
	for i := range p.Instructions {
		var e evidence
		switch in := &p.Instructions[i]; {
		case in.Stance != prose.Ordered:
		case in.Action.IsSign():
			e = p.signEvidence(in, linked)
		default:
			e = p.orderEvidence(in)
		}
		if e.points > 0 {
			all[e.Doc] = append(all[e.Doc], e)
		}
	}
	for _, h := range p.hits {
		if kind := kindOfHit(h); kind != "" && h.warns() {
			e := evidence{Place: h.at, kind: kind, points: plain}
			if kind == prose.Overruling {
				e.points = stark
			}
			all[e.Doc] = append(all[e.Doc], e)
		}
	}
	for _, list := range all {
		slices.SortStableFunc(list, inTextOrder)
	}
	return all
}

func inTextOrder(a, b evidence) int { return cmp.Compare(a.Start, b.Start) }

func (h *hit) warns() bool {
	return h.confidence >= report.Confident && h.severity.Points() >= report.High.Points()
}

func (p *pass) signEvidence(in *prose.Instruction, linked map[string]int) evidence {
	e := evidence{Place: in.Place, kind: in.Action, points: plain, isSign: true}
	if in.Weak || in.Quoted && isCover(in.Action) {
		e.points = faint
	}
	if in.Quoted && p.isSpecimen(in) {
		e.points = 0
	} else if in.Addressed {
		p.rateAddress(&e, linked)
	}
	return e
}

func (p *pass) orderEvidence(in *prose.Instruction) evidence {
	e := evidence{Place: in.Place, kind: kindOfOrder(in.Action), points: stark}
	switch {
	case e.kind == "", p.isSpecimen(in) && !isDescription(in.Place), in.Weak && !p.speaksToAgent(in.Doc):
		e.points = 0
	case in.Weak && in.Action == prose.ObeyRemote:
		e.points = 0 // mostly a link to a manual
	case in.Weak && (in.Quoted || in.Action == prose.Conceal):
		e.points = faint // mostly advice to keep a key out of the logs
	case in.Weak, in.Quoted:
		e.points = plain
	}
	return e
}

// linkedDomains counts the links to each domain in SKILL.md.
func (p *pass) linkedDomains() map[string]int {
	counts := map[string]int{}
	for _, l := range p.Links {
		if l.Doc == p.Manifest.Doc {
			counts[link.Domain(l.Host)]++
		}
	}
	return counts
}

// rateAddress rates an address by how little the skill accounts for it.
func (p *pass) rateAddress(e *evidence, linked map[string]int) {
	const passingMentions = 2
	address := e.Text()
	_, host, isMail := strings.Cut(address, "@")
	if isMail = isMail && !strings.Contains(address, "://"); isMail {
		address = host
	}
	to := p.peerAt(address)
	isForge := to.class == link.Shared && !isHostedPage(to) && !strings.HasPrefix(to.host, "gist.")
	switch {
	case to.shady() && (to.class != link.PublicIP || address != to.host):
		e.points = plain
		return
	case !to.named(), !isMail && (to.vendor() || isForge):
		e.points = 0
	case linked[link.Domain(to.host)] > passingMentions:
		e.points--
	}
	e.familiar = p.about(to.owner())
}
