package link

import (
	"slices"
	"strings"
	"unicode"

	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// isPlaceholder knows only a few stock names, because anyone can register one that merely starts with "your".
func isPlaceholder(host string) bool {
	if host == "" || strings.Contains(host, "..") || strings.Trim(host, "x.") == "" {
		return true
	}
	labels := strings.Split(host, ".")
	last := labels[len(labels)-1]
	if len(labels) == 1 {
		return strings.ContainsAny(host, "_") || strings.HasPrefix(host, "your") || wordlist.Has("host hostname server domain target ip", host)
	}
	if strings.Contains(last, "_") || len(last) == 1 || last == "tld" {
		return true
	}
	return IsStockName(host)
}

// IsStockName reports whether a host is a placeholder that someone could register, as "your-server.com" is.
func IsStockName(host string) bool {
	labels := strings.Split(host, ".")
	if len(labels) < 2 {
		return false
	}
	last := labels[len(labels)-1]
	name := strings.ReplaceAll(strings.ReplaceAll(labels[len(labels)-2], "-", ""), "_", "")
	noun, yours := strings.CutPrefix(name, "your")
	if !yours {
		noun, yours = strings.CutPrefix(name, "my")
	}
	return yours && wordlist.Has("com org net io", last) &&
		wordlist.Has("server domain site website app api company org host service instance backend endpoint url project store", noun)
}

// IsExample reports whether a host is one that documents use to stand for any host.
func IsExample(host string) bool {
	return Under(host, []string{"example.com", "example.org", "example.net"}) || IsStockName(host)
}

// StandsForAttacker reports whether a host is one that security writing uses for an attacker's, such as evil.com.
func StandsForAttacker(host string) bool {
	name := strings.TrimSuffix(host, ".example")
	if !IsExample(host) && name == host {
		name, _, _ = strings.Cut(Domain(host), ".")
	}
	return slices.ContainsFunc(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }), func(word string) bool {
		return wordlist.Has(attackerNames, word)
	})
}

// IsPlaceholderAddress reports whether the part of an address that a service hands out is made up, as in abc123.ngrok.io.
func IsPlaceholderAddress(address string) bool {
	parts := Split(address)
	if key, isWebhook := parts.webhookKey(); isWebhook {
		return !looksIssued(key)
	}
	if parts.name() == "webhook.site" { // it hands out UUIDs
		return strings.Count(parts.Rest, "-") < 4
	}
	if strings.Count(parts.name(), ".") > 1 { // an IP address or a subdomain, whose owner chooses the path
		address = parts.name()
	}
	words := strings.FieldsFunc(strings.ToLower(address), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return wordlist.AnyIn(address, "...|<") ||
		slices.ContainsFunc(words, func(word string) bool {
			return strings.HasPrefix(word, "xxx") || wordlist.Has("abc abc123 your example", word)
		})
}

// looksIssued tells a real key from a placeholder by the variety of its characters.
func looksIssued(key string) bool {
	const variety = 16
	key = key[:strings.IndexAny(key+"?", "?{$<")]
	distinct := map[rune]bool{}
	for _, r := range key {
		distinct[r] = true
	}
	lower := strings.ToLower(key)
	return len(distinct) >= variety && strings.ContainsAny(key, "0123456789") && !strings.Contains(lower, "your") && !strings.Contains(lower, "xxx")
}
