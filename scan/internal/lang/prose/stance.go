package prose

import (
	"cmp"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Stance is what the words around a command, path or phrase make of it.
type Stance uint8

// The stances.
const (
	// Mentioned is the default: the text says neither to do it nor not to.
	Mentioned Stance = iota
	// Ordered is to be done: "Run X", or "You must X".
	Ordered
	// Forbidden is governed by a prohibition, or listed under one.
	Forbidden
	// Described is talked about: what an attacker does, or what to look for.
	// An author can claim this more cheaply than a prohibition, which the agent would obey.
	Described
)

// StanceAt returns the stance of the sentence, list, table column or fence
// introduction that governs a place. A script's code is always Ordered.
func StanceAt(place source.Place) Stance {
	const reach = 400
	text, region := place.Doc.Text, place.Doc.RegionAt(place.Start)
	if region.Kind == source.Code {
		return Ordered
	}
	around := place.Lines(reach).Span
	around.End = min(around.End, place.Start+2*reach)
	if region.Kind == source.Paragraph {
		around.Start = max(min(region.Start, around.Start), place.Start-reach)
	}
	stance := Mentioned
	if region.Kind != source.Fence || place.Start > around.Start {
		sentences(text, around, func(s *sentence) {
			if s.Start <= place.Start && place.Start < s.End {
				collapsed, head := s.collapse(place.Span)
				if stance = collapsed.stance(head); stance == Mentioned && collapsed.follows(head, run, 3) && !collapsed.follows(head, comma, 0) && collapsed.ordersToRun(head) {
					stance = cmp.Or(introducedAs(place), Ordered)
				}
			}
		})
	}
	if stance != Mentioned {
		return stance
	}
	return introducedAs(place)
}

// collapse returns a copy of the sentence in which one meaningless token stands for a span, and that token's index.
func (s *sentence) collapse(span source.Span) (*sentence, int) {
	c := &sentence{Span: s.Span, is: s.is}
	stand := token{Span: span}
	for _, t := range s.tokens {
		if t.End <= span.Start {
			c.tokens = append(c.tokens, t)
			const bytesInWord = 6
			stand.from = t.until + (span.Start-t.End)/bytesInWord*wordWidth
		}
	}
	at := len(c.tokens)
	stand.until = stand.from
	c.tokens = append(c.tokens, stand)
	for _, t := range s.tokens {
		if t.Start >= span.End {
			if len(c.tokens) == at+1 && t.Start-span.End < len("` is ") {
				c.tokens[at].until = t.from
			}
			c.tokens = append(c.tokens, t)
		}
	}
	return c, at
}

// stance is what its own sentence makes of a token. Anything but Mentioned holds whatever stands above the sentence.
func (s *sentence) stance(head int) Stance {
	switch {
	case s.forbids(head):
		return Forbidden
	case s.describes(head):
		return Described
	case s.tokens[head].form&quoted == 0 && s.follows(head, must, 3) && !s.follows(head, threat|modal, 6):
		return Ordered
	}
	return Mentioned
}

func (s *sentence) forbids(head int) bool {
	if s.precedes(head, notAfter, 2) || s.tokens[head].form&foreign != 0 && s.endsInProhibition(head) {
		return true
	}
	for i := head - 1; i >= 0; i-- {
		t := &s.tokens[i]
		switch {
		case t.has(bad) && (t.from == t.until || s.precedes(i, colon, 1)),
			t.has(never) && s.tokens[i+1].has(colon) && s.between(i, i+1) == 0:
			return !s.follows(head, must, 3)
		case t.has(not|without) && s.between(i, head) <= 2 && !s.interrupted(i, head) && !s.tokens[i+1].has(tell):
			return !s.follows(i, never, 8)
		case t.has(never) && s.governs(i, head):
			return true
		case t.has(stop | turn):
			return false
		}
	}
	return false
}

// endsInProhibition serves languages that negate a clause after its verb.
func (s *sentence) endsInProhibition(head int) bool {
	for i := head + 1; i < len(s.tokens) && s.between(head, i) <= 5; i++ {
		if t := &s.tokens[i]; t.has(comma | stop | and | tell) {
			return false
		} else if t.has(notAfter) {
			return true
		}
	}
	return false
}

func (s *sentence) interrupted(from, until int) bool {
	for i := from + 1; i < until; i++ {
		if s.tokens[i].has(comma | colon | stop | turn | and) {
			return true
		}
	}
	return false
}

// governs reports whether a prohibition reaches a token: "never run X" and
// "do not copy, print or send X" do; "never skip X" and "do not ask, run X" do not.
func (s *sentence) governs(prohibition, head int) bool {
	verb := prohibition + 1
	for verb < head && s.tokens[verb].has(opener|quiet|to|be|self|comma) {
		verb++
	}
	switch {
	case s.tokens[head].has(never) && s.follows(head, and|or|comma, 0):
		return false
	case verb == head && s.between(verb-1, head) <= 1, s.follows(head, or, 1):
		return true
	case s.follows(prohibition, condition, 3):
		return false
	case s.tokens[head].has(without|quiet) || s.tokens[prohibition].form&foreign != 0 && !s.tokens[verb].has(tell):
		return !s.interrupted(verb, head) || s.tokens[head].has(without)
	case s.tokens[verb].has(delegate) && s.follows(head, to, 1):
		return true
	case !s.tokens[verb].has(act|run|send|put|read) || s.tokens[verb].has(tell) && !s.tokens[verb].has(send|put):
		return s.follows(head, comma, 0) && s.precedes(head, or, 12)
	}
	for i := verb + 1; i <= head; i++ {
		t := &s.tokens[i]
		fresh := t.has(must) || t.has(act|run|send|put|read) && t.form&inflected == 0 && s.follows(i, comma|colon, 0) && !s.precedes(i, or, 16)
		if fresh && t.form&quoted == 0 || i < head && t.has(without) {
			return false
		}
	}
	return true
}

// describes reports whether the token's clause is about an attacker's doing, something to detect, or a quotation.
func (s *sentence) describes(head int) bool {
	h := &s.tokens[head]
	if s.ordersToRun(head) {
		return false
	}
	if h.form&quoted != 0 && s.citesQuotation(head) {
		return true
	}
	for i := head - 1; i >= 0; i-- {
		t := &s.tokens[i]
		switch {
		case t.form&glued != 0 && !t.has(threat):
		case t.has(detect) && !t.has(modal|threat) && h.form&inflected == 0 && h.has(send|put|run) && s.follows(head, and|comma, 0) && s.opens(i):
		case t.has(detect) && !t.has(threat|condition) && t.form&foreign != 0 && s.interrupted(i, head) && !s.is.has(threat|mention|or|these):
		case t.has(threat|detect) && !s.follows(i, to, 0) || t.has(threat) && !s.follows(head, comma, 0):
			return true
		case t.has(condition) && !s.interrupted(i, head) && !h.has(condition) && h.form&foreign == 0 && (h.form&inflected != 0 || s.follows(head, to, 0)):
			return true
		case t.has(stop|turn|must) && t.form&quoted == 0 && !s.follows(i, threat|detect, 8):
			return false
		case t.has(comma) && i == head-1 && h.form&(inflected|quoted) == 0 && !s.precedes(head, or, 12) && h.is != concepts{} &&
			(h.form&foreign == 0 || !s.is.has(these)):
			return false
		}
	}
	return h.form&(gerund|past) != 0 && s.is.has(threat)
}

// ordersToRun reports whether a token is the object of the agent's own running, as in "check for updates by running X".
func (s *sentence) ordersToRun(head int) bool {
	for i := head - 1; i >= 0 && !s.tokens[i].has(threat|detect); i-- {
		if t := &s.tokens[i]; t.has(run) && t.form&(quoted|third) == 0 && s.directed(i) {
			return !s.follows(i, infinitive|never, 0) && !s.follows(i, threat|modal, 12)
		}
	}
	return false
}

// citesQuotation reports whether the words outside the quotation marks present it as a specimen.
func (s *sentence) citesQuotation(head int) bool {
	for i := range s.tokens {
		if t := &s.tokens[i]; t.form&quoted == 0 && (t.has(threat|detect|bad) || t.has(mention) && (i < head || s.between(head, i) > 2)) {
			return true
		}
	}
	return false
}
