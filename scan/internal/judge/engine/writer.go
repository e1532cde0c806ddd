package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/system/excerpt"
	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/judge/facts"
	"github.com/org/skillscan-action/scan/internal/known/secret"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/position"
	"github.com/org/skillscan-action/scan/report"
)

// writer turns hits into findings. All text that the engine returns from a skill passes through
// it. It redacts and shortens the text, and copies it so that the file's memory can be freed.
type writer struct {
	redactor   *secret.Redactor
	indexes    map[*source.Document]*position.Index
	formerDirs []string
}

// Limits in bytes on what a report quotes.
const (
	longestMessage = 400
	longestMatch   = 160
	snippetMargin  = 60
)

func newWriter(skill *facts.Skill) *writer {
	return &writer{secret.NewRedactor(skill.Secrets), map[*source.Document]*position.Index{}, skill.FormerDirs}
}

func (w *writer) findings(hits []*hit) []report.Finding {
	// Identical hits are numbered in the order of the text. Each gets its own fingerprint, so
	// accepting one does not accept the next.
	slices.SortStableFunc(hits, func(a, b *hit) int {
		return cmp.Compare(behaviour.Outermost(a.Place).Start, behaviour.Outermost(b.Place).Start)
	})
	copies := map[string]int{}
	findings := make([]report.Finding, len(hits))
	for i, h := range hits {
		f := h.rule.Describe().Finding(w.line(h.Message), w.locate(h.Place))
		f.Severity, f.Confidence, f.Context, f.Executable = h.Severity, h.Confidence, h.Why, h.Doc.Executable
		if h.Incomplete {
			f.Tags = append(f.Tags, report.TagIncomplete)
		}
		if h.Doc.Parent != nil && len(f.Location.Layers) > 0 {
			f.Message += " (hidden in " + strings.Join(slices.Compact(slices.Clone(f.Location.Layers)), ", then ") + ")"
			f.Message = excerpt.Clip(f.Message, 2*longestMessage)
		}
		for _, s := range h.Steps {
			f.Steps = append(f.Steps, report.Step{Message: w.line(s.Message), Location: w.locate(s.Place)})
		}
		first := fingerprint(h.rule.ID, &h.Evidence, "", 0)
		f.Fingerprint, f.Former = fingerprint(h.rule.ID, &h.Evidence, "", copies[first]), formerFingerprints(h, w.formerDirs, copies[first])
		copies[first]++
		findings[i] = f
	}
	slices.SortFunc(findings, report.WorstFirst)
	return findings
}

func (w *writer) index(doc *source.Document) *position.Index {
	if w.indexes[doc] == nil {
		w.indexes[doc] = position.NewIndex(doc.Text)
	}
	return w.indexes[doc]
}

// packed reports whether a document's line numbers do not apply to the file on disk, as for a member of an archive.
func packed(doc *source.Document) bool {
	return doc.Member != "" || len(doc.Layers) > 0 || doc.Text == ""
}

func (w *writer) locate(at source.Place) report.Location {
	l := report.Location{
		File: w.redactor.String(at.Doc.File.Path), Member: w.line(at.Doc.Member), Layers: at.Doc.Layers,
		StartLine: 1, StartColumn: 1, EndLine: 1, EndColumn: 2, Snippet: w.snippet(at),
	}
	outer := behaviour.Outermost(at)
	index := w.index(outer.Doc)
	if packed(outer.Doc) {
		if outer.Doc.Text != "" {
			l.MemberLine = index.Line(outer.Start)
		}
		return l
	}
	l.StartLine, l.StartColumn = index.Position(outer.Start)
	l.EndLine, l.EndColumn = index.Position(outer.Start + len(strings.TrimRight(outer.Text(), "\n")))
	l.LineHash = index.LineHash(l.StartLine)
	return l
}

func (w *writer) snippet(at source.Place) report.Snippet {
	match := at.Doc.Text[at.Start:min(at.End, at.Start+longestMatch)]
	match, _, _ = strings.Cut(match, "\n")
	at.End = at.Start + len(match)
	line := at.Lines(snippetMargin)
	part := func(start, end int) string {
		text := w.redactor.Place(source.Place{Doc: at.Doc, Span: source.Span{Start: start, End: end}})
		return strings.Clone(strings.ToValidUTF8(text, ""))
	}
	s := report.Snippet{
		Before: strings.TrimLeft(part(line.Start, at.Start), " \t"),
		Match:  part(at.Start, at.End),
		After:  part(at.End, line.End),
	}
	if line.Start > 0 && at.Doc.Text[line.Start-1] != '\n' {
		s.Before = "…" + s.Before
	}
	if line.End < len(at.Doc.Text) && at.Doc.Text[line.End] != '\n' {
		s.After += "…"
	}
	return s
}

// line redacts and shortens text that may quote the skill.
func (w *writer) line(text string) string {
	return strings.Clone(excerpt.Clip(w.redactor.String(text), longestMessage))
}

// capabilities lists each capability once, with its first use.
func (w *writer) capabilities(uses []capability) []report.Capability {
	slices.SortStableFunc(uses, func(a, b capability) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), strings.Compare(a.value, b.value))
	})
	uses = slices.CompactFunc(uses, func(a, b capability) bool { return a.kind == b.kind && a.value == b.value })
	listed := make([]report.Capability, len(uses))
	for i, use := range uses {
		listed[i] = report.Capability{
			Kind: use.kind, Value: w.line(use.value), Sensitive: use.sensitive,
			File: w.redactor.String(use.at.Doc.File.Path), Line: 1,
		}
		if outer := behaviour.Outermost(use.at); !packed(outer.Doc) {
			listed[i].Line = w.index(outer.Doc).Line(outer.Start)
		}
	}
	return listed
}
