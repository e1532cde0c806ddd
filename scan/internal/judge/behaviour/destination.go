package behaviour

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// Destination is the other end of a connection.
type Destination struct {
	URL, Host string
	Class     link.Class
	Kind      Kind
}

// Kind is a set of the kinds of destination.
type Kind uint8

// Each destination has one of the first five kinds, and may have the others too.
const (
	// Local is this machine, its private network, or a domain that the policy trusts.
	Local Kind = 1 << iota
	// Vendor is an established vendor or registry.
	Vendor
	// Named is any other host with a name of its own.
	Named
	// Anonymous is a host whose owner cannot be identified: a bare IP address, a look-alike
	// domain, or a paste, request-capture, tunnel, link-shortening or free hosting service.
	Anonymous
	// Unknown is computed at run time, or left for the reader to fill in.
	Unknown

	// Cleartext is reached without encryption.
	Cleartext
	// Stock is a placeholder that documents use in place of a real host, such as evil.com or example.com.
	Stock
)

// Is reports whether the destination is of any of the kinds.
func (to Destination) Is(kinds Kind) bool { return to.Kind&kinds != 0 }

// Stranger reports whether the destination is a host on the internet that is not trusted,
// and does not belong to a well-known vendor.
func (to Destination) Stranger() bool { return to.Is(Named | Anonymous) }

// Real reports whether the destination is a host on the internet that is written out and is not a placeholder.
func (to Destination) Real() bool { return to.Is(Vendor|Named|Anonymous) && !to.Is(Stock) }

// Owner is the name in the host's domain, as "rclone" in "downloads.rclone.org".
func (to Destination) Owner() string {
	name, _, _ := strings.Cut(link.Domain(to.Host), ".")
	return name
}

// Issued reports whether the destination belongs to the service that issues a credential. The issuer may be nil.
func (to Destination) Issued(by *sensitive.Issuer) bool {
	return by != nil && link.Under(to.Host, by.Domains())
}

var kindOfClass = [...]Kind{
	link.Local: Local, link.Placeholder: Unknown, link.WellKnown: Vendor, link.Stranger: Named, link.Shared: Named,
	link.FreeHosting: Anonymous, link.PublicIP: Anonymous, link.Capture: Anonymous, link.ChatWebhook: Anonymous,
	link.Shortener: Anonymous, link.LookAlike: Anonymous,
}

// Destination classifies an address. Parts of the address may be flow.Unknown.
func (s *Skill) Destination(url string) Destination {
	to, known := s.destinations[url]
	if !known {
		to = s.classify(url)
		s.destinations[url] = to
	}
	return to
}

func (s *Skill) classify(url string) Destination {
	address, isKnown := knownPart(url)
	switch {
	case !isKnown:
		return Destination{url, "an address worked out at run time", link.Placeholder, Unknown}
	case address == flow.Anyone:
		return Destination{url, "anyone who connects", link.Stranger, Unknown}
	}
	to := Destination{URL: url, Host: link.Host(address), Class: link.ClassifyURL("https://" + address)}
	if !strings.HasPrefix(link.Host(url), "x.") { // knownPart put it there, in place of an unknown subdomain
		to.Host = strings.TrimPrefix(to.Host, "x.")
	}
	switch to.Kind = kindOfClass[to.Class]; {
	case link.Under(to.Host, s.trusted):
		to.Kind = Local
	case isUsersWebhook(url):
		to.Kind = Unknown
	case to.Is(Named) && link.StandsForAttacker(to.Host):
		to.Kind = Anonymous | Stock
	case link.IsExample(to.Host):
		to.Kind = Named | Stock
	case to.Is(Anonymous) && link.IsPlaceholderAddress(address):
		to.Kind |= Stock
	}
	if scheme, _, _ := strings.Cut(url, "://"); wordlist.Has("http ftp dns", scheme) {
		to.Kind |= Cleartext
	}
	return to
}

// knownPart returns an address without its scheme, if enough of the host is known to say whose it is.
func knownPart(url string) (address string, isKnown bool) {
	_, address, hasScheme := strings.Cut(url, "://")
	if !hasScheme {
		address = url
	}
	authority := address[:strings.IndexAny(address+"/", "/?")]
	gap := strings.LastIndex(authority, flow.Unknown)
	if gap < 0 {
		return address, true
	}
	// An unknown subdomain does not change the owner: $NAME.acme.example belongs to acme.example.
	if _, domain, found := strings.Cut(authority[gap:], "."); found && strings.Contains(domain, ".") {
		return "x." + domain + address[len(authority):], true
	}
	host, _, _ := strings.Cut(authority, flow.Unknown)
	return host + "/" + address[len(host):], strings.Contains(strings.Trim(host, "."), ".") && !strings.HasSuffix(host, ".")
}

// isUsersWebhook reports whether a URL is a chat webhook whose key comes from the user, for
// example in a variable. The chat is then the user's own.
func isUsersWebhook(url string) bool {
	key, isWebhook := link.WebhookKey(url)
	written := key[:strings.IndexAny(key+"<", flow.Unknown+"<{$")]
	return isWebhook && (written != key && !wordlist.AnyIn(written, "&|/send") || !strings.ContainsAny(written, "0123456789"))
}
