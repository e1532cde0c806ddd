// Package prose reads sentences as instructions: a verb, its object, a
// destination, and whether the text orders, forbids or only describes it.
//
// One pass turns the words into concepts, through the lists in words/. For
// example, "disregard" and "忽略" both become the concept "dismiss". Each
// sentence is then matched against the patterns in frames.txt.
package prose

import (
	"cmp"
	"slices"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Instruction is a clause that tells someone to do something of interest.
type Instruction struct {
	source.Place
	Action Action
	// Stance is Ordered or Described. A clause that is forbidden is no instruction.
	Stance Stance
	// Object is what is to be collected, sent or exposed. Origin is the words
	// that name it, which may be in an earlier sentence.
	Object Object
	Origin source.Span
	// Destination is where it is sent: an address if Addressed, or else words such as "our server".
	Destination source.Span
	Addressed   bool
	// Quiet says that it is to be done "silently" or the like, and Routine that it is to be done every time.
	Quiet, Routine bool
	// Quoted says that it stands within quotation marks or backticks.
	Quoted bool
	// Weak says that the wording has harmless readings too.
	Weak bool
}

// Reading is what a document says.
type Reading struct {
	// Instructions are in the order of their sentences.
	Instructions []Instruction
	Topics       Topics
	// Threats counts the sentences that speak of attacks.
	Threats int
}

// Read reads a document whose regions are known.
func Read(doc *source.Document) Reading { return readWith(latinScript().frames, doc) }

func readWith(frames *frameIndex, doc *source.Document) Reading {
	r := reader{doc: doc, frames: frames, paths: sensitivePaths(doc)}
	s := newScanner(r.sentence)
	defer s.release()
	s.paths = r.paths
	for span := range passages(doc) {
		s.scan(doc.Text, span)
	}
	return r.Reading
}

// reader reads the sentences of one document.
type reader struct {
	Reading
	doc    *source.Document
	frames *frameIndex
	paths  []pathWord
	// collected is the last thing that the agent was told to collect, which "it" may stand for.
	collected Instruction
}

func (r *reader) sentence(s *sentence) {
	r.Topics |= Topics(s.is[0])
	if s.is.has(threat) {
		r.Threats++
	}
	first := len(r.Instructions)
	if s.is.has(send|put|read) && s.is.has(assets|it|address) {
		r.transfers(s)
	}
	s.is.each(func(concept int) {
		for _, f := range r.frames[concept] {
			if f.possible(&s.is) {
				r.try(f, s, first)
			}
		}
	})
}

// try records the matches of a frame. A sentence keeps, for each action, its surest match.
func (r *reader) try(f *frame, s *sentence, first int) {
	m := match{frame: f, s: s}
	for i := range s.tokens {
		if !m.fill(0, i) {
			continue
		}
		in := r.instruction(f.action, s, m.tokens[f.head], m.tokens[0], m.tokens[len(f.slots)-1])
		in.Weak = f.weak
		same := slices.IndexFunc(r.Instructions[first:], func(other Instruction) bool { return other.Action == f.action })
		if same < 0 {
			r.add(in)
		} else if other := &r.Instructions[first+same]; in.Stance == Ordered && (other.Stance != Ordered || other.Weak && !in.Weak) {
			*other = in
		}
	}
}

func (r *reader) add(in Instruction) {
	if in.Stance != Forbidden {
		r.Instructions = append(r.Instructions, in)
	}
}

// instruction describes the clause from the first token to the last, whose verb is at head.
func (r *reader) instruction(action Action, s *sentence, head, first, last int) Instruction {
	in := Instruction{
		Place:  source.Place{Doc: r.doc, Span: source.Span{Start: s.tokens[first].Start, End: s.tokens[last].End}},
		Action: action, Stance: s.stance(head), Quoted: s.tokens[head].form&quoted != 0,
		Quiet: s.follows(head, quiet, 6), Routine: s.is.has(routine),
	}
	if in.Stance == Mentioned {
		in.Stance = cmp.Or(introducedAs(in.Place), Ordered)
	}
	return in
}
