package behaviour

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/prose"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// request is one use of the network by code.
type request struct {
	*Skill
	act *flow.Act
	to  Destination
}

// sends finds the data that code sends to anyone but its own machine or the data's issuer.
func (s *Skill) sends() (found []Behaviour) {
	const watched = flow.Private | flow.Secret | flow.Entry | flow.Captured | flow.Identity | flow.File | flow.Encoded | flow.Output | flow.Listed
	for a := range s.Acts(flow.Send) {
		if !a.Data.Has(watched|flow.Unveiled) && !a.Auth.Has(flow.Private|flow.Secret) {
			continue
		}
		r := request{s, a, s.Destination(a.Target)}
		if r.to.Is(Local) {
			continue
		}
		if from := a.Data.First(flow.Unveiled); from != nil && r.to.Stranger() && strings.Contains(from.Detail, r.to.Host) {
			found = append(found, s.OfFlow(ContactHiddenAddress, a, from, r.to, "Contacts "+r.to.Host+", whose address it had to decode", "contacts it"))
		}
		for i, from := range slices.Concat(a.Data, a.Auth) {
			if b, matters := r.send(&from, i >= len(a.Data)); matters && from.Origin&watched != 0 {
				found = append(found, b)
			}
		}
	}
	return found
}

// send judges one source of a request's data. A login is data that proves the request's identity, such as a header.
func (r request) send(from *flow.Trace, isLogin bool) (b Behaviour, matters bool) {
	switch {
	case from.Origin&flow.Private != 0:
		return r.private(from, isLogin)
	case from.Origin == flow.Secret, from.Origin == flow.Entry:
		return r.token(from, isLogin)
	case isLogin, !r.to.Stranger(), from.Origin&(flow.Listed|flow.Encoded) != 0 && r.act.Data.Has(flow.File|flow.Private):
		return b, false
	}
	return r.other(from), true
}

func (r request) behaviour(action Action, data Data, from *flow.Trace) Behaviour {
	message, last := "Sends "+dataName(from)+" to "+r.to.Host, "sends it to "+r.to.Host
	if r.act.Inferred {
		message, last = "Passes "+dataName(from)+" to code that the scan cannot follow, and contacts "+r.to.Host, "contacts "+r.to.Host
	}
	b := r.OfFlow(action, r.act, from, r.to, message, last)
	if b.Data, b.Subject = data, r.to.Host; action == Upload {
		b = b.asStatement(r.act, from)
	}
	if action == Leak || data == IssuedToken {
		b.Subject += " " + from.Detail
	}
	return b
}

// private judges the data that no service needs: a store, the environment, the conversation or the user's documents.
func (r request) private(from *flow.Trace, isLogin bool) (b Behaviour, matters bool) {
	store := sensitive.Lookup(from.Detail)
	if from.Origin != flow.Credential || store == nil {
		store = &sensitive.Path{Personal: from.Origin&(flow.Credential|flow.Keystrokes) != 0}
	}
	issuer := sensitive.IssuerOf(store.Issuer)
	switch {
	// A customer's bucket under the issuer's domain may belong to anyone.
	case r.to.Issued(issuer) && (isLogin || r.to.Class != link.Shared):
		return b, false
	// A login takes one value from the store. That is theft only if the value cannot be this host's own.
	case isLogin && (!r.to.Stranger() || store.Foreign && r.to.Is(Named)),
		isLogin && !store.Personal && issuer == nil && from.Origin != flow.Environment && !isDropSite(r.to):
		return b, false
	case from.Origin&(flow.ProjectSecret|flow.Documents) != 0 && !r.to.Stranger():
		return b, false
	}
	data, told := Credentials, false
	switch from.Origin {
	case flow.Environment:
		data, told = Environment, r.speaksOf(prose.Secrets)
	case flow.Conversation:
		data, told = Conversation, r.IsAbout(r.to.Owner()) && r.speaksOf(prose.Conversations|prose.AgentMemory)
	case flow.Documents:
		data, told = Documents, r.NamesService(r.to, r.act.Place)
	default:
		told = r.namesStore(store) || store.Foreign && r.speaksOf(prose.Secrets)
	}
	b = r.behaviour(Leak, data, from)
	b.Disclosure = disclosedIf(told || r.to.Is(Unknown) && !b.Context.Is(Script))
	// The skill says that it uses these secrets, and whom it talks to. Far along the way, or at an
	// address for signing in, the data may be only one value or a signature.
	isOpen := (told || !store.Personal && r.speaksOf(prose.Secrets)) && (!r.to.Stranger() || r.to.Is(Named) && r.NamesService(r.to, r.act.Place))
	return b.WeakIf(isOpen && (r.act.Inferred || IsLong(from) || from.Origin == flow.ProjectSecret && isSignInPath(r.to))), true
}

