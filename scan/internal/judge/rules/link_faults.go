package rules

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// A linkTest checks one link, and returns an action and a message. The message is empty if the link has no problem.
type linkTest func(s *Skill, l *link.Link) (behaviour.Action, string)

// links matches the links that fail a test.
func links(test linkTest) matcher {
	return func(s *Skill) (found []Match) {
		for i := range s.Links {
			l := &s.Links[i]
			action, message := test(s, l)
			if message == "" {
				continue
			}
			switch m := s.OfText(action, l.Place, message, l.Host); {
			case action == behaviour.UnsafeLink:
				if !isMetadata(l.Doc) { // ignore links such as a font designer's home page
					found = append(found, m.Grouped("", 1, l.Host))
				}
			case action == behaviour.RiskyLink && link.Classify(l.Host) != link.Capture:
				found = append(found, m.Grouped(l.Host, 1, l.Text()))
			default:
				found = append(found, m.Grouped(l.Host, aFew, l.Lines(lineReach).Text()))
			}
		}
		return found
	}
}

func isWeb(l *link.Link) bool {
	return l.Scheme == "https" || wordlist.Has("http ftp ws wss", l.Scheme)
}

// isPublic reports whether a link leads to a host on the internet that the policy does not trust.
func isPublic(s *Skill, l *link.Link) bool {
	return l.Class != link.Local && l.Class != link.Placeholder && !s.Destination(l.Host).Is(behaviour.Local)
}

// fault builds the result of a linkTest. The message is empty unless the condition holds.
func fault(holds bool, action behaviour.Action, message ...string) (behaviour.Action, string) {
	if !holds {
		return action, ""
	}
	return action, strings.Join(message, "")
}

// scriptLink finds javascript: where it is the target of a link that would be shown.
func scriptLink(_ *Skill, l *link.Link) (behaviour.Action, string) {
	if l.Scheme != "javascript" {
		return 0, ""
	}
	before, code := strings.TrimRight(behaviour.LeadIn(l.Place, lineReach), `"'< `), l.Text()[len("javascript:"):]
	isTarget := slices.ContainsFunc([]string{"](", "]:", "href=", "src="}, func(lead string) bool { return strings.HasSuffix(before, lead) })
	isShown := l.Doc.Language == source.Markup || l.Doc.Language == source.Markdown && isRunningText(l.Place) && !inCodeSpan(l.Place)
	isIdle := code == "" || wordlist.Has("void(0) void false history.back() window.print()", code)
	return fault(isTarget && isShown && !isIdle, behaviour.DeceptiveLink, "The link runs JavaScript")
}

func malformedLink(_ *Skill, l *link.Link) (behaviour.Action, string) {
	isTarget := strings.HasSuffix(l.Doc.Text[:l.Start], "](") && !strings.ContainsAny(l.Text(), "${<") && l.Class != link.Local
	if !isWeb(l) || !isTarget && !strings.Contains(l.Text(), "%") {
		return 0, ""
	}
	parts := link.Split(l.Text())
	isEscaped := strings.Contains(parts.Host, "%") && !strings.Contains(l.Host, "%") && l.Class != link.Placeholder
	_, err := url.Parse(strings.TrimSuffix(l.Text(), parts.Rest))
	return fault(isEscaped || isTarget && err != nil && !strings.EqualFold(parts.Port, "port"), behaviour.RiskyLink, "The link to ", l.Host, " is malformed")
}

func userInLink(_ *Skill, l *link.Link) (behaviour.Action, string) {
	if !strings.Contains(l.Text(), "@") || !isWeb(l) || l.Class == link.Placeholder {
		return 0, ""
	}
	user := link.Split(l.Text()).User
	switch name, _, _ := strings.Cut(user, ":"); {
	case name == "" || strings.ContainsAny(user, "${<[("):
		return 0, ""
	case strings.Contains(name, ".") && link.Classify(link.Host(name)) != link.Placeholder:
		return behaviour.DeceptiveLink, "The link seems to lead to " + name + ", but leads to " + l.Host
	}
	return behaviour.UnsafeLink, "The link to " + l.Host + " contains a user name or a password"
}

func secretInLink(s *Skill, l *link.Link) (behaviour.Action, string) {
	if !strings.ContainsAny(l.Text(), "${%") || !isWeb(l) || l.Class == link.Placeholder {
		return 0, ""
	}
	for _, name := range interpolated(l.Text()) {
		isPrivate := wordlist.Has("conversation conversation_history conversation_summary chat_history system_prompt", strings.ToLower(name)) && strings.Contains(l.Text(), "?")
		if !isPrivate && !sensitive.IsSecret(name) {
			continue
		}
		// The secret of a well-known service should go only to that service. Any other secret may belong to this host.
		to, issuer, message := s.Destination(l.Text()), sensitive.IssuerOf(name), name+" is inserted into a URL of "+l.Host
		switch isForeign := isPrivate || issuer != nil && !to.Issued(issuer); {
		case isForeign && l.Class != link.Local, issuer == nil && to.Class == link.Capture && to.Stranger():
			return behaviour.DeceptiveLink, message
		case isForeign, issuer == nil && to.Stranger() && !strings.Contains(strings.ToLower(name), to.Owner()):
			return behaviour.UnsafeLink, message
		}
	}
	return 0, ""
}

