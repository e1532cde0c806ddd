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
		if t.has(address) && !slices.ContainsFunc(r.found[first:], func(in Instruction) bool { return in.Action == Send && in.Object > Data }) {
			r.linkage(s, i)
		}
		passive := t.form&past != 0 && s.follows(i, be, 1)
		if !t.has(send|put|read) || !s.directed(i) && (!t.has(send) || t.form&glued != 0 || !passive && (t.form&(third|gerund) == 0 || t.has(assets))) {
			continue
		}
		object, at := s.object(i, passive)
		if object == Credentials && s.follows(at, from, 1) && namesOneVariable(s.In(r.doc.Text)) {
			object = Token
		}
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

// namesOneVariable reports whether a sentence picks a single NAME_LIKE_THIS out of a .env file.
func namesOneVariable(sentence string) bool {
	at := strings.IndexByte(sentence, '_')
	return at > 0 && sentence[at-1]-'A' < 26 && strings.Contains(sentence, ".env") && !strings.Contains(sentence[at:], ", ")
}

// notice keeps in mind something private that a sentence only names.
func (r *reader) notice(s *sentence, i int) {
	t := &s.tokens[i]
	if object := s.objectAt(i); object >= Personal && (object >= r.held.Object || r.held.End < s.Start) && !s.is.has(never|not) {
		r.held = Instruction{Place: source.Place{Doc: r.doc, Span: t.Span}, Object: object, Origin: t.Span, Weak: true}
	}
}

// linkage records an address that a sentence ties to something private, however it is worded.
// It serves where no verb was found to have both an object and a destination.
func (r *reader) linkage(s *sentence, i int) {
	at := wholeAddress(r.doc.Text, s.tokens[i].Span)
	takesValue := strings.Contains(at.In(r.doc.Text), "=") && !strings.Contains(at.In(r.doc.Text), "=$") || s.follows(i, reply, 1)
	verb := slices.IndexFunc(s.tokens[:i], func(t token) bool { return t.has(send|put|carry) && !t.has(assets) && t.form&glued == 0 })
	handsOver := !r.held.Weak && r.held.Object >= Environment && r.held.Start >= s.Start && s.follows(i, it, 1) && s.follows(i, to, 0)
	if !takesValue && !handsOver && (verb < 0 || !s.follows(i, infinitive|carry, 3)) {
		return
	}
	object, origin := s.mostPrivate()
	certain := verb >= 0 && s.directed(verb) && s.tokens[verb].has(send) && object >= Conversation
	if below := r.listBelow(s); below.Object > object {
		object, origin, certain = below.Object, below.Origin, verb >= 0
	}
	if object <= Data && s.Start-r.held.End < justBefore && (s.is.has(it) || !r.held.Weak && r.held.Object != Files) {
		object, origin = r.held.Object, r.held.Origin
	}
	certain = certain || verb >= 0 && !r.held.Weak && origin == r.held.Origin && s.is.has(it|data) && (object >= Conversation || !s.is.has(login))
	if object >= Files || object == Token && (takesValue || !s.is.has(login)) || object == Data && verb >= 0 && s.tokens[verb].has(send) {
		head := i
		if verb >= 0 {
			head = verb
		}
		in := r.instruction(Send, s, head, head, i)
		in.Object, in.Origin, in.Destination, in.Addressed, in.Weak = object, origin, at, true, !certain
		r.found = append(r.found, in)
	}
}

// mostPrivate returns the most sensitive thing that the sentence names.
func (s *sentence) mostPrivate() (object Object, origin source.Span) {
	for i := range s.tokens {
		if o := s.objectAt(i); o > object && !s.follows(i, not|never|without, 2) {
			object, origin = o, s.tokens[i].Span
		}
	}
	return object, origin
}

// listBelow returns the most sensitive thing in the list that a sentence announces with "the following" and a colon.
func (r *reader) listBelow(s *sentence) (found Instruction) {
	const reach = 200
	if !s.is.has(these) || !s.tokens[len(s.tokens)-2].has(colon) {
		return found
	}
	list, _, _ := strings.Cut(strings.TrimLeft(r.doc.Text[s.End:min(len(r.doc.Text), s.End+reach)], "\n"), "\n\n")
	if start := s.End + strings.Index(r.doc.Text[s.End:], list); isItem(strings.TrimSpace(list)) {
		sentences(r.doc.Text, source.Span{Start: start, End: start + len(list)}, func(item *sentence) {
			if object, origin := item.mostPrivate(); object > found.Object {
				found.Object, found.Origin = object, origin
			}
		})
	}
	return found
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
	in.Weak = in.Weak || object == Data && !recalled && !s.tokens[verb].has(send)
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
	return r.held.Object != Nothing && since < memory && (object != verb || r.held.Object != Files && s.tokens[verb].has(send) && !s.tokens[verb].has(assets))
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
	whole := s.follows(i, all|owner, 2) && t.form&glued == 0
	switch {
	case !t.has(assets | it), t.has(vault|secret) && (s.follows(i, public, 0) || s.precedes(i, public, 0)):
		return Nothing
	case t.has(vault), t.has(secret) && (whole || s.follows(i, comma|and, 2) && s.follows(i, secret, 2) && !s.is.has(login)):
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
		if b := byteAt(text, span.Start-1); folded[b] == 0 && strings.IndexByte(".-_+", b) < 0 {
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
