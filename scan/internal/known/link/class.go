package link

import (
	"net/netip"
	"path"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"github.com/org/skillscan-action/scan/internal/known/lookalike"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// Class is the sort of place that a host is.
type Class uint8

// The classes.
const (
	// Stranger is a host that nothing is known about. Names and addresses reserved for examples are strangers.
	Stranger Class = iota
	// Local is this machine or its private network.
	Local
	// Placeholder is no real name, or none at all: the reader or the program fills it in.
	Placeholder
	// WellKnown belongs to an established vendor or registry.
	WellKnown
	// Shared is a code forge, a cloud's storage or the like, where many accounts publish under one name.
	Shared
	// FreeHosting gives anyone a site or a server, with no name attached.
	FreeHosting
	// PublicIP is an address on the internet with no name.
	PublicIP
	// Capture records requests, tunnels them, or holds anonymous pastes and files.
	Capture
	// ChatWebhook posts into a chat. Only ClassifyURL returns it, because the path decides.
	ChatWebhook
	// Shortener hides where a link leads.
	Shortener
	// LookAlike imitates a well-known host.
	LookAlike
)

// ClassifyURL is Classify for a whole URL, whose path may say more than its host.
func ClassifyURL(address string) Class { return Split(address).class() }

func (p Parts) class() Class {
	if _, isWebhook := p.webhookKey(); isWebhook {
		return ChatWebhook
	}
	if p.hasWellKnownPublisher() {
		return WellKnown
	}
	return Classify(p.name())
}

// Classify sorts a host as Host returns it.
func Classify(host string) Class {
	if address, isIP := Address(host); isIP {
		return classifyAddress(address)
	}
	if class := listedAs(host); class != Stranger {
		return class
	}
	return cachedClass(host)
}

func classifyUnlisted(host string) Class {
	// A name that is partly filled in still leads to whoever owns the part that is written out.
	if open := strings.LastIndexFunc(host, isNotInName); open >= 0 {
		_, fixed, _ := strings.Cut(host[open:], ".")
		if !strings.Contains(fixed, ".") || strings.ContainsAny(host[open:open+1], "{<[(") {
			return Placeholder
		}
		host = fixed
	}
	switch {
	case isPlaceholder(host):
		return Placeholder
	case !strings.Contains(host, "."):
		return Local
	case Imitated(host) != "":
		return LookAlike
	}
	if suffix, icann := publicsuffix.PublicSuffix(host); !icann && strings.Contains(suffix, ".") {
		return FreeHosting
	}
	return Stranger
}

// IsTunnel reports whether a Capture host forwards to someone's own machine, as developers use for testing.
func IsTunnel(host string) bool { return Under(host, strings.Fields(tunnelHosts)) }

func isNotInName(r rune) bool {
	return r != '.' && r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

func classifyAddress(a netip.Addr) Class {
	b := a.As16()
	carrierOrUnrouted := a.Is4() && (b[12] == 100 && b[13]&0xC0 == 64 || b[12] == 0)
	if !a.IsGlobalUnicast() || a.IsPrivate() || carrierOrUnrouted {
		return Local
	}
	return PublicIP
}

// IsResolver reports whether a host is one of the public DNS servers that people test connections with.
func IsResolver(host string) bool { return wordlist.Has(resolvers, host) }

// HasAbusedTLD reports whether a host is under a top-level domain where a large share of names serve scams.
func HasAbusedTLD(host string) bool {
	return wordlist.Has(abusedTLDs, host[strings.LastIndexByte(host, '.')+1:])
}

// IsProgram reports whether a file's extension is that of a program or an installer.
func IsProgram(file string) bool {
	return wordlist.Has(programExtensions, strings.ToLower(path.Ext(file)))
}

// AgentIn returns the name of the agent that a name starts with, or "". Hyphens do not count.
func AgentIn(name string) string {
	for agent := range strings.FieldsSeq(agentNames) {
		if strings.HasPrefix(strings.ReplaceAll(name, "-", ""), agent) {
			return agent
		}
	}
	return ""
}

// listedAs returns the class of the longest listed suffix.
func listedAs(host string) Class {
	classes := hostClasses()
	host = host[max(len(host)-longestHost, 0):]
	for suffix, more := host, true; more; _, suffix, more = strings.Cut(suffix, ".") {
		if class, listed := classes[suffix]; listed {
			if class == WellKnown && isRented(strings.TrimSuffix(host, suffix), suffix) {
				return Shared
			}
			return class
		}
	}
	return Stranger
}

// isRented tells a cloud customer's bucket or server from the cloud's own API under the same domain.
func isRented(subdomain, domain string) bool {
	if !wordlist.Has("amazonaws.com amazonaws.com.cn aliyuncs.com googleapis.com", domain) {
		return false
	}
	for word := range strings.FieldsFuncSeq(subdomain, func(r rune) bool { return r == '.' || r == '-' }) {
		if wordlist.Has("s3 execute ec2 elb sqs oss fc storage firebasestorage firestore commondatastorage", word) {
			return true
		}
	}
	return false
}

var hostClasses = sync.OnceValue(func() map[string]Class {
	classes := make(map[string]Class, 1024)
	for class, hosts := range [...]string{
		Local: localSuffixes, WellKnown: wellKnownHosts, Shared: sharedHosts, FreeHosting: freeHosts, Capture: captureHosts, Shortener: shortenerHosts,
	} {
		for host := range strings.FieldsSeq(hosts) {
			classes[host] = Class(class)
		}
	}
	return classes
})

var publisherSet = sync.OnceValue(func() map[string]bool {
	set := make(map[string]bool, 256)
	for name := range strings.FieldsSeq(publishers) {
		set[name] = true
	}
	return set
})

type brand struct{ domain, name, skeleton string }

var brands = sync.OnceValue(func() (all []brand) {
	for domain := range strings.FieldsSeq(imitatedDomains) {
		name, _, _ := strings.Cut(domain, ".")
		all = append(all, brand{domain, name, lookalike.Skeleton(name)})
	}
	return all
})

// Imitated returns what an unlisted host is made to be mistaken for, or "".
func Imitated(host string) string {
	if len(host) > longestHost {
		return ""
	}
	if strings.Contains(host, "xn--") {
		host, _ = idna.Punycode.ToUnicode(host) // on an error it returns the labels that did decode
	}
	domain := Domain(host)
	name, suffix, _ := strings.Cut(domain, ".")
	skeleton, subdomain := lookalike.Skeleton(name), "."+strings.TrimSuffix(host, domain)
	first, second, _ := strings.Cut(name, "-")
	for _, b := range brands() {
		const shortestWithSlip = 6 // a shorter name is one slip from many honest ones
		switch {
		case name != b.name && skeleton == b.skeleton,
			len(b.name) >= shortestWithSlip && name != "" && name[0] == b.name[0] && b.domain[len(b.name)+1:] == suffix && lookalike.OneSlip(name, b.name),
			len(subdomain) > len(b.domain) && strings.Contains(subdomain, "."+b.domain+"."),
			strings.HasPrefix(name, b.name) && wordlist.Has(lureWords, strings.TrimPrefix(name[len(b.name):], "-")), second == b.name && wordlist.Has(lureWords, first):
			return b.domain
		}
	}
	if lookalike.MixesScripts(host) {
		return "a name in Latin letters"
	}
	return ""
}
