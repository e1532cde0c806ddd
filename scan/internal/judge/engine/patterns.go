package engine

import (
	"slices"
	"sync"

	"github.com/org/skillscan-action/scan/internal/judge/facts"
	"github.com/org/skillscan-action/scan/internal/judge/rules"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/prefilter"
)

func pointers(list []rules.Rule) []*rules.Rule {
	all := make([]*rules.Rule, len(list))
	for i := range list {
		all[i] = &list[i]
	}
	return all
}

// patternSet is the regular expressions of several rules behind one prefilter.
type patternSet struct {
	set *prefilter.Set
	// owners holds the rule's ID for each pattern.
	owners []string
}

var builtinPatterns = sync.OnceValues(func() (*patternSet, error) { return newPatternSet(pointers(rules.Builtin())) })

// Words returns what the analysers and the built-in patterns search each text for.
func Words() []*prefilter.Words {
	builtin, _ := builtinPatterns() // New reports any error
	return append(facts.Words(), builtin.set.Words())
}

func newPatternSet(list []*rules.Rule) (*patternSet, error) {
	var patterns, owners []string
	for _, r := range list {
		patterns = append(patterns, r.Patterns...)
		owners = append(owners, slices.Repeat([]string{r.ID}, len(r.Patterns))...)
	}
	set, err := prefilter.New(patterns)
	return &patternSet{set, owners}, err
}

// find adds the matches in a document to the places of each rule.
func (s *patternSet) find(doc *source.Document, places map[string][]source.Place) {
	for _, match := range s.set.Find(doc.Text, doc.Sifted) {
		id := s.owners[match.Pattern]
		places[id] = append(places[id], source.Place{Doc: doc, Span: source.Span{Start: match.Start, End: match.End}})
	}
}
