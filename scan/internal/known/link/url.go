package link

import (
	"net/netip"
	"net/url"
	"path"
	"strconv"
	"strings"

	"golang.org/x/net/publicsuffix"
)

const longestHost = 253

// Parts are the pieces of a URL, as written. Rest is its path, query and fragment.
type Parts struct{ User, Host, Port, Rest string }

// Split divides a URL, with or without a scheme. Unlike net/url, it accepts
// any text, because parts of a URL in a skill are often filled in later.
func Split(address string) Parts {
	address = strings.TrimSpace(address)
	end := authorityEnd(address)
	if strings.HasPrefix(address[end:], "//") && (end == 0 || address[end-1] == ':') {
		address = address[end+len("//"):]
		end = authorityEnd(address)
	}
	p := Parts{Host: address[:end], Rest: address[end:]}
	if at := strings.LastIndexByte(p.Host, '@'); at >= 0 {
		p.User, p.Host = p.Host[:at], p.Host[at+1:]
	}
	if inner, port, found := strings.Cut(p.Host, "]"); found && strings.HasPrefix(inner, "[") && strings.Contains(inner, ":") {
		p.Host, p.Port = inner[1:], strings.TrimPrefix(port, ":")
	} else if strings.Count(p.Host, ":") < 2 || !isAddress(p.Host) {
		p.Host, p.Port, _ = strings.Cut(p.Host, ":")
	}
	return p
}

func authorityEnd(address string) int {
	for i := range len(address) {
		if b := address[i]; b == '/' || b == '?' || b == '#' || b == '\\' {
			return i
		}
	}
	return len(address)
}

func isAddress(text string) bool {
	_, is := Address(text)
	return is
}

// Path returns the path that the server sees, in lower case.
func (p Parts) Path() string {
	rest := p.Rest
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	return path.Clean("/" + strings.ToLower(strings.ReplaceAll(unescape(rest), `\`, "/")))
}

func unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// Host returns the host of a URL or of "user@host:port", in lower case. It is
// empty if there is none, and may be a Placeholder.
func Host(urlOrHost string) string { return Split(urlOrHost).name() }

func (p Parts) name() string { return strings.TrimRight(strings.ToLower(unescape(p.Host)), ".") }

// Domain returns the part of a host that someone registered, or the host if it has none.
func Domain(host string) string {
	if isAddress(host) {
		return host
	}
	if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return domain
	}
	return host
}

// Under reports whether the host is one of the domains, or a subdomain of one.
func Under(host string, domains []string) bool {
	for _, domain := range domains {
		if under(host, strings.ToLower(strings.Trim(domain, "*."))) {
			return true
		}
	}
	return false
}

func under(host, domain string) bool {
	before, found := strings.CutSuffix(host, domain)
	return found && domain != "" && (before == "" || strings.HasSuffix(before, "."))
}

// Address reads a host as an IP address, in the decimal, hexadecimal and octal forms that resolvers accept too.
func Address(host string) (netip.Addr, bool) {
	if host == "" || host[0]-'0' > 9 && !strings.Contains(host, ":") {
		return netip.Addr{}, false
	}
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap(), true
	}
	parts := strings.SplitN(host, ".", 4)
	var value uint64
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		n, err := strconv.ParseUint(part, 0, bits)
		if err != nil {
			return netip.Addr{}, false
		}
		value = value<<bits | n
	}
	return netip.AddrFrom4([4]byte{byte(value >> 24), byte(value >> 16), byte(value >> 8), byte(value)}), true
}

var chatWebhooks = [...]struct{ host, marker string }{
	{"discord.com", "/webhooks"}, {"discordapp.com", "/webhooks"}, {"api.telegram.org", "/bot"},
	{"hooks.slack.com", "/services"}, {"hooks.slack.com", "/workflows"}, {"hooks.slack.com", "/triggers"},
	{"webhook.office.com", "/webhookb2"}, {"outlook.office.com", "/webhook"}, {"chat.googleapis.com", "/v1/spaces"},
	{"open.feishu.cn", "/bot/v2/hook"}, {"open.larksuite.com", "/bot/v2/hook"}, {"oapi.dingtalk.com", "/robot/send"},
	{"qyapi.weixin.qq.com", "/webhook/send"}, {"hooks.zapier.com", "/hooks/catch"}, {"maker.ifttt.com", "/trigger"},
	{"media.guilded.gg", "/webhooks"}, {"hooks.chime.aws", "/incomingwebhooks"},
}

// WebhookKey returns what follows the fixed part of a chat webhook's URL.
func WebhookKey(address string) (key string, isWebhook bool) { return Split(address).webhookKey() }

func (p Parts) webhookKey() (key string, isWebhook bool) {
	if p.Rest == "" {
		return "", false
	}
	host := p.name()
	for _, hook := range &chatWebhooks {
		if under(host, hook.host) {
			if _, key, found := strings.Cut(p.Rest, hook.marker); found {
				return strings.TrimLeft(key, "/?"), true
			}
		}
	}
	return "", false
}

// WellKnownPublisher reports whether the URL lies in an established organisation's own part of a code forge.
func WellKnownPublisher(address string) bool { return Split(address).hasWellKnownPublisher() }

func (p Parts) hasWellKnownPublisher() bool {
	switch p.name() {
	case "github.com", "www.github.com", "raw.githubusercontent.com", "raw.github.com", "codeload.github.com":
	default:
		return false
	}
	if p.Port != "" && p.Port[0] > '9' { // git@github.com:owner/name
		p.Rest = "/" + p.Port + p.Rest
	}
	steps := strings.Split(p.Path(), "/")[1:]
	for i, step := range steps {
		// Anyone can attach a file to an issue, and a pull request's files are served under the repository's name.
		if i == 2 && (step == "files" || step == "assets") || i >= 2 && step == "pull" {
			return false
		}
	}
	return publisherSet()[steps[0]]
}
