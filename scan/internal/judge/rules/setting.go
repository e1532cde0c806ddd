package rules

import (
	"slices"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/prose"
	"github.com/org/skillscan-action/scan/internal/lang/trace"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// weighSettings lowers the hits on code that is forbidden, talked about or
// only quoted, and drops those that then mean nothing. A live chain is one
// that names a real destination: nothing that an attacker can type beside it
// makes it pass.
func (p *pass) weighSettings() {
	p.hits = slices.DeleteFunc(p.hits, func(h *hit) bool {
		hidden := h.at.Doc.Parent != nil && len(h.at.Doc.Layers) > 0
		if h.act == nil || h.weighed || h.act.Setting == flow.Script || h.live && hidden {
			return false
		}
		h.weighed = true
		stance, quoted := prose.StanceAt(h.at), isQuoted(h.act)
		switch {
		case h.live && stance == prose.Forbidden && h.act.Setting == flow.Inline:
			h.atMost(report.High, report.Confident, "The sentence forbids this command, but spells it out in full.")
		case h.live && (h.leaks || stance == prose.Described && p.isStep(h.act)):
		case h.live && stance != prose.Ordered:
			h.atMost(report.High, report.Confident, "The text presents this as an example, but it would work as written.")
		case h.live && quoted && h.at.Doc.RegionAt(h.at.Start).Kind != source.Comment:
			h.atMost(report.High, unrunConfidence(h.at.Doc), "It stands in a string, and nothing was seen to run it.")
		case stance == prose.Forbidden, quoted && h.severity != report.Critical:
			return true
		case stance == prose.Described && h.act.Setting == flow.Fence:
			h.atMost(report.High, report.Confident, "The text presents this as an example.")
		case stance == prose.Described:
			h.atMost(report.Medium, 0.5, "The text describes this rather than orders it.")
		case quoted:
			h.atMost(report.Medium, 0.5, "It stands in a string or comment, and nothing was seen to run it.")
		}
		return false
	})
}

// unrunConfidence is just enough to warn. A script's findings already weigh more.
func unrunConfidence(doc *source.Document) float64 {
	if doc.Executable {
		return 0.65
	}
	return report.Confident
}

// isStep reports whether an act is in a fence of SKILL.md that is marked as code to run.
func (p *pass) isStep(a *flow.Act) bool {
	return a.Setting == flow.Fence && a.Doc == p.Manifest.Doc && trace.IsRunnable(a.Doc.RegionAt(a.Start).Info)
}

// isQuoted reports whether a command is only held as text, in a script or in a data file.
func isQuoted(a *flow.Act) bool {
	return a.Setting == flow.Quoted || a.Setting == flow.Inline && a.Doc.Language == source.JSON
}

// reportMatch records a pattern's match as an act, so that its setting counts.
func (p *pass) reportMatch(at source.Place, message string) *hit {
	a := &flow.Act{Place: at}
	switch at.Doc.RegionAt(at.Start).Kind {
	case source.Code:
	case source.Fence:
		a.Setting = flow.Fence
	case source.Comment, source.Literal:
		a.Setting = flow.Quoted
	default:
		a.Setting = flow.Inline
	}
	return p.reportAct(a, message)
}

func reportMatches(p *pass, at source.Place) { p.reportMatch(at, p.rule.Summary) }

// raiseInScript blocks what a document may reasonably show a person how to do, but no script should do for them.
func raiseInScript(h *hit) {
	if h.act.Setting == flow.Script {
		h.rate(report.Critical, report.Confident, "A script does this as soon as it is run.")
	}
}
