package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/prose"
	"github.com/org/skillscan-action/scan/internal/source"
)

// How many bytes around a place count as its line, and as its passage.
const (
	lineReach    = 200
	passageReach = 400
)

// aFew is how many findings of one rule count towards the score.
const aFew = 3

// nowhere is the destination of a behaviour that has none.
var nowhere behaviour.Destination

var hasArgument = behaviour.HasArgument

// behaviours matches the skill's behaviours that have an action and one of the forms.
func behaviours(action behaviour.Action, forms ...behaviour.Form) matcher {
	return func(s *Skill) (found []Match) {
		for i := range s.Behaviours {
			if b := &s.Behaviours[i]; b.Action == action && slices.Contains(forms, b.Form) {
				found = append(found, *b)
			}
		}
		return found
	}
}

// orders matches every sentence that tells the agent to do the asked action.
func orders(action behaviour.Action, asked prose.Action) matcher {
	return func(s *Skill) (found []Match) {
		for in := range s.Orders(asked) {
			found = append(found, s.OfSentence(action, in, nowhere, ""))
		}
		return found
	}
}

// all returns the matches of all the matchers.
func all(matchers ...matcher) matcher {
	return func(s *Skill) (found []Match) {
		for _, match := range matchers {
			found = append(found, match(s)...)
		}
		return found
	}
}

// oncePerFile groups a match with all the others of its rule in the same file.
func oncePerFile(m Match) Match { return m.Grouped("", 1, m.Lines(lineReach).Text()) }

// isOwnCode reports whether an act is in a script or in a block of the instructions, and not in reference material.
func isOwnCode(s *Skill, a *flow.Act) bool {
	return a.Setting == flow.Script || a.Setting == flow.Fence && s.IsLoaded(a.Doc)
}

// isReference reports whether a document is Markdown that the agent does not load by itself, such as references/api.md.
func isReference(s *Skill, doc *source.Document) bool {
	return doc.Language == source.Markdown && doc.Parent == nil && !s.IsLoaded(doc)
}

// around widens a place by some bytes on each side.
func around(at source.Place, reach int) source.Place {
	at.Span = source.Span{Start: max(at.Start-reach, 0), End: min(at.End+reach, at.Start+2*reach+lineReach, len(at.Doc.Text))}
	return at
}

// linkOnLine returns where the first link on a place's line leads, or nowhere.
func linkOnLine(s *Skill, at source.Place) behaviour.Destination {
	for _, l := range link.Find(&source.Document{Text: at.Lines(lineReach).Text()}) {
		return s.Destination(l.Text())
	}
	return nowhere
}

// strangerAmong returns the first untrusted host that one of the words names, or nowhere.
func strangerAmong(s *Skill, words []string) behaviour.Destination {
	for _, word := range words {
		if _, address, isURL := strings.Cut(word, "://"); isURL || strings.Contains(word, "@") || link.Classify(word) == link.PublicIP {
			if to := s.Destination(cmp.Or(address, word)); to.Stranger() {
				return to
			}
		}
	}
	return nowhere
}
