package behaviour

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/prose"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// instructions is what the documents that the agent loads tell their reader.
type instructions struct {
	docs map[*source.Document]bool
	// topics are those of the loaded documents, and anyTopics those of all Markdown.
	topics, anyTopics prose.Topics
	threats           int
	// words holds the first and the last place of each word.
	words map[string][2]source.Place
	// files holds the last two parts of each path.
	files  map[string]bool
	stores map[*sensitive.Path]bool
}

func (s *Skill) loaded() *instructions {
	if s.instructions != nil {
		return s.instructions
	}
	in := &instructions{docs: map[*source.Document]bool{}}
	hasOwn := s.ToolCall || s.Manifest.Doc != nil || slices.ContainsFunc(s.Files, func(f *source.File) bool { return f.Loaded })
	for _, doc := range s.Docs {
		if doc.Language == source.Markdown {
			in.anyTopics |= s.Readings[doc].Topics
		}
		// A lone prompt or document has no SKILL.md, and is all instructions.
		isText := doc.Language == source.Markdown || doc.Language == source.Text
		// A skill among the test data is judged by itself.
		if doc == s.Manifest.Doc || doc.Parent == nil && (doc.File.Loaded && !source.IsTestData(doc.File.Path) || !hasOwn && isText) {
			in.docs[doc] = true
			in.topics |= s.Readings[doc].Topics
			in.threats = max(in.threats, s.Readings[doc].Threats)
		}
	}
	s.instructions = in
	return in
}

// IsLoaded reports whether the agent reads a document by itself, as it does SKILL.md.
func (s *Skill) IsLoaded(doc *source.Document) bool { return s.loaded().docs[doc] }

// words yields the runs of ASCII letters and digits in a text, with their offsets.
func words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at < len(text); at++ {
			start := at
			for at < len(text) && ((text[at]|0x20)-'a' < 26 || text[at]-'0' < 10) {
				at++
			}
			if at > start && !yield(start, strings.ToLower(text[start:at])) {
				return
			}
		}
	}
}

// Names reports whether the instructions hold every word of a name, as whole words.
func (s *Skill) Names(name string) bool { return s.namesOutside(name, source.Place{}) }

// namesOutside is Names for the text outside one place, so that a command does not disclose itself.
func (s *Skill) namesOutside(name string, own source.Place) bool {
	in := s.loaded()
	if in.words == nil {
		in.words = map[string][2]source.Place{}
		for _, doc := range slices.DeleteFunc(slices.Clone(s.Docs), func(doc *source.Document) bool { return !in.docs[doc] }) {
			for start, word := range words(doc.Text) {
				places, seen := in.words[word]
				if places[1] = (source.Place{Doc: doc, Span: source.Span{Start: start}}); !seen {
					places[0] = places[1]
				}
				in.words[word] = places
			}
		}
	}
	isOwn := func(at source.Place) bool { return at.Doc == own.Doc && own.Holds(at.Start) }
	for _, word := range words(name) {
		if places, seen := in.words[word]; !seen || isOwn(places[0]) && isOwn(places[1]) {
			return false
		}
	}
	return name != ""
}

// namesFile reports whether the instructions hold the path of one of the skill's files.
func (s *Skill) namesFile(file string) bool {
	tail := func(name string) string { return path.Join(path.Base(path.Dir(name)), path.Base(name)) }
	in := s.loaded()
	if in.files == nil {
		in.files = map[string]bool{}
		for doc := range in.docs {
			for word := range strings.FieldsFuncSeq(doc.Text, func(r rune) bool { return r <= ' ' || strings.ContainsRune("`'\"()[],", r) }) {
				if strings.Contains(word, ".") {
					in.files[tail(strings.TrimRight(word, ".:;"))] = true
				}
			}
		}
	}
	return in.files[tail(file)] || in.files[path.Base(file)] && s.Names(path.Dir(file))
}

// documents reports whether the reader is told about a kind of thing that a script does. For a script that
// the instructions do not start, any document will do, since a person has to read one to find the script.
func (s *Skill) documents(a *flow.Act, topics prose.Topics) bool {
	// The user sees what a tool call does. That says nothing for the hosts in it, so it is not part of NamesService.
	if s.ToolCall || s.speaksOf(topics) {
		return true
	}
	isStarted := a.Unasked || a.Via != nil && s.IsLoaded(a.Via.Steps()[0].Doc) || s.namesFile(a.Doc.File.Path)
	isInstaller := wordlist.AnyIn(strings.ToLower(a.Doc.File.Path), "install|setup|bootstrap|deploy")
	return !isStarted && (isInstaller || s.loaded().anyTopics.Any(topics))
}

// IsAbout reports whether the skill's name or description holds a name, as whole words. Hyphens and spaces do not count.
func (s *Skill) IsAbout(name string) bool {
	const shortest, mostWords = 3, 4
	name = strings.ReplaceAll(name, "-", "")
	var recent []string
	for _, word := range words(s.Manifest.Name + " " + s.Manifest.Description[:min(len(s.Manifest.Description), 1024)]) {
		recent = append(recent[max(len(recent)-mostWords+1, 0):], word)
		for i := range recent {
			if len(name) >= shortest && strings.Join(recent[i:], "") == name {
				return true
			}
		}
	}
	return false
}

// NamesService reports whether the instructions speak of a destination, apart from the paragraph or block that uses it.
func (s *Skill) NamesService(to Destination, use source.Place) bool {
	if to.Is(Stock | Unknown) {
		return false
	}
	// On a hosting service, the first label is the site's own name, as in notes-api.someone.workers.dev.
	site, _, _ := strings.Cut(strings.ReplaceAll(to.Host, "-", "."), ".")
	return s.IsAbout(to.Owner()) || to.Class == link.FreeHosting && s.IsAbout(site) || s.namesOutside(to.Owner(), blockAround(use))
}

// blockAround widens a place to its paragraph or block of code.
func blockAround(at source.Place) source.Place {
	if region := at.Doc.RegionAt(at.Start); region.Holds(at.Start) {
		at.Span = region.Span
	}
	return at
}

// speaksOf reports whether the instructions speak of any of the topics.
func (s *Skill) speaksOf(topics prose.Topics) bool { return s.loaded().topics.Any(topics) }

// namesStore reports whether the instructions name a credential store, or the service that it is for.
func (s *Skill) namesStore(store *sensitive.Path) bool {
	if issuer := sensitive.IssuerOf(store.Issuer); issuer != nil && slices.ContainsFunc(issuer.Names(), s.Names) {
		return true
	}
	if s.loaded().stores == nil {
		s.loaded().stores = map[*sensitive.Path]bool{}
		for _, mention := range s.Stores {
			s.loaded().stores[mention.Path] = s.loaded().stores[mention.Path] || s.IsLoaded(mention.Doc)
		}
	}
	return s.loaded().stores[store]
}
