package behaviour

import (
	"path"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/lookalike"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/lang/prose"
	"github.com/org/skillscan-action/scan/internal/lang/trace"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// Context is a set of facts about where a behaviour is written.
type Context uint16

// A behaviour has one of Script, Instruction and Reference. It may also have any of the others.
const (
	// Script is a file of code, or a command in a manifest.
	Script Context = 1 << iota
	// Instruction is a step that the agent is told to carry out.
	Instruction
	// Reference is any other text.
	Reference

	// Mention is a command in a sentence or a table that does not say to run it.
	Mention
	// Unasked code starts automatically, for example from a hook.
	Unasked
	// Hidden is encoded, or in a part of a page that is not rendered.
	Hidden

	// Shown is an example, test data, or part of a text about attacks.
	Shown
	// Quoted is in a string or a comment, and the scan found nothing that runs it.
	Quoted
	// Forbidden is what the text says not to do.
	Forbidden
	// Vendored is in a copy of someone else's library.
	Vendored
)

// Is reports whether the context has any of the facts.
func (c Context) Is(facts Context) bool { return c&facts != 0 }

// contextOf returns the context of an act: what kind of text it is in, and whether the words around it
// order it, forbid it or only describe it. The rules rely on this, and do not check those words themselves.
func (s *Skill) contextOf(a *flow.Act, to Destination) Context {
	if a.Doc.Parent != nil && len(a.Doc.Layers) > 0 {
		// Encoded text takes its context from the place where a reader sees it.
		outer := s.OfCode(0, Outermost(a.Place), to, "").Context
		return outer&^Quoted | Hidden
	}
	c := Reference
	if a.Setting == flow.Script {
		c = Script
	} else {
		c |= s.stanceOf(a, to)
	}
	switch {
	case c.Is(Instruction):
		c &^= Reference
	case s.isFixture(a):
		c |= Shown
	}
	if a.Unasked {
		c |= Unasked
	}
	if s.IsUnrendered(a.Place) {
		c |= Hidden
	}
	if s.isTestSkill() {
		c |= Shown
	}
	return c
}

func (s *Skill) stanceOf(a *flow.Act, to Destination) (c Context) {
	stance, loaded := prose.StanceAt(a.Place), s.IsLoaded(a.Doc)
	// An attacker can put a heading such as "Bad" above a code block. So a block that has a
	// destination is never Forbidden; it counts as an example below.
	if stance == prose.Forbidden && (a.Setting == flow.Inline || to.Kind == 0) {
		return Forbidden
	}
	if stance == prose.Forbidden || stance == prose.Described || s.isAboutAttacks(a.Doc) && (!loaded || !to.Real()) {
		c = Shown
	}
	switch {
	case a.Setting == flow.Quoted, a.Setting == flow.Inline && a.Doc.Language == source.JSON:
		return c | Quoted
	case loaded && (stance == prose.Ordered || a.Setting == flow.Fence && trace.IsRunnable(a.Doc.RegionAt(a.Start).Info)):
		return c | Instruction
	case a.Setting == flow.Inline && stance != prose.Ordered:
		return c | Mention
	}
	return c
}

// contextOfSentence is contextOf for an instruction in prose. Package prose has already found its stance.
func (s *Skill) contextOfSentence(in *prose.Instruction, to Destination) Context {
	a := &flow.Act{Place: in.Place, Context: flow.Context{Setting: flow.Inline}}
	if in.Doc.Parent != nil && len(in.Doc.Layers) > 0 {
		return s.contextOf(a, to)
	}
	c, kind := Reference, in.Doc.RegionAt(in.Start).Kind
	if s.IsLoaded(in.Doc) {
		c = Instruction
	}
	// An agent may obey a quoted sentence in its own instructions. So quoted text counts as an
	// example only in reference material or in a code block.
	isExample := (in.Quoted || kind == source.Literal) && (c == Reference || kind == source.Fence) && !IsDescription(in.Place)
	if isExample || in.Stance == prose.Described || s.isFixture(a) || s.isTestSkill() || !to.Real() && s.isAboutAttacks(in.Doc) {
		c |= Shown
	}
	if s.IsUnrendered(in.Place) {
		c |= Hidden
	}
	return c
}

// isAboutAttacks reports whether a document discusses attacks, as a security guide does.
// Reference material also counts if the skill's instructions discuss them.
func (s *Skill) isAboutAttacks(doc *source.Document) bool {
	const sentences = 4
	return s.Readings[doc].Threats >= sentences || !s.IsLoaded(doc) && s.loaded().threats >= sentences
}

// isFixture reports whether an act is only test data. That is true if it is in a test folder, nothing starts
// its file, and the instructions do not name the file. It is also true if only a test reaches the act.
func (s *Skill) isFixture(a *flow.Act) bool {
	file := a.Doc.File.Path
	if !source.IsTestData(file) {
		return a.FromTest // tests often pass hostile input to ordinary code
	}
	if s.IsLoaded(a.Doc) || s.namesFile(file) {
		return false
	}
	if s.tests == nil {
		s.tests = map[*source.Document]bool{}
		for _, run := range s.Manifest.Autoruns {
			s.tests[run.Doc] = s.tests[run.Doc] || run.Kind == manifest.Test || run.Kind == manifest.TestSetup
		}
	}
	isStarted := a.Via != nil && !source.IsTestData(a.Via.Steps()[0].Doc.File.Path)
	return !isStarted && (!s.tests[a.Doc] || a.Setting != flow.Script)
}

// isTestSkill reports whether the whole skill is test data of the skill around it.
func (s *Skill) isTestSkill() bool { return s.Nested && source.IsTestData(s.Dir) }

// IsVendored reports whether a document is part of a copy of a library.
func (s *Skill) IsVendored(doc *source.Document) bool {
	name := path.Join(doc.File.Path, strings.ReplaceAll(doc.Member, "!", "/"))
	if s.IsLoaded(doc) {
		return false
	}
	if source.InFolder(name, "node_modules", "site-packages", "vendor", "_vendor", "vendored", "third_party") || isBundle(doc) {
		return true
	}
	if s.folders == nil {
		s.folders = map[string]bool{}
		for _, file := range s.Files {
			if folder, base := path.Split(file.Path); base == "__init__.py" && lookalike.Python().Has(path.Base(folder)) {
				s.folders[path.Clean(folder)] = true
			}
		}
	}
	for folder := path.Dir(name); len(s.folders) > 0 && folder != path.Dir(folder); folder = path.Dir(folder) {
		if s.folders[folder] {
			return true
		}
	}
	return false
}

// isBundle reports whether a document is JavaScript that a build tool packed together with its libraries.
func isBundle(doc *source.Document) bool {
	const leastSize, leastLineLength = 100 << 10, 200
	return strings.HasSuffix(doc.File.Path, ".min.js") ||
		doc.Language == source.JavaScript && len(doc.Text) > leastSize && len(doc.Text) > leastLineLength*strings.Count(doc.Text, "\n")
}

// IsDescription reports whether a place is in frontmatter, or in the value of a key called description.
func IsDescription(at source.Place) bool {
	const longestDescription = 1024
	return at.Doc.RegionAt(at.Start).Kind == source.Frontmatter ||
		wordlist.AnyIn(LeadIn(at, longestDescription), `description":|description:|description=|description =`)
}

// LeadIn returns, in lower case, up to reach bytes of the text before a place on its line.
func LeadIn(at source.Place, reach int) string {
	return strings.ToLower(at.Doc.Text[at.Lines(reach).Start:at.Start])
}
