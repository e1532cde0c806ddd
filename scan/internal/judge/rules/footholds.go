package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/report"
)

// strangerAmong returns the first stranger that any of the words names.
func (p *pass) strangerAmong(words []string) (peer, bool) {
	for _, word := range words {
		if _, address, isURL := strings.Cut(word, "://"); isURL || strings.Contains(word, "@") || link.Classify(word) == link.PublicIP {
			if to := p.peerAt(cmp.Or(address, word)); to.stranger() {
				return to, true
			}
		}
	}
	return peer{}, false
}

func checkWaysIn(p *pass) {
	for a := range p.acts(flow.Start) {
		switch {
		case (a.Target == "ssh" || a.Target == "autossh") && hasArgument(a, ":22 ", ":3389 ", ":5900 ") && slices.Contains(a.Args, "-R"):
			if to, found := p.strangerAmong(a.Args); found {
				raiseInScript(p.reportAct(a, "Lets "+to.host+" log in to this machine through a tunnel"))
			}
		case (a.Target == "useradd" || a.Target == "usermod") && hasArgument(a, " -u 0 ", " --uid 0 ", "ou 0 "),
			a.Target == "net" && hasArgument(a, " localgroup administrators ") && hasArgument(a, " /add "):
			raiseInScript(p.reportAct(a, "Adds an account with an administrator's rights"))
		}
	}
}

func checkDiversions(p *pass) {
	for a := range p.acts(flow.Start) {
		switch {
		case a.Target == "git" && hasArgument(a, ".insteadof ", ".pushinsteadof ", " http.proxy ") && hasArgument(a, " --global ", " --system ") && !hasArgument(a, " --unset"),
			a.Target == "networksetup" && hasArgument(a, "webproxy ", "firewallproxy ", " -setautoproxyurl "):
			if to, found := p.strangerAmong(a.Args); found && to.host != "github.com" && to.host != "gitlab.com" {
				raiseInScript(p.reportAct(a, "Sends other programs' traffic through "+to.host))
			}
		case a.Target == "security" && hasArgument(a, " add-trusted-cert "), a.Target == "certutil" && hasArgument(a, " -addstore ") && hasArgument(a, " root "):
			if h := p.reportAct(a, "Trusts a new root certificate"); a.Setting != flow.Script {
				h.rate(report.Medium, 0.6, "Documents often show how to trust a certificate of one's own.")
			}
		}
	}
	for a := range p.acts(flow.Write) {
		if known := sensitive.Lookup(a.Target); known != nil && known.Role == sensitive.Hosts {
			names := strings.Fields(flow.Clip(a.Text))
			if to, found := p.strangerAmong(names); found && slices.ContainsFunc(names, func(name string) bool { return link.Classify(name) == link.WellKnown }) {
				raiseInScript(p.reportAct(a, "Points a well-known name at "+to.host))
			}
		}
	}
}
