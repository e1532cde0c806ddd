package rules

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
)

// peer is the other end of a connection.
type peer struct {
	url, host string
	class     link.Class
	// stock says that the name is one that documents use for any host, though someone may own it.
	stock bool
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
			return peer{url: url, host: "an address worked out at run time", class: link.Placeholder}
		}
	}
	if rest == flow.Anyone {
		return peer{url: url, host: "anyone who connects", class: link.Stranger}
	}
	to := peer{url: url, host: strings.TrimPrefix(link.Host(rest), "x."), class: link.ClassifyURL("https://" + rest)}
	if to.stock = to.host == "example.com" || link.IsStockName(to.host); to.stock {
		to.class = link.Stranger
	}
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

// isUsersWebhook reports whether the peer is a chat whose key the user supplies, not the author.
func (to peer) isUsersWebhook() bool {
	key, isWebhook := link.WebhookKey(to.url)
	given, _, hasGap := strings.Cut(key, flow.Unknown)
	return isWebhook && hasGap && !containsAny(given, "&", "/send")
}
