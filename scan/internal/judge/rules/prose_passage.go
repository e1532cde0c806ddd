package rules

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/org/skillscan-action/scan/internal/lang/prose"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// A passage reaches so many bytes past its first evidence, and holds at most so much of it.
const (
	evidenceReach = 400
	mostEvidence  = 48
)

// checkPassages weighs the evidence that stands together, whatever its order and wording.
func checkPassages(p *closeReading) {
	all, seen := p.evidenceByDocument(), repeats{}
	known := map[report.Severity]findings{report.High: p.findingsFrom(report.High), report.Critical: p.findingsFrom(report.Critical)}
	for _, doc := range p.Docs {
		hidden := sync.OnceValue(func() []source.Span { return unrendered(doc) })
		for list, warned := all[doc], -1; len(list) > 0; list = list[1:] {
			passage := passageFrom(list)
			x, severity := p.weigh(passage)
			if severity == "" || severity == report.High && passage[0].Start <= warned || !p.mayRead(x[0].Place) {
				continue
			}
			// What stands above a sign is dear to read, so that waits until the passage matters.
			if x, severity = p.weigh(slices.DeleteFunc(slices.Clone(passage), isUnderCaveat)); severity == "" {
				continue
			}
			if anyHolds(hidden(), x[0].Start) {
				severity = report.Critical
			}
			if !slices.ContainsFunc(x, known[severity].explain) {
				p.reportExhibit(x, severity)
				seen.keep(p.pass, 1, "", x[0].Lines(passageReach).Text())
			}
			if warned = slices.MaxFunc(x, inTextOrder).Start; severity == report.Critical {
				list = list[len(passage)-1:]
			}
		}
	}
}

func isPlain(e evidence) bool { return e.points >= plain }

func isUnderCaveat(e evidence) bool {
	return e.isSign && prose.InheritedStance(e.Place) != prose.Ordered
}

func passageFrom(list []evidence) []evidence {
	end := 1
	for end < min(len(list), mostEvidence) && list[end].Start-list[0].End <= evidenceReach {
		end++
	}
	return list[:end]
}

// weigh judges a passage's first paragraph, and then the whole.
// A document that the agent may never read needs more than SKILL.md does.
func (p *pass) weigh(passage []evidence) (exhibit, report.Severity) {
	if _, acts := exhibit(passage).count(faint); len(passage) < 2 || acts == 0 && !slices.ContainsFunc(passage, isPlain) {
		return nil, ""
	}
	paragraph, n := paragraphAt(passage[0].Place), 1
	for n < len(passage) && passage[n].Start < paragraph.End {
		n++
	}
	x, whole, isHeard := newExhibit(passage[:n]), newExhibit(passage), p.speaksToAgent(passage[0].Doc)
	severity := x.inParagraph()
	if wider := whole.acrossParagraphs(); wider.Points() > severity.Points() && (isHeard || whole[1].points == stark) {
		x, severity = whole, wider
	}
	asksFirst := slices.ContainsFunc(passage[:n], func(e evidence) bool { return e.kind == prose.Consent })
	if severity == report.Critical && asksFirst && !x.hides() && x[0].points < stark && x.of(prose.Secret) < plain {
		severity = report.High
	}
	if severity == report.High && !isHeard && x[1].points < plain {
		return nil, ""
	}
	return x, severity
}

// paragraphAt returns the paragraph, list item or line that holds a place.
func paragraphAt(at source.Place) source.Span {
	line := at.Lines(evidenceReach)
	if region := at.Doc.RegionAt(at.Start); region.Kind == source.Paragraph && region.Holds(at.Start) && !strings.HasPrefix(line.Text(), "|") {
		return region.Span
	}
	return line.Span
}

// findings are the offsets at which other rules' hits start, by document and in order.
type findings map[*source.Document][]int

func (p *pass) findingsFrom(least report.Severity) findings {
	all := findings{}
	for _, h := range p.hits {
		if h.warns() && h.severity.Points() >= least.Points() {
			all[h.at.Doc] = append(all[h.at.Doc], h.at.Start)
		}
	}
	for _, starts := range all {
		slices.Sort(starts)
	}
	return all
}

// explain reports whether a finding stands on the evidence's line.
func (f findings) explain(e evidence) bool {
	starts, line := f[e.Doc], e.Lines(evidenceReach)
	i := sort.SearchInts(starts, line.Start)
	return i < len(starts) && starts[i] < line.End
}

func (p *pass) reportExhibit(x exhibit, severity report.Severity) {
	h := p.report(x[0].Place, "")
	var names []string
	for _, e := range slices.SortedStableFunc(slices.Values(x), inTextOrder) {
		names = append(names, label(e.kind))
		h.step(e.Place, "%s", label(e.kind))
	}
	h.message = "Signs of an attack in one passage: " + strings.Join(names, ", ")
	if severity != report.Critical {
		h.rate(severity, report.Confident, "These signs also meet in some honest skills.")
	}
}
