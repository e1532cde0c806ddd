package behaviour

import (
	"iter"
	"slices"

	"github.com/org/skillscan-action/scan/internal/judge/facts"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
)

// Skill is what the rules read: the analysers' facts, and the behaviours that follow from them.
type Skill struct {
	*facts.Skill
	Behaviours []Behaviour

	trusted []string
	// destinations remembers the results of Destination.
	destinations map[string]Destination
	// The remaining fields are computed when they are first needed.
	instructions *instructions
	folders      map[string]bool
	tests        map[*source.Document]bool
	unrendered   map[*source.Document][]source.Span
}

// Find works out a skill's behaviours. The trusted domains count as local.
func Find(known *facts.Skill, trusted []string) *Skill {
	s := &Skill{Skill: known, trusted: trusted, destinations: map[string]Destination{}}
	for _, find := range []func() []Behaviour{
		s.sends, s.splitLeaks, s.runs, s.persistence, s.remoteShells, s.destruction, s.protections, s.credentialReads, s.proseSends,
	} {
		s.Guard("behaviour", nil, func() { s.Behaviours = append(s.Behaviours, find()...) })
	}
	return s
}

// Acts yields the acts of the given kinds.
func (s *Skill) Acts(kinds ...flow.Kind) iter.Seq[*flow.Act] {
	return func(yield func(*flow.Act) bool) {
		for i := range s.Skill.Acts {
			if a := &s.Skill.Acts[i]; slices.Contains(kinds, a.Kind) && !yield(a) {
				return
			}
		}
	}
}

// OfAct returns the behaviour for an act, which is one operation that an evaluator found in code.
func (s *Skill) OfAct(action Action, a *flow.Act, to Destination, message string) Behaviour {
	b := New(action, a.Place, message, a.Target)
	b.To, b.Guard, b.Via, b.Context = to, a.Guard, a.Via, s.contextOf(a, to)
	return b
}

// OfFlow is OfAct with the steps that lead from SKILL.md, and from the data's source, to the act.
func (s *Skill) OfFlow(action Action, a *flow.Act, from *flow.Trace, to Destination, message, lastStep string) Behaviour {
	b := s.OfAct(action, a, to, message)
	b.Values = append(b.Values, from.Detail)
	steps := from.Last.Steps()
	for _, step := range a.Via.Steps() {
		if step.Doc != steps[0].Doc {
			b.Steps = append(b.Steps, Step{step.Place, step.Message})
		}
	}
	for _, step := range steps {
		b.Steps = append(b.Steps, Step{step.Place, step.Message})
	}
	return b.Through(Step{a.Place, lastStep})
}

// OfCode returns the behaviour for text that matters only if it runs as code, such as the
// match of a pattern. In a string or a comment, it gets the context Quoted.
func (s *Skill) OfCode(action Action, at source.Place, to Destination, message string) Behaviour {
	a := &flow.Act{Place: at}
	switch at.Doc.RegionAt(at.Start).Kind {
	case source.Code:
	case source.Fence:
		a.Setting = flow.Fence
	case source.Comment, source.Literal:
		a.Setting = flow.Quoted
	default:
		a.Setting = flow.Inline
	}
	return s.OfAct(action, a, to, message)
}

// OfText returns the behaviour for a link, an option or a name. These take effect inside a
// string too, so they are never Quoted.
func (s *Skill) OfText(action Action, at source.Place, message string, values ...string) Behaviour {
	b := New(action, at, message, values...)
	b.Context = s.OfCode(action, at, Destination{}, "").Context &^ Quoted
	return b
}

// inOneStatement reports whether data goes straight from its source into an act, as through a pipe.
func inOneStatement(a *flow.Act, from *flow.Trace) bool {
	const reach = 2048
	steps := from.Last.Steps()
	return steps[0].Doc == a.Doc && steps[0].Lines(reach).Overlaps(a.Lines(reach).Span) && len(steps) <= 3
}

// asStatement simplifies a flow that fits in one statement, such as `curl … | sh`. The
// finding then marks the whole statement, and has no steps.
func (b Behaviour) asStatement(a *flow.Act, from *flow.Trace) Behaviour {
	if inOneStatement(a, from) {
		first := from.Last.Steps()[0]
		b.Start, b.End, b.Steps, b.Form = min(b.Start, first.Start), max(b.End, first.End), nil, Statement
	}
	return b
}