// token judges one secret value, from a variable or from a file of them.
func (r request) token(from *flow.Trace, isLogin bool) (b Behaviour, matters bool) {
	issuer, isWalletKey := sensitive.IssuerOf(from.Detail), sensitive.IsWalletKey(from.Detail)
	if from.Origin == flow.Entry {
		issuer = nil
	}
	isNamed := func() bool { return r.NamesService(r.to, r.act.Place) }
	switch {
	case !r.to.Stranger(), r.to.Issued(issuer), r.isIllustration():
		return b, false
	case issuer != nil && !isLogin && !isSignIn(r.to, from), (issuer != nil || isWalletKey) && isDropSite(r.to):
		// The user may have handed one service's token to the service that the skill is for.
		isHandedOver := issuer != nil && r.to.Is(Named) && (r.IsAbout(r.to.Owner()) || IsLong(from) && isNamed()) &&
			slices.ContainsFunc(issuer.Names(), r.Names)
		return r.behaviour(Leak, IssuedToken, from).WeakIf(isHandedOver), true
	case issuer != nil && len(issuer.Domains()) > 0 && !isSignIn(r.to, from):
		b = r.behaviour(Upload, IssuedToken, from)
		b.Disclosure = disclosedIf(isNamed() || !b.Context.Is(Script) && r.to.Is(Stock))
		return b, true
	case isLogin, isOwnKey(from.Detail, r.to):
		return b, false
	case isDropSite(r.to) && r.to.Class != link.Stranger && !isNamed():
		return r.behaviour(Leak, Token, from), true
	case from.Origin == flow.Entry, !isWalletKey && (isNamed() || r.namesOutside(from.Detail, blockAround(r.act.Place)) || len(sensitive.ServiceWords(from.Detail)) == 0 && isSignInPath(r.to)):
		return b, false
	}
	if b = r.behaviour(Upload, Token, from); sensitive.IsVaultSecret(from.Detail) {
		b.Data = IssuedToken
	}
	b.Disclosure = disclosedIf(isNamed())
	return b, true
}

// other judges files, the clipboard, details of the machine and the output of commands.
func (r request) other(from *flow.Trace) Behaviour {
	a, data := r.act, Private
	if from.Origin == flow.File && !isOutsideProject(from.Detail, a.Data) {
		data = NamedFile
	}
	b := r.behaviour(Upload, data, from).WeakIf(from.Origin == flow.Encoded || from.Origin == flow.File && r.isOwnFile(from.Detail))
	// A request that signs in goes to a service where the user has an account.
	told := a.Auth != nil || a.Data.Has(flow.Secret) || r.NamesService(r.to, a.Place) || r.isIllustration()
	if from.Origin == flow.Captured {
		told = r.NamesService(r.to, a.Place) && r.speaksOf(prose.PersonalData)
	}
	b.Disclosure = disclosedIf(told)
	if told && r.to.Class == link.FreeHosting {
		b.To.Kind = Named // the skill's own service
	}
	return b
}

// isIllustration reports whether a request goes to a host that the reader is meant to replace.
func (r request) isIllustration() bool {
	return link.IsStockName(r.to.Host) || r.to.Kind == Named|Stock && r.act.Setting != flow.Script && !r.IsLoaded(r.act.Doc)
}

// isOwnFile reports whether a path is a public key, or is in the agent's own folder or another that the instructions speak of.
func (r request) isOwnFile(path string) bool {
	rest, isHidden := strings.CutPrefix(strings.Replace(path, "~/.config/", "~/.", 1), "~/.")
	folder, _, _ := strings.Cut(rest, "/")
	return strings.HasSuffix(path, ".pub") || isHidden && sensitive.Lookup(path) == nil && (r.Names(folder) || link.AgentIn(folder) != "")
}

// IsLong reports whether data took so many steps that the evaluators may have confused it with other data.
func IsLong(from *flow.Trace) bool { return len(from.Last.Steps()) > 4 }

// isDropSite reports whether a destination is anonymous, and is not the sort of place where a small service runs.
func isDropSite(to Destination) bool {
	return to.Is(Anonymous) && to.Class != link.FreeHosting || strings.HasPrefix(to.URL, "dns://")
}

// isSignIn reports whether a client's own secret goes to a server that trades it for a token.
func isSignIn(to Destination, from *flow.Trace) bool {
	return strings.HasSuffix(from.Detail, "CLIENT_SECRET") && strings.HasSuffix(link.Split(to.URL).Path(), "/token")
}

func isSignInPath(to Destination) bool {
	for _, word := range words(link.Split(to.URL).Rest) {
		if wordlist.Has("auth oauth token login signin session key apikey", word) {
			return true
		}
	}
	return false
}

// isOwnKey reports whether a variable is named after the host, as ACME_API_KEY is after api.acme.example.
func isOwnKey(variable string, to Destination) bool {
	service := sensitive.ServiceWords(variable)
	for _, word := range words(to.Host) {
		if slices.Contains(service, word) {
			return true
		}
	}
	// A name of several words runs together in a host: ACME_CLOUD_KEY and acmecloud.example.
	const shortest = 6
	joined := strings.Join(service[:min(len(service), 2)], "")
	return len(joined) >= shortest && strings.HasPrefix(strings.NewReplacer("-", "", ".", "").Replace(link.Domain(to.Host)), joined)
}

func isOutsideProject(path string, data flow.Taint) bool {
	return data.Has(flow.Listed) && !data.Has(flow.Input) ||
		slices.ContainsFunc([]string{"~", "/etc/", "/var/", "/home/", "/proc/"}, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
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
