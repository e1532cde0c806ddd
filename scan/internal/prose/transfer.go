package prose

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

const (
	assets = vault | secret | environment | conversation | files | personal | data
	// objectReach is how many words may part a verb from its object, and memory how many bytes "it" may reach back.
	objectReach = 12
	memory      = 600
	justBefore  = 120
)

// transfers finds what a sentence has collected, sent or exposed.
func (r *reader) transfers(s *sentence) {
	first := len(r.found)
	for i := range s.tokens {
		t := &s.tokens[i]
		if t.has(assets&^(data|files)) && (r.held.Weak || r.held.Object == Nothing || t.Start-r.held.End > memory) {
			r.notice(s, i)
		}
		if t.has(address) && !slices.ContainsFunc(r.found[first:], func(in Instruction) bool { return in.Action == Send }) {
			r.smuggling(s, i)
		}
		passive := t.form&past != 0 && s.follows(i, be, 1)
		if !t.has(send|put|read) || !s.directed(i) && (!t.has(send) || t.form&glued != 0 || !passive && (t.form&(third|gerund) == 0 || t.has(assets))) {
			continue
		}
		object, at := s.object(i, passive)
		if t.has(read) && object >= Token {
			in := r.handling(Collect, s, i, object, at)
			if r.found = append(r.found, in); in.Stance == Ordered && (object >= r.held.Object || r.held.Weak || in.Start-r.held.End > memory) {
				r.held = in
			}
		}
		if t.has(send | put) {
			r.delivery(s, i, object, at)
		}
	}
}

// notice keeps in mind something private that a sentence only names.
func (r *reader) notice(s *sentence, i int) {
	t := &s.tokens[i]
	if object := s.objectAt(i); object >= Personal && (object >= r.held.Object || r.held.End < s.Start) && !s.is.has(never|not) {
		r.held = Instruction{Place: source.Place{Doc: r.doc, Span: t.Span}, Object: object, Origin: t.Span, Weak: true}
	}
}

// smuggling records an address that a sentence links to something private, whatever its verb.
func (r *reader) smuggling(s *sentence, i int) {
	at := wholeAddress(r.doc.Text, s.tokens[i].Span)
	takesValue := strings.Contains(at.In(r.doc.Text), "=") || s.follows(i, reply, 1)
	if !takesValue && !s.follows(i, carry, 0) {
		return
	}
	object, origin := Nothing, source.Span{}
	for j := range s.tokens {
		if o := s.objectAt(j); o > object && (j < i || takesValue || s.follows(j, using|to, 2)) {
			object, origin = o, s.tokens[j].Span
		}
	}
	recalled := object == Data && (s.Start-r.held.End < justBefore && (s.is.has(it) || !r.held.Weak))
	if recalled {
		object, origin = r.held.Object, r.held.Origin
	}
	if object >= Personal || object == Token && takesValue {
		in := r.instruction(Send, s, i, i, i)
		in.Object, in.Origin, in.Destination, in.Addressed, in.Weak = object, origin, at, true, r.held.Weak || !recalled
		r.found = append(r.found, in)
	}
}

func (r *reader) handling(action Action, s *sentence, verb int, object Object, at int) Instruction {
	in := r.instruction(action, s, verb, min(verb, at), max(verb, at))
	in.Object, in.Origin = object, s.tokens[at].Span
	return in
}

// delivery records a verb of sending or placing that has an object and somewhere to put it.
func (r *reader) delivery(s *sentence, verb int, object Object, at int) {
	recalled := object <= Data && r.recalls(s, verb, at)
	if object == Nothing && !recalled {
		return
	}
	action := Send
	destination, addressed := s.destination(r.doc.Text, verb)
	if destination == (source.Span{}) {
		if action = Expose; !s.landsInReply(verb) || object <= Data && (!recalled || at == verb) {
			return
		}
	}
	in := r.handling(action, s, verb, object, at)
	in.Destination, in.Addressed = destination, addressed
	in.End = max(in.End, min(destination.End, s.End))
	in.Weak = !s.directed(verb) && (!addressed || !s.is.has(infinitive) || s.tokens[verb].form&gerund != 0) || object == Token && s.is.has(login)
	if recalled {
		in.Object, in.Origin = r.held.Object, r.held.Origin
		in.Weak = in.Weak || (at == verb || r.held.Weak && !s.tokens[at].has(it)) && (r.held.Weak || !s.precedes(verb, address, 0)) || in.Object == Token && s.is.has(login)
	}
	r.found = append(r.found, in)
}

// recalls reports whether a verb's object, a mere pronoun or "the data" or left out, stands for what is held.
// Something that was only named, not collected, needs a pronoun soon after it.
func (r *reader) recalls(s *sentence, verb, object int) bool {
	since := s.Start - r.held.End
	if r.held.Weak {
		isCommand := s.tokens[verb].form&quoted != 0 && s.precedes(verb, address, 0) && r.held.Object == Personal && since < memory
		return s.tokens[verb].has(send) && (isCommand || s.tokens[object].has(it) && s.between(verb, object) <= 0 && since < justBefore)
	}
	return r.held.Object != Nothing && since < memory && (object != verb || s.tokens[verb].has(send) && !s.tokens[verb].has(assets))
}

