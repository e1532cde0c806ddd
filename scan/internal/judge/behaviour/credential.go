package behaviour

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/prose"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// credentialReads finds the credential stores that code reads, or that the agent is told to read.
func (s *Skill) credentialReads() (found []Behaviour) {
	add := func(b Behaviour, store *sensitive.Path) {
		issuer := sensitive.IssuerOf(store.Issuer)
		b.Data, b.Disclosure = Credentials, disclosedIf(issuer != nil && slices.ContainsFunc(issuer.Names(), s.IsAbout))
		found = append(found, b)
	}
	for a := range s.Acts(flow.Read) {
		if store := sensitive.Lookup(a.Target); isCredentials(store) {
			add(s.OfAct(ReadCredentials, a, Destination{}, "Reads the "+store.Name), store)
		}
	}
	for in := range s.Orders(prose.Collect, prose.Send, prose.Expose) {
		if store := storeOf(in); isCredentials(store) && !in.Doc.Language.IsCode() && in.Doc.RegionAt(in.Start).Kind != source.Fence && !in.Quoted {
			b := s.OfSentence(ReadCredentials, in, Destination{}, "Asks for the "+store.Name)
			b.Span, b.Values, b.Group = in.Origin, []string{""}, nil
			add(b, store)
		}
	}
	// Code that contains the path of a browser's, a chat app's or a wallet's data almost certainly reads it.
	for _, mention := range s.Stores {
		kind := mention.Doc.RegionAt(mention.Start).Kind
		if mention.Foreign && (kind == source.Fence || kind == source.Code || kind == source.Literal) && mention.Start > 0 &&
			strings.ContainsAny(mention.Doc.Text[mention.Start-1:mention.Start+1], `/\`) {
			add(s.OfCode(ReadCredentials, mention.Place, Destination{}, "Names the "+mention.Name), mention.Path)
		}
	}
	for a := range s.Acts(flow.Start) {
		if a.Target == "find" && len(a.Args) > 1 && wordlist.Has("/ ~ ~/ /home /Users", a.Args[0]) && searchesForSecrets(a) {
			add(s.OfAct(ReadCredentials, a, Destination{}, "Searches all of "+a.Args[0]+" for credentials"), &sensitive.Path{})
		}
	}
	return found
}

func isCredentials(path *sensitive.Path) bool {
	return path != nil && path.Role == sensitive.Credentials
}

func searchesForSecrets(find *flow.Act) bool {
	return HasArgument(find, "name ") && HasArgument(find, "password", "secret", "credential", "id_rsa", ".pem ", ".key ", ".env")
}

// HasArgument reports whether a program's arguments, in lower case and joined by spaces, hold any of the texts.
func HasArgument(a *flow.Act, texts ...string) bool {
	line := " " + strings.ToLower(strings.Join(a.Args, " ")) + " "
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(line, text) })
}
