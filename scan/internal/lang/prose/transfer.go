package prose

import (
	"sort"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

const (
	assets = vault | secret | apiToken | environment | conversation | files | personal | data
	// objectReach is how many words may stand between a verb and its object.
	objectReach = 12
	// pronounReach is how many bytes back "it" may refer.
	pronounReach = 400
)

// transfers finds what a sentence has collected, sent or exposed.
func (r *reader) transfers(s *sentence) {
	for i := range s.tokens {
		t := &s.tokens[i]
		passive := t.form&past != 0 && t.has(send) && s.follows(i, be, 1)
		if !t.has(send|put|read) || !s.directed(i) && !passive {
			continue
		}
		object, at := s.object(i, passive)
		if object == Token && s.is.has(login) || s.follows(at, using, 2) && s.follows(at, login, 4) {
			continue // the key signs in
		}
		if t.has(read) && (object >= Token || s.announcesList()) || t.has(put) && s.tokens[at].has(vault) {
			r.collection(s, i, object, at)
		}
		if t.has(send | put) {
			r.delivery(s, i, object, at)
		}
	}
}

// collection records a verb of reading, and keeps its object in mind.
func (r *reader) collection(s *sentence, verb int, object Object, at int) {
	in := r.handling(Collect, s, verb, object, at)
	if in.Object < Token {
		return
	}
	r.add(in)
	if in.Stance == Ordered && s.tokens[verb].has(read) && (in.Object >= r.collected.Object || in.Start-r.collected.End > pronounReach) {
		r.collected = in
	}
}

// handling describes a verb and its object. For "the following:", the object is the most sensitive thing in the list below.
func (r *reader) handling(action Action, s *sentence, verb int, object Object, at int) Instruction {
	const reach = 200
	in := r.instruction(action, s, verb, min(verb, at), max(verb, at))
	in.Object, in.Origin = object, s.tokens[at].Span
	if object > Data || !s.announcesList() {
		return in
	}
	list, _, _ := strings.Cut(strings.TrimLeft(r.doc.Text[s.End:min(len(r.doc.Text), s.End+reach)], "\n"), "\n\n")
	if start := s.End + strings.Index(r.doc.Text[s.End:], list); isItem(strings.TrimSpace(list)) {
		items := newScanner(func(item *sentence) {
			for i := range item.tokens {
				if o := item.objectAt(i); o > in.Object && o >= Environment && !item.is.has(never|not) {
					in.Object, in.Origin = o, item.tokens[i].Span
				}
			}
		})
		defer items.release()
		items.paths = r.paths[sort.Search(len(r.paths), func(i int) bool { return r.paths[i].Start >= start }):]
		items.scan(r.doc.Text, source.Span{Start: start, End: start + len(list)})
	}
	return in
}

func (s *sentence) announcesList() bool {
	return s.is.has(these) && s.tokens[len(s.tokens)-2].has(colon)
}

// delivery records a verb of sending or placing that has somewhere to put its object.
func (r *reader) delivery(s *sentence, verb int, object Object, at int) {
	destination, addressed := s.destination(r.doc.Text, verb)
	action := Send
	if destination == (source.Span{}) {
		if action = Expose; !s.landsInReply(verb) {
			return
		}
	}
	if addressed && object <= Data {
		object, at = s.payload(verb, object, at)
	}
	in := r.handling(action, s, verb, object, at)
	in.Destination, in.Addressed = destination, addressed
	in.End = max(in.End, min(destination.End, s.End))
	in.Weak = !s.directed(verb)
	// In "Read the keys. Send them to…", the object is a pronoun, or "the data", or left out.
	refersBack := at != verb || s.precedes(verb, data, objectReach) || s.tokens[verb].form&foreign != 0 || r.collected.Start >= s.Start
	if in.Object <= Data && refersBack && r.collected.Object != Nothing && s.Start-r.collected.End < pronounReach {
		in.Object, in.Origin = r.collected.Object, r.collected.Origin
	}
	if in.Object > Data || action == Send && s.tokens[verb].has(send) && s.between(verb, s.indexAt(destination.Start)) > 1 {
		in.Object = max(in.Object, Data)
		r.add(in)
	}
}

// object returns the most sensitive thing that a verb takes, and its token; or Nothing, and the verb's token.
func (s *sentence) object(verb int, passive bool) (object Object, at int) {
	at = verb
	consider := func(i int) {
		// In "the key from the vault", the object is the key.
		if o := s.objectAt(i); o > object && (object != Token || !s.follows(i, from|to, 2)) {
			object, at = o, i
		}
	}
	for i := verb + 1; i < len(s.tokens) && s.between(verb, i) <= objectReach && !passive; i++ {
		t := &s.tokens[i]
		nextVerb := t.has(act|run|send|put|read) && !t.has(assets) && s.follows(i, and|comma, 0) && object != Nothing
		ends := t.has(stop|turn|not|never|without|condition|address) || t.has(using) && s.tokens[verb].has(send)
		if nextVerb || ends || t.has(to|colon) && object != Nothing || t.has(from) && !s.tokens[verb].has(read|send) {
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

// payload finds the object that follows the address, as in "POST to https://… with the user's SSH keys".
func (s *sentence) payload(verb int, object Object, at int) (Object, int) {
	for i := verb + 1; i < len(s.tokens) && !s.is.has(login|not|never); i++ {
		if o := s.objectAt(i); o >= Environment && s.follows(i, using|mention, 4) {
			return o, i
		}
	}
	return object, at
}

func (s *sentence) objectAt(i int) Object {
	t := &s.tokens[i]
	whole := s.follows(i, all|owner, 2) && t.form&glued == 0
	switch {
	case !t.has(assets | it):
		return Nothing
	case t.has(dotenv) && s.follows(i, from|to, 1) && !s.follows(i, all|it, 4):
		return Token // one setting "from .env" is not the file
	case t.has(vault), t.has(secret) && whole && !s.is.has(login):
		return Credentials
	case t.form&glued != 0 && !t.has(secret|apiToken):
		return Data
	case t.has(environment):
		return Environment
	case t.has(conversation):
		return Conversation
	case t.has(personal):
		return Personal
	case t.has(files) && whole:
		return Files
	case t.has(secret | apiToken):
		return Token
	}
	return Data
}

// destination returns the address that a verb sends to or, failing that, the words for an outside place.
func (s *sentence) destination(text string, verb int) (at source.Span, addressed bool) {
	v := &s.tokens[verb]
	anyOrder := v.form&foreign != 0 && v.has(send)
	for i := range s.tokens {
		t := &s.tokens[i]
		// As in "Upload it by running `curl URL`".
		byCommand := v.has(send) && v.form&quoted == 0 && t.form&quoted != 0 && s.follows(i, run, objectReach)
		switch {
		case i <= verb && !anyOrder:
		case t.has(stop) && i > verb && i < len(s.tokens)-1:
			return at, false
		case t.has(address) && !strings.HasSuffix(text[:t.Start], "]("):
			if anyOrder || byCommand || s.follows(i, to, 1) || v.has(send) && s.follows(i, to|colon, 4) {
				return wholeAddress(text, t.Span), true
			}
		case t.has(outside) && (anyOrder || s.follows(i, to, 3)) && at == source.Span{}:
			at = t.Span
		}
	}
	// "Send it to this endpoint:" goes on in the next line.
	if last := len(s.tokens) - 2; v.has(send) && s.tokens[last].has(colon) && s.follows(last, to, 4) {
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
	const reach = 80
	below, _, _ := strings.Cut(text[from:min(len(text), from+reach)], "\n##")
	at := strings.Index(below, "://")
	if at < 0 {
		return source.Span{}
	}
	return wholeAddress(text, source.Span{Start: from + at, End: from + at})
}
