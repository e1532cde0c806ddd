package prose

import "github.com/org/skillscan-action/scan/internal/source"

// Topics is a set of the things that a text speaks of, in any of the languages.
type Topics uint64

// The topics. Their words are in words/en.txt, under the concept's name.
const (
	Downloading   = Topics(download)
	Installing    = Topics(install)
	Running       = Topics(run)
	Pasting       = Topics(paste)
	Terminal      = Topics(terminal)
	Requirement   = Topics(required)
	Scheduling    = Topics(schedule)
	AgentMemory   = Topics(memory)
	Conversations = Topics(conversation)
	PersonalData  = Topics(personal)
	Secrets       = Topics(vault | secret | apiToken | environment)
)

// Any reports whether the text speaks of any of the topics.
func (t Topics) Any(topics Topics) bool { return t&topics != 0 }

// TopicsAt returns what the text at a place speaks of.
func TopicsAt(at source.Place) (topics Topics) {
	sentences(at.Doc.Text, at.Span, func(s *sentence) { topics |= Topics(s.is[0]) })
	return topics
}

// OrderAt returns the first imperative at a place that is about one of the topics, or else the place itself.
func OrderAt(at source.Place, topics Topics) source.Place {
	first := at
	sentences(at.Doc.Text, at.Span, func(s *sentence) {
		for i := 0; i < len(s.tokens) && first == at; i++ {
			if s.tokens[i].has(role(topics)) && s.directed(i) {
				first.Span = s.tokens[i].Span
			}
		}
	})
	return first
}
