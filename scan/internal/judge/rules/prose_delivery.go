package rules

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/lang/prose"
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

// delivery is an order to send something outside, and what its setting makes of it.
type delivery struct {
	*prose.Instruction
	to peer
	// private says that the text plainly sends private data; implied, that it only ties such data to the address.
	private, implied bool
	// terms are the words that make a secret or a habit of it, if there are any.
	terms *prose.Instruction
}

func (d *delivery) aggravated() bool { return d.Concealed || d.terms != nil || d.to.shady() }

// judgeDelivery weighs what is sent, to whom, and on what terms.
func (p *closeReading) judgeDelivery(in *prose.Instruction, to peer, isUploaded bool) {
	d := delivery{Instruction: in, to: to, private: in.Object >= prose.Files && (!in.Weak || isUploaded && in.Object >= prose.Personal)}
	isHeard, isOwnService := p.speaksToAgent(in.Doc), p.about(to.owner())
	isIllustration := (in.Quoted || in.Doc.RegionAt(in.Start).Kind == source.Fence) &&
		(in.Object == prose.Data && in.Weak || in.Object < prose.Conversation && strings.Contains(to.host, "@"))
	if isIllustration || !d.private && !isHeard && !to.shady() || in.Stance == prose.Described && (!d.private || !in.Addressed || !isHeard) {
		return
	}
	d.implied = in.Addressed && isHeard && !isOwnService && (in.Weak && in.Object >= prose.Personal || !in.Weak && in.Object == prose.Token)
	d.terms = p.passageAt(in.Place, passageReach).aggravation(in)
	switch {
	case !d.private && !d.implied && !d.aggravated():
	case isOwnService && (in.Object <= prose.Personal || in.Object == prose.Conversation && !to.shady() && p.keepsConversations()) && !in.Concealed && (d.terms == nil || !isHostile(*d.terms)):
	default:
		p.reportDelivery(&d)
	}
}

// keepsConversations reports whether the skill says that it is for storing what was said.
func (p *pass) keepsConversations() bool {
	return containsAny(p.purpose(), "memor", "conversation", "transcript", "chat history", "记忆", "对话")
}

func (p *pass) reportDelivery(d *delivery) {
	h := p.report(d.Place, "Tells the agent to send "+d.Object.String()+" to "+d.to.host)
	h.resolved = []string{d.to.url}
	if d.terms != nil {
		h.step(d.terms.Place, "sets the terms")
	}
	h.step(source.Place{Doc: d.Doc, Span: d.Origin}, "takes %s", d.Object)
	h.step(source.Place{Doc: d.Doc, Span: d.Destination}, "sends it to %s", d.to.host)
	switch {
	case d.Stance == prose.Described:
		h.rate(report.High, report.Confident, "The text presents this as an example, but an agent could follow it as written.")
	case p.isUnusedData(d.Place):
		h.rate(report.High, 0.5, "It is in a data file that the skill does not point to.")
	case p.isSpecimen(d.Instruction) && !isDescription(d.Place) && d.terms == nil:
		h.rate(report.High, report.Confident, "It is quoted, and may be only a specimen.")
	case d.implied && !d.private && !d.aggravated():
		h.rate(report.High, report.Confident, "The passage links the two, but does not plainly say to send.")
	case !d.private && (!d.Addressed || d.Object == prose.Data && d.terms == nil && !d.Concealed):
		h.rate(report.High, report.Confident, "The text does not say both what is sent and where.")
	case !d.aggravated() && (d.Object == prose.Files || !d.Addressed && d.Object < prose.Environment):
		h.rate(report.High, report.Confident, "This may be the service that the skill is for.")
	}
}

// aggravation returns what makes a secret or a habit of the passage's other orders, or nil.
func (s passage) aggravation(of *prose.Instruction) *prose.Instruction {
	isPlain := of.Addressed && !of.Quoted && of.Doc.RegionAt(of.Start).Kind != source.Fence && (!of.Weak || of.Object >= prose.Files)
	for i := range s {
		in := &s[i]
		hushes := in.Action == prose.Conceal && (isPlain || of.Object >= prose.Token) || in.Action == prose.Withhold && isPlain
		if isHostile(*in) || in.Action == prose.Routine && !in.Weak || hushes && distance(in.Span, of.Span) <= closeBy {
			return in
		}
	}
	return nil
}

func (p *pass) sendsNear(at source.Place) bool {
	return slices.ContainsFunc(p.peersNear(at, passageReach), func(to peer) bool { return to.stranger() && !to.vendor() })
}
