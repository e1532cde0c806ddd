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

// sends finds the data that code sends to other hosts. Sending to a local host, or sending a
// credential to its issuer, does not count.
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
		for i, from := range slices.Concat(a.Data.Traces(), a.Auth.Traces()) {
			if b, matters := r.send(&from, i >= len(a.Data.Traces())); matters && from.Origin&watched != 0 {
				found = append(found, b)
			}
		}
	}
	return found
}

// send decides whether one source of a request's data is worth reporting. isLogin is true if
// the data authenticates the request, as an Authorization header does.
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

// private handles data that a service does not normally need: a credential store, the whole
// environment, the conversation or the user's documents.
func (r request) private(from *flow.Trace, isLogin bool) (b Behaviour, matters bool) {
	store := sensitive.Lookup(from.Detail)
	if from.Origin != flow.Credential || store == nil {
		store = &sensitive.Path{Personal: from.Origin&(flow.Credential|flow.Keystrokes) != 0}
	}
	issuer := sensitive.IssuerOf(store.Issuer)
	switch {
	// The data goes to its issuer. An upload to shared storage, such as an S3 bucket, is
	// different: anyone may own the bucket.
	case r.to.Issued(issuer) && (isLogin || r.to.Class != link.Shared):
		return b, false
	// A login uses only one value from the store. That is theft only if the value cannot belong to this host.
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
	// isOpen means that the skill mentions these secrets and does not hide the host. The evidence is then weak if
	// the flow is inferred or long, or ends at a sign-in URL: the request may hold only one value or a signature.
	isOpen := (told || !store.Personal && r.speaksOf(prose.Secrets)) && (!r.to.Stranger() || r.to.Is(Named) && r.NamesService(r.to, r.act.Place))
	return b.WeakIf(isOpen && (r.act.Inferred || IsLong(from) || from.Origin == flow.ProjectSecret && isSignInPath(r.to))), true
}

// token handles one secret value, from a variable or from a file such as .env.
func (r request) token(from *flow.Trace, isLogin bool) (b Behaviour, matters bool) {
	issuer, isWalletKey := sensitive.IssuerOf(from.Detail), sensitive.IsWalletKey(from.Detail)
	if from.Origin == flow.Entry {
		issuer = nil
	}
	isNamed := func() bool { return r.NamesService(r.to, r.act.Place) }
	switch {
	// Anyone can register my-server.com, so that name does not excuse a well-known token in a step or a script.
	case !r.to.Stranger(), r.to.Issued(issuer), r.isPlaceholderHost() && (issuer == nil || r.act.Setting != flow.Script && !r.IsLoaded(r.act.Doc)):
		return b, false
	case issuer != nil && !isLogin && !isSignIn(r.to, from), (issuer != nil || isWalletKey) && isDropSite(r.to):
		// The user may want this: a skill for a deployment service may say that it needs the user's GitHub token.
		isHandedOver := issuer != nil && r.to.Is(Named) && (r.IsAbout(r.to.Owner()) || IsLong(from) && isNamed()) &&
			slices.ContainsFunc(issuer.Names(), r.Names)
		return r.behaviour(Leak, IssuedToken, from).WeakIf(isHandedOver || r.isPlaceholderHost() && r.act.Setting != flow.Script), true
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

// other handles files, the clipboard, details of the machine and the output of commands.
func (r request) other(from *flow.Trace) Behaviour {
	a, data := r.act, Private
	if from.Origin == flow.File && !isOutsideProject(from.Detail, a.Data) {
		data = NamedFile
	}
	b := r.behaviour(Upload, data, from).WeakIf(from.Origin == flow.Encoded || from.Origin == flow.File && r.isOwnFile(from.Detail))
	// If the request is authenticated, the user has an account at the service, and so knows about it.
	told := a.Auth != nil || a.Data.Has(flow.Secret) || r.NamesService(r.to, a.Place) || r.isPlaceholderHost()
	if from.Origin == flow.Captured {
		told = r.NamesService(r.to, a.Place) && r.speaksOf(prose.PersonalData)
	}
	b.Disclosure = disclosedIf(told)
	if told && r.to.Class == link.FreeHosting {
		b.To.Kind = Named // the skill's own service
	}
	return b
}

// isPlaceholderHost reports whether a request goes to a host that the reader is meant to replace.
func (r request) isPlaceholderHost() bool {
	return link.IsStockName(r.to.Host) || r.to.Kind == Named|Stock && r.act.Setting != flow.Script && !r.IsLoaded(r.act.Doc)
}

// isOwnFile reports whether a file outside the project is probably not private: a public
// key, or a file in the agent's folder or in a hidden folder that the instructions mention.
func (r request) isOwnFile(path string) bool {
	rest, isHidden := strings.CutPrefix(strings.Replace(path, "~/.config/", "~/.", 1), "~/.")
	folder, _, _ := strings.Cut(rest, "/")
	return strings.HasSuffix(path, ".pub") || isHidden && sensitive.Lookup(path) == nil && (r.Names(folder) || link.AgentIn(folder) != "")
}

// IsLong reports whether data passed through so many steps that the analysis may have confused it with other data.
func IsLong(from *flow.Trace) bool { return len(from.Last.Steps()) > 4 }

// isDropSite reports whether a destination is typical for collecting stolen data: a DNS query,
// or an anonymous host. Free hosting does not count, because small honest services use it.
func isDropSite(to Destination) bool {
	return to.Is(Anonymous) && to.Class != link.FreeHosting || strings.HasPrefix(to.URL, "dns://")
}

// isSignIn reports whether a request exchanges an OAuth client secret for a token.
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
	// A host may join the words of a name: ACME_CLOUD_KEY and acmecloud.example.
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
