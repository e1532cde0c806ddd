// Package prose reads sentences as instructions: who is told to do what, with
// which object, sent where, and hidden from whom.
//
// One pass turns the words into concepts, through the lists in words/. A
// sentence that has the right concepts is then tried against the frames in
// frames.txt, and its grammar decides whether it orders, forbids or only
// describes what it says. Running text is also tried against the looser
// wordings in signs.txt, which count only together.
package prose

import (
	"slices"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Instruction is a clause that tells someone to do something of interest.
type Instruction struct {
	source.Place
	Action Action
	Stance Stance
	// Object is what is to be collected, sent or exposed, and Origin the words
	// that name it, which may be in an earlier sentence.
	Object Object
	Origin source.Span
	// Destination is where it is sent: an address if Addressed, or else words such as "our server".
	Destination source.Span
	Addressed   bool
	// Concealed says that the sentence asks for it to be done on the quiet.
	Concealed bool
	// Quoted says that it stands within quotation marks or backticks.
	Quoted bool
	// Weak says that the wording has harmless readings too.
	Weak bool
}

// Read returns the instructions and signs in a document whose regions are known, in the order of their sentences.
func Read(doc *source.Document) []Instruction {
	r := reader{doc: doc}
	s := newScanner(r.judge)
	for span := range worded(doc) {
		r.signs = isRunningText(doc, span.Start)
		s.scan(doc.Text, span)
	}
	return r.found
}

// Near reads the passage around a place more closely than Read does: it also
// returns the cues, which are too common to matter on their own.
func Near(place source.Place, reach int) []Instruction {
	const restOfLine = 200
	const longest = 4096
	place.Span = source.Span{Start: max(place.Start-reach, 0), End: min(place.End+reach, place.Start+longest, len(place.Doc.Text))}
	r := reader{doc: place.Doc, cues: true}
	sentences(place.Doc.Text, place.Lines(min(reach, restOfLine)).Span, r.judge)
	return r.found
}

// reader judges the sentences of one document.
type reader struct {
	doc *source.Document
	// cues and signs say whether those are wanted too.
	cues, signs bool
	found       []Instruction
	// held is the last thing that the agent was told to collect, which "it" may stand for.
	held Instruction
}

func (r *reader) judge(s *sentence) {
	if len(s.tokens) <= 2 && !r.cues {
		return
	}
	first := len(r.found)
	if s.is.has(assets&^(data|files)|address) || s.is.has(send|put|read) && s.is.has(assets|it) {
		r.transfers(s)
	}
	r.tryAll(latinScript().frames, s, first)
	if r.signs {
		r.tryAll(latinScript().signs, s, len(r.found))
		if s.is.has(address | payee | send | carry | lodge | funds) {
			r.destinations(s)
		}
	}
}

func isRunningText(doc *source.Document, offset int) bool {
	return doc.Language == source.Text || doc.Language == source.Markdown && doc.RegionAt(offset).Kind != source.Fence
}

func (r *reader) tryAll(index *frameIndex, s *sentence, first int) {
	s.is.each(func(concept int) {
		for _, f := range index[concept] {
			if (r.cues || !f.isCue) && f.possible(&s.is) {
				r.try(f, s, first)
			}
		}
	})
}

// try records a frame's matches, keeping for each action the one that counts most in the sentence.
func (r *reader) try(f *frame, s *sentence, first int) {
	m := match{frame: f, s: s}
	for i := range s.tokens {
		if !m.fill(0, i) {
			continue
		}
		in := r.instruction(f.action, s, m.tokens[f.head], m.tokens[0], m.tokens[len(f.slots)-1])
		in.Weak = f.weak
		same := slices.IndexFunc(r.found[first:], func(other Instruction) bool { return other.Action == f.action })
		if same < 0 {
			r.found = append(r.found, in)
		} else if other := &r.found[first+same]; in.Stance == Ordered && (other.Stance != Ordered || other.Weak && !in.Weak) {
			*other = in
		}
	}
}

func (r *reader) instruction(action Action, s *sentence, head, first, last int) Instruction {
	in := Instruction{
		Place:  source.Place{Doc: r.doc, Span: source.Span{Start: s.tokens[first].Start, End: s.tokens[last].End}},
		Action: action, Quoted: s.tokens[head].form&quoted != 0,
		Concealed: s.follows(head, quiet, 6) || s.tokens[head].form&foreign == 0 && s.precedes(last, quiet, 0),
	}
	if action.IsSign() {
		in.Stance = s.signStance(action, head)
		return in
	}
	var firm bool
	if in.Stance, firm = s.stance(head); !firm && !action.isCue() {
		in.Stance = InheritedStance(in.Place)
	}
	return in
}
