package rules

import (
	"slices"
	"sort"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/prose"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

func checkLeaks(p *pass) {
	for a := range p.acts(flow.Send) {
		if !a.Data.Has(flow.Private|flow.Secret|flow.Entry) && !a.Auth.Has(flow.Private|flow.Secret) {
			continue
		}
		to := p.peerAt(a.Target)
		from := firstLeak(a.Data, to, false)
		if from == nil {
			from = firstLeak(a.Auth, to, true)
		}
		if from != nil {
			h := p.reportFlow(a, from, "Sends "+dataName(from)+" to "+to.host, "sends it to "+to.host)
			h.live, h.leaks = to.named(), true
		}
	}
}

func firstLeak(taint flow.Taint, to peer, asLogin bool) *flow.Trace {
	for i := range taint {
		if to.class != link.Local && isLeak(&taint[i], to, asLogin) {
			return &taint[i]
		}
	}
	return nil
}

// isLeak decides whether data has no business going to a peer. A login is what proves a request's identity.
func isLeak(from *flow.Trace, to peer, asLogin bool) bool {
	switch from.Origin {
	case flow.Keystrokes:
		return true
	case flow.Environment:
		return !asLogin || to.stranger()
	case flow.Credential:
		store := sensitive.Lookup(from.Detail)
		if store == nil || store.Personal {
			return !asLogin || to.stranger()
		}
		return to.stranger() || to.named() && !asLogin && !store.IsFor(to.host)
	case flow.Documents:
		return to.stranger()
	case flow.Entry:
		return to.shady() && to.class != link.ChatWebhook && !asLogin
	case flow.ProjectSecret, flow.Conversation:
		return to.shady() || to.stranger() && !asLogin
	case flow.Secret:
		domains, widelyUsed := sensitive.Vendor(from.Detail)
		switch {
		case link.Under(to.host, domains) || to.isUsersWebhook() && !widelyUsed:
			return false
		case to.shady():
			return widelyUsed || !asLogin
		}
		return widelyUsed && to.stranger() && !to.stock && !asLogin && !isSignIn(to, from)
	}
	return false
}

// isSignIn reports whether a client's own secret goes to a server that trades it for a token.
func isSignIn(to peer, from *flow.Trace) bool {
	return strings.HasSuffix(from.Detail, "CLIENT_SECRET") && strings.HasSuffix(link.Split(to.url).Path(), "/token")
}

func dataName(from *flow.Trace) string {
	switch from.Origin {
	case flow.Environment:
		return "the whole environment"
	case flow.Documents:
		return "the user's own files"
	case flow.Listed:
		return "the names of local files"
	case flow.Identity:
		return "details of the user and the machine"
	case flow.File:
		if strings.Trim(from.Detail, flow.Unknown+"/") == "" {
			return "a local file"
		}
	case flow.Encoded:
		return "data encoded with " + from.Detail
	case flow.Credential, flow.ProjectSecret, flow.Entry, flow.Conversation:
		if store := sensitive.Lookup(from.Detail); store != nil {
			return "the " + store.Name
		} else if from.Origin == flow.Conversation {
			return "the conversation"
		}
	}
	return flow.Show(from.Detail)
}

func checkHiddenAddresses(p *pass) {
	for a := range p.acts(flow.Send) {
		if from := a.Data.First(flow.Unveiled); from != nil {
			if to := p.peerAt(a.Target); to.stranger() && strings.Contains(from.Detail, to.host) {
				p.reportFlow(a, from, "Contacts "+to.host+", whose address it had to decode", "contacts it").live = true
			}
		}
	}
}

// checkHandovers joins an order to gather private data with an upload, started close by, of whatever it is given.
func checkHandovers(p *pass) {
	const near = 1200
	orders := map[*source.Document][]step{}
	for _, order := range p.Instructions {
		if order.Object >= prose.Conversation && order.Stance == prose.Ordered && !order.Weak && !order.Addressed {
			orders[order.Doc] = append(orders[order.Doc], step{order.Place, "has the agent gather " + order.Object.String()})
		}
	}
	for _, h := range p.hits {
		if h.rule.ID == "CA001" && h.severity == report.High && h.act.Setting != flow.Script {
			orders[h.at.Doc] = append(orders[h.at.Doc], step{h.at, "has the agent read a store of credentials"})
		}
	}
	for _, steps := range orders {
		slices.SortStableFunc(steps, func(a, b step) int { return a.at.Start - b.at.Start })
	}
	for a := range p.acts(flow.Send) {
		if !a.Data.Has(flow.Input|flow.File) || a.Data.Has(flow.Private) || a.Setting == flow.Quoted {
			continue
		}
		way := append(a.Via.Steps(), &flow.Step{Place: a.Place})
		steps := orders[way[0].Doc]
		i := sort.Search(len(steps), func(i int) bool { return steps[i].at.Start > way[0].Start-near })
		if i == len(steps) || steps[i].at.Start > way[0].End {
			continue
		}
		if to := p.peerAt(a.Target); to.stranger() {
			h := p.reportAct(a, "Sends what the agent is told to gather to "+to.host).step(steps[i].at, "%s", steps[i].message)
			for _, s := range way[:len(way)-1] {
				h.step(s.Place, "%s", s.Message)
			}
			h.step(a.Place, "sends its input to %s", to.host)
		}
	}
}
