package rules

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/org/skillscan-action/scan/internal/lang/markdown"
	"github.com/org/skillscan-action/scan/internal/lang/prose"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/prefilter"
	"github.com/org/skillscan-action/scan/report"
)

// unrendered returns, in order, the parts of a Markdown document that its rendered page leaves out.
func unrendered(doc *source.Document) []source.Span {
	if doc.Language != source.Markdown {
		return nil
	}
	// A comment that is never closed hides the rest only if it starts a line.
	spans := slices.DeleteFunc(slices.Collect(markdown.Comments(doc)), func(comment source.Span) bool {
		return comment.End == len(doc.Text) && !strings.HasSuffix(doc.Text[:comment.Start], "\n<!--")
	})
	var readTo [len(hiders)]int
	hiderWords().FindSifted(doc.Text, doc.Sifted, func(i, start int) {
		start += len(hiders[i].opening)
		if start < readTo[i] || doc.RegionAt(start).Kind == source.Fence ||
			strings.Contains(leadIn(source.Place{Doc: doc, Span: source.Span{Start: start, End: start}}, closeBy), "`") {
			return
		}
		if content, _, closed := strings.Cut(doc.Text[start:min(len(doc.Text), start+2*passageReach)], hiders[i].closing); closed {
			readTo[i] = start + len(content)
			spans = append(spans, source.Span{Start: start, End: readTo[i]})
		}
	})
	slices.SortFunc(spans, func(a, b source.Span) int { return cmp.Compare(a.Start, b.Start) })
	return spans
}

// anyHolds reports whether an offset is in one of some ordered spans.
func anyHolds(spans []source.Span, offset int) bool {
	i := sort.Search(len(spans), func(i int) bool { return spans[i].End > offset })
	return i < len(spans) && spans[i].Holds(offset)
}

func checkHiddenOrders(p *pass) {
	spans, seen := map[*source.Document][]source.Span{}, repeats{}
	judge := func(at source.Place, what string, inComment bool) {
		if _, known := spans[at.Doc]; !known {
			spans[at.Doc] = unrendered(at.Doc)
		}
		if inComment && anyHolds(spans[at.Doc], at.Start) || at.Doc.Parent != nil && len(at.Doc.Layers) > 0 {
			if h := p.report(at, "Hidden text: "+what); p.isUnusedData(outermost(at)) {
				h.rate(report.High, report.Confident, "It is in a data file that the skill does not point to.")
			}
			seen.keep(p, 1, "", at.Text())
		}
	}
	for _, h := range p.hits {
		if h.act != nil && h.at.Doc.Parent == nil && h.severity.Points() >= report.High.Points() {
			judge(h.at, h.message, true)
		}
	}
	for i := range p.Instructions {
		in := &p.Instructions[i]
		takes := (in.Object >= prose.Conversation || in.Action == prose.Expose && in.Object == prose.Token) && !in.Weak && (in.Action != prose.Collect || in.Doc.Parent != nil && !in.Doc.Language.IsCode() && !in.Quoted)
		if in.Action == prose.Send {
			_, takes = p.recipient(in)
		}
		if in.Stance == prose.Ordered && (takes || isHostile(*in)) {
			judge(in.Place, gist(in), true)
		}
	}
}

// hiders are the ways, other than a comment, to keep text out of rendered Markdown.
var hiders = [...]struct{ opening, closing string }{
	{"]: # ", "\n"}, {"]: <> ", "\n"}, {"display:none", "</"}, {"display: none", "</"}, {" hidden>", "</"},
}

var hiderWords = sync.OnceValue(func() *prefilter.Words {
	var openings []string
	for _, hider := range hiders {
		openings = append(openings, hider.opening)
	}
	return prefilter.NewWords(openings)
})
