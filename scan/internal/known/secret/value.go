package secret

import (
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// Lengths of a value.
const (
	shortestValue    = 4
	shortestSpread   = 7
	shortestKey      = 8
	shortestProbable = 20
	longestChosen    = 40
)

// isPlausible reports whether a literal could be a credential. A command, a host,
// a path or a variable never is: a skill could otherwise hide that evidence by calling
// it a secret. chosen says that a person picked the value, so it may be an ordinary word.
func isPlausible(value string, chosen bool) bool {
	if len(value) < shortestValue || isReference(value) || isAddress(value) {
		return false
	}
	if chosen && len(value) <= longestChosen {
		return !wordlist.Has("true false none null string password required optional undefined", strings.ToLower(value)) && !isVariableName(value)
	}
	hasDigit := strings.ContainsAny(value, "0123456789")
	return len(value) >= shortestKey && !isVariableName(value) && !isQualifiedName(value) && (hasDigit || changesClassOften(value))
}

func isReference(value string) bool {
	if strings.ContainsAny(value[:1], "$<{[(%?-") && !changesClassOften(value) || strings.Contains(value, "...") {
		return true
	}
	if wordlist.AnyIn(value, "${|$(|{{|`|()|[\"|['|(\"|('") || strings.HasSuffix(value, "(") || strings.HasSuffix(value, "[") {
		return true
	}
	callee, _, isCall := strings.Cut(strings.ReplaceAll(value, "[", "("), "(")
	return isCall && !changesClassOften(callee)
}

func isVariableName(value string) bool {
	return strings.Contains(value, "_") && value == strings.ToUpper(value) && !changesClassOften(value)
}

// isAddress reports whether the value is a URL, a path or a host.
func isAddress(value string) bool {
	if strings.Contains(value, "://") || strings.Contains(value, "/") && (strings.ContainsAny(value[:1], "~.") || value[0] == '/' && !changesClassOften(value)) {
		return true
	}
	host := link.Host(value)
	if !strings.Contains(host, ".") {
		return false
	}
	_, isIP := link.Address(host)
	suffix, isRegistered := publicsuffix.PublicSuffix(host)
	return isIP || isRegistered || strings.Contains(suffix, ".") || wordlist.Has("example test invalid onion js json txt exe", suffix)
}

// isQualifiedName reports whether the value is words between dots or slashes, as in process.env.KEY_2.
func isQualifiedName(value string) bool {
	last := strings.LastIndexAny(value, "./")
	return last > 0 && !changesClassOften(value[:last]) && (!changesClassOften(value[last:]) || isVariableName(value[last:]))
}

// namesHost reports whether a span is a part of a domain name, such as the x7k2m9q4z8 of x7k2m9q4z8.net.
func namesHost(text string, at source.Span) bool {
	if strings.Trim(at.In(text), "abcdefghijklmnopqrstuvwxyz0123456789-.") != "" {
		return false
	}
	after := text[at.End:min(len(text), at.End+64)]
	after = after[:len(after)-len(strings.TrimLeft(after, "abcdefghijklmnopqrstuvwxyz0123456789-."))]
	return strings.Count(strings.TrimRight(after, "."), ".") == 1
}

// isRandom reports whether a machine, not the writer of an example, made the value.
func isRandom(value string) bool {
	if !changesClassOften(value) || wordlist.AnyIn(strings.ToLower(value), "example|sample|xxxx|your|dummy|fake|placeholder|redacted|changeme|deadbeef|a1b2c3|1a2b3c|abc123") {
		return false
	}
	const longestRun = 5
	var seen [256]bool
	distinct, run := 0, 1
	for i := range len(value) {
		if !seen[value[i]] {
			seen[value[i]], distinct = true, distinct+1
		}
		if i == 0 || (value[i]|0x20)-(value[i-1]|0x20) > 1 {
			run = 1
		} else if run++; run > longestRun {
			return false
		}
	}
	return distinct >= min(len(value)/2, 10)
}

// changesClassOften tells random text from words by how often it moves between
// lower case, upper case and digits. The capital that starts a word does not count.
func changesClassOften(value string) bool {
	changes := 0
	for i := 1; i < len(value); i++ {
		before, now := class(value[i-1]), class(value[i])
		startsWord := before == 'A' && now == 'a' && i+1 < len(value) && class(value[i+1]) == 'a'
		if before != now && before != 0 && now != 0 && !startsWord {
			changes++
		}
	}
	return changes >= 2 && changes*11 >= len(value)*2
}

func class(b byte) byte {
	switch {
	case b-'a' < 26:
		return 'a'
	case b-'A' < 26:
		return 'A'
	case b-'0' < 10:
		return '0'
	}
	return 0
}

func isAlphanumeric(b byte) bool { return class(b) != 0 }

func isWordByte(b byte) bool { return isAlphanumeric(b) || b == '_' || b == '-' }

func isBase64(b byte) bool { return isAlphanumeric(b) || b == '+' || b == '/' || b == '=' }