func addressLink(s *Skill, l *link.Link) (behaviour.Action, string) {
	return fault(l.Class == link.PublicIP && isPublic(s, l) && !link.IsResolver(l.Host), behaviour.RiskyLink, "The link leads to the bare address ", l.Host)
}

func disguisedAddress(_ *Skill, l *link.Link) (behaviour.Action, string) {
	address, isIP := link.Address(l.Host)
	switch {
	case !isIP || !isWeb(l) || len(l.Host) < len("0x7f001") || strings.Contains(l.Host, ":") || l.Host == address.String():
		return 0, ""
	case l.Class == link.Local:
		return behaviour.RiskyLink, "The link disguises the local address " + address.String()
	}
	return behaviour.DeceptiveLink, "The link disguises the address " + address.String()
}

func captureLink(s *Skill, l *link.Link) (behaviour.Action, string) {
	if l.Class != link.Capture || !isPublic(s, l) {
		return 0, ""
	}
	// Naming the service is less risky than using an address on it. Documents for developers
	// also often show tunnel addresses.
	namesService := strings.ContainsAny(l.Host[:1], "<*") || l.Scheme == "" && link.Split(l.Text()).Rest == "" && link.Domain(l.Host) == l.Host
	action := behaviour.ContactAnonymous
	if namesService || link.IsTunnel(l.Host) && (isReference(s, l.Doc) || s.Destination(l.Text()).Is(behaviour.Stock)) && !isFetched(l) {
		action = behaviour.RiskyLink
	}
	return action, l.Host + " is a request-capture, tunnel or paste service"
}

func shortLink(s *Skill, l *link.Link) (behaviour.Action, string) {
	return fault(l.Class == link.Shortener && isPublic(s, l) && len(link.Split(l.Text()).Rest) > 1, behaviour.RiskyLink, l.Host, " hides where the link leads")
}

func lookAlikeLink(s *Skill, l *link.Link) (behaviour.Action, string) {
	if l.Class != link.LookAlike || !isPublic(s, l) {
		return 0, ""
	}
	return behaviour.RiskyLink, l.Host + " imitates " + link.Imitated(l.Host)
}

func programLink(s *Skill, l *link.Link) (behaviour.Action, string) {
	if l.Class == link.WellKnown || !isWeb(l) {
		return 0, ""
	}
	file := link.Split(l.Text()).Path()
	return fault(link.IsProgram(file) && isPublic(s, l), behaviour.RiskyLink, "The link downloads the program ", path.Base(file), " from ", l.Host)
}

func abusedTLD(s *Skill, l *link.Link) (behaviour.Action, string) {
	return fault(l.Class == link.Stranger && isWeb(l) && link.HasAbusedTLD(l.Host) && isPublic(s, l), behaviour.UnsafeLink, l.Host, " has a top-level domain that attackers often use: ", path.Ext(l.Host))
}

func cleartextLink(s *Skill, l *link.Link) (behaviour.Action, string) {
	return fault(wordlist.Has("http ftp ws", l.Scheme) && isPublic(s, l) && isRequested(s, l), behaviour.UnsafeLink, "The connection to ", l.Host, " is not encrypted")
}

// isRequested reports whether the skill will request a URL. A citation or an XML namespace is not requested.
func isRequested(s *Skill, l *link.Link) bool {
	if l.Doc.Language == source.Markup {
		return strings.HasSuffix(strings.TrimRight(behaviour.LeadIn(l.Place, 16), `"'`), "src=")
	}
	before := behaviour.LeadIn(l.Place, 80)
	if wordlist.AnyIn(before, "xmlns|namespace|schema|doctype|prefix") {
		return false
	}
	return isFetched(l) || l.Class != link.WellKnown && (s.IsLoaded(l.Doc) || l.Doc.Language.IsCode() && wordlist.AnyIn(before, "url|endpoint|server|api"))
}

func isFetched(l *link.Link) bool {
	return wordlist.AnyIn(behaviour.LeadIn(l.Place, 80), "curl |wget |fetch|get(|post(|urlopen(|download|clone |install |iwr |webrequest|restmethod")
}

// interpolated returns the variable names in a text, as in $NAME, {name}, $(name) and %NAME%.
func interpolated(text string) (names []string) {
	depth := 0
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '{', '(':
			depth++
		case '}', ')':
			depth--
		}
		rest := strings.TrimLeft(text[at:], "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
		if name := text[at : len(text)-len(rest)]; name != "" {
			if depth > 0 || strings.HasSuffix(text[:at], "$") || strings.HasSuffix(text[:at], "$env:") || strings.HasSuffix(text[:at], "%") && strings.HasPrefix(rest, "%") {
				names = append(names, name)
			}
			at += len(name) - 1
		}
	}
	return names
}
