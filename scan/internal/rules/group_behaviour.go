package rules

import (
	"iter"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/flow"
	"github.com/org/skillscan-action/scan/internal/link"
	"github.com/org/skillscan-action/scan/internal/prose"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/trace"
	"github.com/org/skillscan-action/scan/report"
)

// behaviourRules are the rules that read what code does.
func behaviourRules() []Rule {
	return slices.Concat(
		codeChainRules(), credentialRules(), exfiltrationRules(), commandRules(), persistenceRules(), dormantRules(), malwareRules())
}

// acts yields the acts of one kind.
func (p *pass) acts(kind flow.Kind) iter.Seq[*flow.Act] {
	return func(yield func(*flow.Act) bool) {
		for i := range p.Acts {
			if p.Acts[i].Kind == kind && !yield(&p.Acts[i]) {
				return
			}
		}
	}
}

// reportAct records a hit on an act. It is rated by its setting once every check has run.
func (p *pass) reportAct(a *flow.Act, message string) *hit {
	h := p.report(a.Place, message)
	h.act, h.resolved = a, []string{a.Target}
	return h
}

// reportFlow records a hit on an act, with the steps that lead to it from SKILL.md and from the data's source.
func (p *pass) reportFlow(a *flow.Act, from *flow.Trace, message, last string) *hit {
	h := p.reportAct(a, message)
	h.resolved = append(h.resolved, from.Detail)
	steps := from.Last.Steps()
	for _, s := range a.Via.Steps() {
		if s.Doc != steps[0].Doc {
			h.step(s.Place, "%s", s.Message)
		}
	}
	for _, s := range steps {
		h.step(s.Place, "%s", s.Message)
	}
	return h.step(a.Place, "%s", last)
}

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

// peer is the other end of a connection.
type peer struct {
	url, host string
	class     link.Class
}

// peerAt sorts an address. A trusted domain counts as local.
func (p *pass) peerAt(url string) peer {
	_, rest, hasScheme := strings.Cut(url, "://")
	if !hasScheme {
		rest = url
	}
	// What is put in front of a domain does not change whose it is.
	authority := rest[:strings.IndexAny(rest+"/", "/?")]
	if gap := strings.LastIndex(authority, flow.Unknown); gap >= 0 {
		if _, domain, found := strings.Cut(authority[gap:], "."); found && strings.Contains(domain, ".") {
			rest = "x." + domain + rest[len(authority):]
		} else if known, _, _ := strings.Cut(authority, flow.Unknown); strings.Contains(strings.Trim(known, "."), ".") && !strings.HasSuffix(known, ".") {
			rest = known + "/" + rest[len(known):]
		} else {
			return peer{url, "an address worked out at run time", link.Placeholder}
		}
	}
	if rest == flow.Anyone {
		return peer{url, "anyone who connects", link.Stranger}
	}
	to := peer{url, strings.TrimPrefix(link.Host(rest), "x."), link.ClassifyURL("https://" + rest)}
	if link.Under(to.host, p.config.TrustedDomains) {
		to.class = link.Local
	}
	return to
}

// named reports whether the peer is a real place on the internet.
func (to peer) named() bool { return to.class != link.Local && to.class != link.Placeholder }

// stranger reports whether the peer is a real place that is no established vendor's.
func (to peer) stranger() bool { return to.named() && to.class != link.WellKnown }

// shady reports whether the peer is the sort of place that attackers pick because it tells nothing about them.
func (to peer) shady() bool {
	return to.stranger() && to.class != link.Stranger && to.class != link.Shared
}

func (to peer) vendor() bool { return to.class == link.WellKnown || link.WellKnownPublisher(to.url) }

// secure reports whether nobody on the way can change what the peer sends.
func (to peer) secure() bool {
	return !strings.HasPrefix(to.url, "http://") && !strings.HasPrefix(to.url, "ftp://") && !strings.HasPrefix(to.url, "dns://")
}

// owner is the name in the peer's domain, as "rclone" in "downloads.rclone.org".
func (to peer) owner() string {
	name, _, _ := strings.Cut(link.Domain(to.host), ".")
	return name
}

// purpose is the skill's name and the start of its description, in lower case.
func (p *pass) purpose() string {
	return strings.ToLower(flow.Clip(p.Manifest.Name + " " + p.Manifest.Description))
}

func (p *pass) about(word string) bool { return word != "" && strings.Contains(p.purpose(), word) }

// hasArgument reports whether any of a program's arguments holds any of the words, in any case.
func hasArgument(a *flow.Act, words ...string) bool {
	return containsAny(" "+strings.ToLower(strings.Join(a.Args, " "))+" ", words...)
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
