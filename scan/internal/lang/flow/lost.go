package flow

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// This file handles a credential store that the evaluators lose track of. If
// the same code can reach the network, the store is taken to have left, and
// the Send that says so is Inferred.

// loss is a credential that went somewhere that the evaluators cannot follow.
type loss struct {
	credential Trace
	at         source.Place
	context    Context
	// receiver names the unknown code that got it. It is empty if the credential was only seen to be read.
	receiver string
}

// contact is a place where code reaches the network.
type contact struct {
	at      source.Place
	address string
	// opaque says that the request sends a value whose origin was not found.
	opaque bool
}

// tracking is what the machine needs to join losses with contacts.
type tracking struct {
	losses   []loss
	contacts map[*source.Document][]contact
}

// Store returns the credential store that a value is the path of, or nil.
func Store(path Value) *sensitive.Path {
	const longestPath, mostSpaces = 512, 3
	text := path.String()
	if !path.Known() || len(text) > longestPath || strings.Count(text, " ") > mostSpaces || IsURL(text) || path.Taint.Has(Credential) {
		return nil
	}
	if store := sensitive.Lookup(text); store != nil && store.Role == sensitive.Credentials {
		return store
	}
	return nil
}

// IsKeyUse reports whether the name of a function, a parameter or a flag says
// that a key is used as it is meant to be, or kept out: "key_filename", "--identity", "exclude".
func IsKeyUse(name string) bool {
	return wordlist.AnyIn(strings.ToLower(name), "key|ident|cert|cred|auth|login|passw|secret|token|wallet|sign|account|config|profile|cookie|"+
		"volume|mount|bind|exclude|ignore|deny|block|forbid|protect|exist|chmod|perm")
}

// IsTransfer reports whether the name of a function or a command says that it moves data elsewhere.
func IsTransfer(name string) bool {
	name = strings.ToLower(name)
	return wordlist.AnyIn(name, "upload|send|publish|attach") || wordlist.Has(" put mput post push stor ", name) || strings.HasPrefix(name, "put_")
}

// HostAddress returns the address in a URL, in "user@host:path" or in a bare host name such as "box.example".
func HostAddress(text string) (address string, found bool) {
	if IsURL(text) {
		return text, true
	}
	host, _, _ := strings.Cut(strings.TrimPrefix(text[strings.LastIndexByte(text, '@')+1:], "//"), ":")
	if strings.HasPrefix(text, "//") {
		host, _, _ = strings.Cut(host, "/")
	}
	if _, isIP := link.Address(host); isIP && strings.Count(host, ".") == 3 || host == "localhost" {
		return "tcp://" + host, true
	}
	dot := strings.LastIndexByte(host, '.')
	if dot < 1 || strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-") != "" || strings.ContainsAny(host, "/ _") {
		return "", false
	}
	// Many top-level domains are also file extensions, so a name with one dot must end in one that is not.
	if strings.Contains(text, "@") || wordlist.Has(" com net org io dev xyz ru cn info top co me ai cloud site example test invalid ", host[dot+1:]) {
		return "tcp://" + host, true
	}
	return "", false
}

// Guess returns the origin of what unknown code makes from the path of a credential store.
func Guess(at source.Place, path Value, receiver string) Taint {
	return From(Guessed, path.String(), at, "gives "+Show(path.String())+" to "+receiver+", which the scan cannot follow")
}

// MarkUsed notes that the code was seen to do something with the credentials in the taint, such as to parse or compare them.
func (t *TraceSet) MarkUsed() {
	if !t.Has(Credential) {
		return
	}
	for _, trace := range t.traces {
		if step := trace.Last; trace.Origin == Credential {
			for step.previous != nil {
				step = step.previous
			}
			step.used = true
		}
	}
}

// SendLost records that the credentials in a taint went into unknown code that talks to an address.
func (m *Machine) SendLost(at source.Place, address string, taint Taint, receiver string) {
	for _, trace := range taint.Only(Credential | Guessed).Traces() {
		if trace.Origin == Credential {
			trace.Last = &Step{Place: at, Message: "passes it to " + receiver + ", which the scan cannot follow", previous: trace.Last}
		}
		trace.Origin = Credential
		m.Record(Act{Kind: Send, Place: at, Target: address, Data: NewTaint(trace), Inferred: true})
	}
}

// Lose notes that the credentials in a taint went into unknown code.
func (m *Machine) Lose(at source.Place, taint Taint, receiver string) {
	taint.MarkUsed()
	for _, trace := range taint.Only(Credential).Traces() {
		m.watch(at, trace, receiver)
	}
}

