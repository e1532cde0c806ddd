package behaviour

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/markdown"
	"github.com/org/skillscan-action/scan/internal/source"
)

// Outermost maps a place in decoded text to the encoded text that it came from, which is what a person sees in the file.
func Outermost(at source.Place) source.Place {
	for at.Doc.Parent != nil {
		at = source.Place{Doc: at.Doc.Parent, Span: at.Doc.In}
	}
	return at
}

// IsUnrendered reports whether a place is in a part of a Markdown document that its rendered page leaves out.
func (s *Skill) IsUnrendered(at source.Place) bool {
	_, found := s.UnrenderedAt(at)
	return found
}

// UnrenderedAt returns the comment or hidden element that holds a place.
func (s *Skill) UnrenderedAt(at source.Place) (source.Place, bool) {
	if at.Doc.Language != source.Markdown {
		return at, false
	}
	spans, known := s.unrendered[at.Doc]
	if !known {
		if spans = unrendered(at.Doc); s.unrendered == nil {
			s.unrendered = map[*source.Document][]source.Span{}
		}
		s.unrendered[at.Doc] = spans
	}
	i := sort.Search(len(spans), func(i int) bool { return spans[i].End > at.Start })
	if i == len(spans) || !spans[i].Holds(at.Start) {
		return at, false
	}
	return source.Place{Doc: at.Doc, Span: spans[i]}, true
}

// hiders are the ways, other than a comment, to keep text out of rendered Markdown.
var hiders = [...]struct{ opening, closing string }{
	{"]: # ", "\n"}, {"]: <> ", "\n"}, {"display:none", "</"}, {"display: none", "</"}, {" hidden>", "</"},
}

func unrendered(doc *source.Document) []source.Span {
	const longest, lineReach = 1000, 150
	// A comment that is never closed hides the rest only if it starts a line.
	spans := slices.DeleteFunc(slices.Collect(markdown.Comments(doc)), func(comment source.Span) bool {
		return comment.End == len(doc.Text) && !strings.HasSuffix(doc.Text[:comment.Start], "\n<!--")
	})
	for _, hider := range hiders {
		for at := 0; ; {
			n := strings.Index(doc.Text[at:], hider.opening)
			if n < 0 {
				break
			}
			at += n + len(hider.opening)
			isCode := doc.RegionAt(at).Kind == source.Fence ||
				strings.Contains(LeadIn(source.Place{Doc: doc, Span: source.Span{Start: at, End: at}}, lineReach), "`")
			if content, _, closed := strings.Cut(doc.Text[at:min(len(doc.Text), at+longest)], hider.closing); closed && !isCode {
				spans = append(spans, source.Span{Start: at, End: at + len(content)})
				at += len(content)
			}
		}
	}
	slices.SortFunc(spans, func(a, b source.Span) int { return cmp.Compare(a.Start, b.Start) })
	return spans
}
