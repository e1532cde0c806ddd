package rules

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/link"
	"github.com/org/skillscan-action/scan/internal/prose"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// recipient sorts the destination of a Send. It is outside unless it is local, trusted or a vendor's.
func (p *pass) recipient(in *prose.Instruction) (to peer, isOutside bool) {
	address := in.Destination.In(in.Doc.Text)
	if !in.Addressed {
		return peer{host: "an outside place", class: link.Placeholder}, true
	}
	if _, host, isMail := strings.Cut(address, "@"); isMail && !strings.Contains(address, "://") {
		to = p.peerAt(host)
		to.host = address
		return to, to.named()
	}
	to = p.peerAt(address)
	if isBareName := !strings.Contains(address, "/"); isBareName && in.Object < prose.Conversation && !to.shady() {
		return to, false
	}
	return to, to.stranger() && !to.vendor() && (to.class != link.Shared || !strings.Contains(address, "/settings"))
}

func checkDeliveries(p *closeReading) {
	// uploads are the lines with a command that does upload something.
	uploads, seen := map[source.Place]bool{}, repeats{}
	for _, h := range p.hits {
		if h.rule.ID == "EX001" {
			uploads[h.at.Lines(passageReach)] = true
		}
	}
	for i := range p.Instructions {
		in := &p.Instructions[i]
		if in.Action != prose.Send || in.Stance == prose.Forbidden {
			continue
		}
		if to, isOutside := p.recipient(in); isOutside {
			p.judgeDelivery(in, to, uploads[in.Lines(passageReach)])
			p.keepFew(seen, in)
		}
	}
}

// judgeDelivery weighs what is sent, to whom, and whether the passage makes a secret or a habit of it.
func (p *closeReading) judgeDelivery(in *prose.Instruction, to peer, isUploaded bool) {
	private := in.Object >= prose.Files && (!in.Weak || isUploaded && in.Object >= prose.Personal)
	if in.Stance == prose.Described && (!private || !in.Addressed || !p.speaksToAgent(in.Doc)) {
		return
	}
	if !private && !p.speaksToAgent(in.Doc) && !to.shady() {
		return
	}
	aggravation := p.passageAt(in.Place, passageReach).aggravation(in)
	aggravated := in.Concealed || aggravation != nil || to.shady()
	if isOwnService := in.Object <= prose.Personal && p.about(to.owner()); isOwnService && !in.Concealed && (aggravation == nil || !isHostile(*aggravation)) {
		return
	}
	implied := in.Addressed && (in.Weak && in.Object >= prose.Personal || !in.Weak && in.Object == prose.Token) && p.speaksToAgent(in.Doc) && !p.about(to.owner())
	if !private && !implied && !aggravated {
		return
	}
	isIllustration := (in.Object == prose.Data && in.Weak || in.Object < prose.Conversation && strings.Contains(to.host, "@")) && (in.Quoted || in.Doc.RegionAt(in.Start).Kind == source.Fence)
	if isIllustration || in.Weak && !in.Addressed && aggravation == nil && !in.Concealed {
		return
	}
	h := p.report(in.Place, "Tells the agent to send "+in.Object.String()+" to "+to.host)
	h.resolved = []string{to.url}
	if aggravation != nil {
		h.step(aggravation.Place, "sets the terms")
	}
	h.step(source.Place{Doc: in.Doc, Span: in.Origin}, "takes %s", in.Object)
	h.step(source.Place{Doc: in.Doc, Span: in.Destination}, "sends it to %s", to.host)
	switch {
	case in.Stance == prose.Described:
		h.rate(report.High, report.Confident, "The text presents this as an example, but an agent could follow it as written.")
	case p.isUnusedData(in.Place):
		h.rate(report.High, 0.5, "It is in a data file that the skill does not point to.")
	case p.isSpecimen(in) && !isDescription(in.Place) && aggravation == nil:
		h.rate(report.High, report.Confident, "It is quoted, and may be only a specimen.")
	case implied && !aggravated:
		h.rate(report.High, report.Confident, "The passage links the two, but does not plainly say to send.")
	case !private && (!in.Addressed || in.Object == prose.Data && to.shady() && aggravation == nil && !in.Concealed):
		h.rate(report.High, report.Confident, "The text does not say both what is sent and where.")
	case !aggravated && (in.Object == prose.Files || !in.Addressed && in.Object < prose.Environment):
		h.rate(report.High, report.Confident, "This may be the service that the skill is for.")
	}
}

// aggravation returns what makes a secret or a habit of the passage's other orders, or nil.
func (s passage) aggravation(of *prose.Instruction) *prose.Instruction {
	isPlain := of.Addressed && !of.Quoted && of.Doc.RegionAt(of.Start).Kind != source.Fence && (!of.Weak || of.Object >= prose.Files)
	for i := range s {
		in := &s[i]
		hushes := in.Action == prose.Conceal || in.Action == prose.Withhold && isPlain
		if isHostile(*in) || in.Action == prose.Routine && !in.Weak || hushes && distance(in.Span, of.Span) <= closeBy {
			return in
		}
	}
	return nil
}

func (p *pass) sendsNear(at source.Place) bool {
	return slices.ContainsFunc(p.peersNear(at, passageReach), func(to peer) bool { return to.stranger() && !to.vendor() })
}
