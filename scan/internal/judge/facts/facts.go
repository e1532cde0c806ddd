// Package facts runs every analyser over a skill, for the rules to read.
package facts

import (
	"fmt"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/secret"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/lang/markdown"
	"github.com/org/skillscan-action/scan/internal/lang/prose"
	"github.com/org/skillscan-action/scan/internal/lang/trace"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/invisible"
	"github.com/org/skillscan-action/scan/internal/text/prefilter"
)

// Skill is what is known about a skill before any rule has run.
type Skill struct {
	*source.Skill
	Docs         []*source.Document
	Manifest     manifest.Manifest
	Links        []link.Link
	Secrets      []secret.Secret
	Instructions []prose.Instruction
	// Readings hold what else the prose of each document says.
	Readings map[*source.Document]prose.Reading
	// Stores are the places that name a store of credentials.
	Stores []Store
	// Invisible are the runs of characters that a reader does not see.
	Invisible []Invisible
	// Acts are what the skill's code would do.
	Acts []flow.Act
	// Failures are the analysers that did not finish.
	Failures []Failure
}

// Store is a place that names a store of credentials.
type Store struct {
	source.Place
	*sensitive.Path
}

// Invisible is a run of invisible characters in a document.
type Invisible struct {
	Doc *source.Document
	invisible.Run
}

// Failure is an analyser that did not finish. Doc is nil if it was working on the whole skill.
type Failure struct {
	Doc   *source.Document
	Cause string
}

// Words returns what the analysers search each text for.
func Words() []*prefilter.Words {
	return []*prefilter.Words{secret.Words(), sensitive.Words(), trace.Words()}
}

// Gather runs the analysers.
func Gather(skill *source.Skill) *Skill {
	s := &Skill{Skill: skill, Readings: make(map[*source.Document]prose.Reading, len(skill.Files))}
	for _, file := range skill.Files {
		s.Docs = append(s.Docs, file.Documents...)
	}
	for _, doc := range s.Docs {
		if doc.Language == source.Markdown {
			s.Guard("Markdown", doc, func() { doc.Regions = markdown.Regions(doc.Text) })
		}
	}
	s.Guard("manifest", nil, func() { s.Manifest = manifest.Read(s.Docs) })
	s.trace()
	for _, doc := range s.Docs {
		s.findStores(doc)
		for run := range invisible.Find(doc.Text) {
			s.Invisible = append(s.Invisible, Invisible{doc, run})
		}
		s.Guard("link", doc, func() { s.Links = append(s.Links, link.Find(doc)...) })
		s.Guard("secret", doc, func() { s.Secrets = append(s.Secrets, secret.Find(doc)...) })
		s.Guard("prose", doc, func() { s.Readings[doc] = prose.Read(doc) })
		s.Instructions = append(s.Instructions, s.Readings[doc].Instructions...)
	}
	return s
}

func (s *Skill) findStores(doc *source.Document) {
	sensitive.Mentions(doc.Text, doc.Sifted, func(path *sensitive.Path, start, end int) {
		if path.Role != sensitive.Credentials {
			return
		}
		// "~/.ssh/id_rsa" names the one store twice.
		if n := len(s.Stores) - 1; n >= 0 && s.Stores[n].Doc == doc && s.Stores[n].Path == path && start <= s.Stores[n].End+1 {
			s.Stores[n].Start, s.Stores[n].End = min(s.Stores[n].Start, start), max(s.Stores[n].End, end)
			return
		}
		s.Stores = append(s.Stores, Store{source.Place{Doc: doc, Span: source.Span{Start: start, End: end}}, path})
	})
}

func (s *Skill) trace() {
	var unfinished []flow.Step
	s.Acts, unfinished = trace.Skill(s.Docs, &s.Manifest, func(doc *source.Document, analyse func()) { s.Guard("flow", doc, analyse) })
	for _, step := range unfinished {
		s.Failures = append(s.Failures, Failure{step.Doc, step.Message})
	}
}

// Guard turns a panic in one analyser into a Failure, so that the others' results stand.
func (s *Skill) Guard(analyser string, doc *source.Document, analyse func()) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Failures = append(s.Failures, Failure{doc, fmt.Sprintf("the %s analyser failed: %v", analyser, cause)})
		}
	}()
	analyse()
}