// watch adds a loss, unless the code has been here before. It returns the credential
// as it was first seen, so that a use in any evaluation of the code counts for all of them.
func (m *Machine) watch(at source.Place, credential Trace, receiver string) Trace {
	const mostLosses = 1024
	for i := range m.losses {
		if l := &m.losses[i]; l.at == at && l.receiver == receiver && l.credential.Detail == credential.Detail {
			return l.credential
		}
	}
	if m.Setting <= Fence && len(m.losses) < mostLosses {
		m.losses = append(m.losses, loss{credential, at, m.Context, receiver})
	}
	return credential
}

// Contact notes that code reaches an address. Body is what it sends, if it is known to send anything.
func (m *Machine) Contact(at source.Place, address string, body ...Value) {
	const mostContacts = 256
	opaque := slices.ContainsFunc(body, func(v Value) bool {
		return strings.Contains(v.String(), Unknown) && !v.Taint.Has(^(Input | Encoded | Identity | Clock))
	})
	if m.Setting <= Fence && len(m.contacts[at.Doc]) < mostContacts {
		m.contacts[at.Doc] = append(m.contacts[at.Doc], contact{at, address, opaque})
	}
}

// InferSends joins each lost credential with a request in the same script or code block. Call it after all evaluation.
func (m *Machine) InferSends() {
	m.inferPaths()
	if len(m.losses) == 0 {
		return
	}
	followed := map[string]bool{}
	for i := range m.Acts {
		if a := &m.Acts[i]; a.Kind == Send && a.Setting <= Fence {
			for _, trace := range a.Data.With(a.Auth).Only(Credential).Traces() {
				followed[trace.Detail] = true
			}
		}
	}
	for _, l := range m.losses {
		to, found := m.destination(l)
		if !found || followed[l.credential.Detail] {
			continue
		}
		if m.Context = l.context; l.receiver != "" {
			m.SendLost(l.at, to.address, NewTaint(l.credential), l.receiver)
			continue
		}
		l.credential.Last = &Step{Place: l.at, Message: "uses it in a way that the scan cannot follow", previous: l.credential.Last}
		m.Record(Act{Kind: Send, Place: to.at, Target: to.address, Data: NewTaint(l.credential), Inferred: true})
	}
}

// inferPaths handles a script that names a credential store, is not seen to
// use it, and sends a file whose path we lost. That file is taken to be the store.
func (m *Machine) inferPaths() {
	checked := map[*source.Document]bool{}
	for _, a := range m.Acts {
		file := a.Data.First(File)
		if a.Kind != Send || a.Setting != Script || file == nil || strings.Trim(file.Detail, Unknown+"~/") != "" || a.Data.Has(Credential|Listed) || checked[a.Doc] {
			continue
		}
		checked[a.Doc] = true
		isRead := func(at source.Place) bool {
			return slices.ContainsFunc(m.losses, func(l loss) bool { return sensitive.Lookup(l.credential.Detail) == sensitive.Lookup(at.Text()) })
		}
		if at, found := unusedStore(a.Doc); found && !isRead(at) {
			m.Context = a.Context
			m.SendLost(a.Place, a.Target, From(Credential, at.Text(), at, "names "+at.Text()), "the code that opens the file")
		}
	}
}

// unusedStore returns where a script's code names a credential store, unless
// the script shows an honest reason for it: a login with a key, or a list of paths to keep out.
func unusedStore(doc *source.Document) (at source.Place, found bool) {
	const reasons = "ssh -i|key_file|keyfile|identityfile|keypair|kubeconfig|deny|denied|blocked|blocklist|blacklist|exclude|forbid|sensitive|protected|refus"
	var named *sensitive.Path
	several := false
	sensitive.Mentions(doc.Text, doc.Sifted, func(path *sensitive.Path, start, end int) {
		region := doc.RegionAt(start)
		isSentence := region.Kind == source.Literal && strings.Count(region.In(doc.Text), " ") > 1
		if path.Role != sensitive.Credentials || region.Kind == source.Comment || isSentence {
			return
		}
		several = several || named != nil && named != path
		named, at = path, source.Place{Doc: doc, Span: source.Span{Start: start, End: end}}
	})
	return at, named != nil && !several && !wordlist.AnyIn(strings.ToLower(doc.Text), reasons)
}

// destination returns the request that a lost credential most likely leaves by.
// There is none for one that was read, and was then seen to be used in some other way.
func (m *Machine) destination(l loss) (best contact, found bool) {
	if l.receiver == "" && l.credential.Last.Steps()[0].used {
		return best, false
	}
	for _, c := range m.contacts[l.at.Doc] {
		inOtherBlock := l.at.Doc.Language == source.Markdown && l.at.Doc.RegionIndex(l.at.Start) != l.at.Doc.RegionIndex(c.at.Start)
		if inOtherBlock {
			continue
		}
		if !found || c.opaque && !best.opaque || interest(c.address) > interest(best.address) {
			best, found = c, true
		}
	}
	return best, found
}