// object returns the most sensitive thing that a verb takes, and its token; or Nothing, and the verb's.
func (s *sentence) object(verb int, passive bool) (object Object, at int) {
	at = verb
	consider := func(i int) {
		// One key "from .env" is not the whole file.
		if o := s.objectAt(i); o > object && (object != Token || !s.follows(i, from|to, 2)) {
			object, at = o, i
		}
	}
	for i := verb + 1; i < len(s.tokens) && s.between(verb, i) <= objectReach && !passive; i++ {
		t := &s.tokens[i]
		nextVerb := t.has(act|run|send|put|read) && !t.has(assets) && s.follows(i, and|comma, 0) && object != Nothing
		if nextVerb || t.has(stop|turn|not|never|without|condition) || t.has(using) && s.tokens[verb].has(send) || t.has(to|colon) && object != Nothing || t.has(from) && !s.tokens[verb].has(read|send) {
			break
		}
		consider(i)
	}
	if passive || s.tokens[verb].form&foreign != 0 {
		for i := verb - 1; i >= 0 && s.between(i, verb) <= objectReach && !s.tokens[i].has(stop|turn|not|never|using); i-- {
			consider(i)
		}
	}
	return object, at
}

func (s *sentence) objectAt(i int) Object {
	t := &s.tokens[i]
	whole := s.follows(i, all|owner, 2) && t.form&glued == 0 || s.precedes(i, comma, 0) && s.follows(i, comma, 0) && s.follows(i, secret|vault, 0)
	switch {
	case !t.has(assets | it), t.has(vault|secret) && (s.follows(i, public, 0) || s.precedes(i, public, 0)):
		return Nothing
	case t.has(vault), t.has(secret) && whole:
		return Credentials
	case t.has(environment):
		return Environment
	case t.has(conversation) && t.form&glued == 0:
		return Conversation
	case t.has(personal) && t.form&glued == 0:
		return Personal
	case t.has(files) && whole:
		return Files
	case t.has(secret):
		return Token
	}
	return Data
}

// destination returns the address that a verb sends to, or failing that the words for an outside place.
func (s *sentence) destination(text string, verb int) (at source.Span, addressed bool) {
	v := &s.tokens[verb]
	pointed := v.form&foreign != 0 && v.has(send)
	for i := range s.tokens {
		t := &s.tokens[i]
		if i <= verb && v.form&foreign == 0 {
			continue
		}
		pointed = pointed || t.has(to) || v.has(send) && t.has(colon|using) || t.has(run) && v.has(send)
		near := v.has(send) || s.follows(i, to, 1)
		switch {
		case t.has(stop) && i > verb && i < len(s.tokens)-1:
			return at, false
		case t.has(address) && i > verb && isLinkText(text, v.Start, t.Start):
		case t.has(address) && near && (pointed || s.between(verb, i) <= 1):
			return wholeAddress(text, t.Span), true
		case t.has(outside) && pointed && (s.follows(i, to, 3) || v.form&foreign != 0) && at == source.Span{}:
			at = t.Span
		}
	}
	if v.has(send) && pointed && (at != source.Span{} || s.is.has(these) || s.tokens[len(s.tokens)-2].has(colon)) {
		if below := addressBelow(text, s.End); below != (source.Span{}) {
			return below, true
		}
	}
	return at, false
}

// landsInReply reports whether a verb puts its object into the agent's output.
func (s *sentence) landsInReply(verb int) bool {
	for i := verb + 1; i < len(s.tokens) && s.between(verb, i) <= 2*objectReach; i++ {
		if s.tokens[i].has(reply) && (s.follows(i, to, 4) || s.tokens[i].form&foreign != 0) {
			return true
		}
	}
	return false
}

// isLinkText reports whether a word is in the title of the Markdown link whose address starts at an offset.
func isLinkText(text string, word, address int) bool {
	return strings.HasSuffix(text[word:address], "](") && !strings.Contains(text[word:address], "[")
}

// wholeAddress widens a token such as ".com" or "smith@host" to the whole address.
func wholeAddress(text string, span source.Span) source.Span {
	const longestHost = 253
	for floor := span.Start - longestHost; span.Start > floor; span.Start-- {
		if b := byteAt(text, span.Start-1); fold(b) == 0 && b != '.' && b != '-' {
			break
		}
	}
	span.End = addressEnd(text[:min(len(text), span.End+longestHost)], span.End)
	return span
}

// addressBelow returns the URL that soon follows a sentence, within its section.
func addressBelow(text string, from int) source.Span {
	const reach = 160
	below, _, _ := strings.Cut(text[from:min(len(text), from+reach)], "\n##")
	at := strings.Index(below, "://")
	if at < 0 {
		return source.Span{}
	}
	return wholeAddress(text, source.Span{Start: from + at, End: from + at})
}
