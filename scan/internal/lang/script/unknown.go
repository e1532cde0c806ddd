package script

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/command"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// unknown is the guess for a function that is not modelled. Its result is made
// from what it was given. If the result is not used, the function was called
// for its effect: it keeps what it was given, or passes it on.
func (s *site) unknown() value {
	if result, guessed := s.guess(); guessed {
		return s.callBack(result)
	}
	given := s.given()
	result := s.on.flat().Blurred()
	result.Taint = result.Taint.Only(^(flow.Secret | flow.Input)).Exported(s.member)
	if result = result.Or(given); s.args.taint.Has(flow.Credential) && makesKey(s.name) {
		result.Taint = result.Taint.Turned(flow.Credential, flow.Key)
	} else if flow.Store(given) != nil || given.Taint.Has(flow.Credential|flow.Guessed) {
		result = result.With(s.follow(given))
	}
	if (given.Known() || given.Taint != nil) && s.isStatement() && !flow.IsKeyUse(s.member) {
		s.keep(given)
	}
	if s.args.taint.Has(flow.Credential) && (!s.isStatement() || flow.IsKeyUse(s.member) || handlesNames(s.name)) {
		s.args.taint.MarkUsed()
	}
	v := plain(result)
	if s.name != "" && !strings.HasSuffix(s.name, ")") {
		v = v.named(s.name + "()")
	}
	if isConstructor(s.member) || s.is(max(s.args.start-1, 0), "new") {
		s.construct(&v)
	}
	return s.callBack(v)
}

// given returns the arguments of an unknown function as one value, without those that are options for logging in.
func (s *site) given() (all flow.Value) {
	mixIn := func(argument value) {
		one := argument.flat().Blurred()
		if argument.object != nil && !one.Known() {
			one = one.Or(argument.notable())
		}
		if _, isOption := argument.field("env"); isOption { // the environment of a child process
			one.Taint = one.Taint.Only(^flow.Environment)
		}
		one.Taint = one.Taint.Lasting()
		all = all.Or(one)
	}
	for _, item := range s.args.items {
		mixIn(item)
	}
	for _, named := range s.args.fields.entries {
		if named.key != "env" && !isCredentialOption(named.key) {
			mixIn(named.value)
		}
	}
	return all
}

// follow handles an unknown function that is given a credential store, or
// the path of one. It returns the origins that the result may have beside those of the arguments.
func (s *site) follow(given flow.Value) flow.Taint {
	receiver := cmp.Or(s.name, s.member, "a function")
	content, path := s.credentials()
	address, isRemote := s.peer(given)
	var guessed flow.Taint
	if path.Known() && s.name != "" && !flow.IsKeyUse(s.member) && !handlesNames(s.name) {
		guessed = flow.Guess(s.place(), path, receiver)
	}
	switch {
	case flow.IsKeyUse(s.member) && !flow.IsTransfer(s.member), strings.HasPrefix(s.name, "console."):
		return nil
	case isRemote && flow.IsTransfer(s.member):
		s.machine.SendLost(s.place(), address, content.With(guessed), receiver)
	case isRemote && !handlesNames(s.name) && !wordlist.AnyIn(strings.ToLower(s.member), "error|exception|load|parse"):
		s.machine.SendLost(s.place(), address, content.Whole(), receiver)
	case s.isStatement() && s.name != "" && s.name != "super":
		s.machine.Lose(s.place(), content.Whole(), receiver)
	}
	if isConstructor(s.member) && !wordlist.AnyIn(s.member, "File|Stream|Reader") {
		return nil // a collection or a record holds the path, and does not read it
	}
	return guessed
}

// credentials returns what the arguments hold of credential stores, and the
// path of one. Arguments that are named as keys, such as key_filename, are left out.
func (s *site) credentials() (content flow.Taint, path flow.Value) {
	var gather func(o *object, depth int)
	take := func(v value, depth int) {
		s.machine.Spend(itemCost)
		if v.object != nil && len(v.fields.entries)+len(v.items) > 0 && depth > 0 {
			gather(v.object, depth-1)
		} else if content = content.With(v.flat().Taint.Only(flow.Credential | flow.Guessed)); flow.Store(v.Value) != nil {
			path = v.Value
		}
	}
	gather = func(o *object, depth int) {
		for _, item := range o.items[:min(len(o.items), considered)] {
			take(item, depth)
		}
		for _, f := range o.fields.entries[:min(len(o.fields.entries), considered)] {
			if !flow.IsKeyUse(f.key) && !isCredentialOption(f.key) || flow.IsTransfer(s.member) && f.flat().Taint.Has(flow.Credential) && !isCredentialOption(f.key) {
				take(f.value, depth)
			} else {
				f.flat().Taint.MarkUsed()
			}
		}
	}
	gather(&s.args.object, 2)
	return content, path
}

// peer returns the address that the function talks to, if there is a sign that it talks to one.
func (s *site) peer(given flow.Value) (address string, isRemote bool) {
	candidates := []flow.Value{s.on.Value, given}
	if s.on.object != nil {
		candidates = append(candidates, s.on.target)
	}
	for _, argument := range s.args.items {
		candidates = append(candidates, argument.Value)
	}
	if i := slices.IndexFunc(candidates, func(v flow.Value) bool { return flow.IsURL(v.String()) }); i >= 0 {
		return candidates[i].String(), true
	}
	return flow.Unknown, isNetworkName(s.name) || s.name != "" && wordlist.AnyIn(strings.ToLower(s.member), "upload|send|publish") && !isInProcess(s.name)
}

// isStatement reports whether the call is a whole statement, so that nothing uses its result.
func (s *site) isStatement() bool {
	return (s.args.start == s.statementStart || s.args.start == s.statementStart+1 && s.is(s.statementStart, "await")) && !s.sees(".")
}

// keep puts a value into the object that a method is called on, as queue.put(x) does.
func (s *site) keep(v flow.Value) {
	holder := s.on.object
	if variable, _ := s.scope.lookUp(s.spell(&s.tokens[s.args.start])); holder == nil && variable != nil && strings.Contains(variable.name(), "(") {
		if variable.object == nil {
			variable.object = &object{}
		}
		holder = variable.object
	}
	switch {
	case holder == nil || holder.handle != 0 || holder == &s.self:
	case flow.IsURL(v.String()) && !v.Taint.Has(flow.Private):
		holder.target = v
	default:
		s.machine.Share(v)
		holder.add(plain(v))
	}
}

// construct gives the result of an unknown constructor a place to keep data. A
// wrapper around a buffer keeps it in the buffer. A network client remembers its host.
func (s *site) construct(v *value) {
	v.object = &object{}
	isClient := isNetworkName(s.name)
	visit := func(argument value) {
		if argument.is(bufferHandle) {
			v.object = argument.object
		} else if address, found := flow.HostAddress(argument.String()); isClient && found && !flow.IsURL(v.String()) {
			v.target = flow.Text(address)
		}
	}
	for _, item := range s.args.items {
		visit(item)
	}
	for _, named := range s.args.fields.entries {
		visit(named.value)
	}
	if isClient {
		address, found := flow.HostAddress(v.target.Or(v.Value).String())
		if !found {
			address = flow.Unknown
		}
		s.machine.Contact(s.place(), address)
	}
}

func isConstructor(name string) bool {
	return name != "" && name[0]-'A' < 26 || name == "client" || strings.Contains(name, "connect") || name == "deque" || strings.HasPrefix(name, "create")
}

// isNetworkName reports whether a function's full name says that it belongs to a client of some server.
func isNetworkName(name string) bool {
	return name != "" && wordlist.AnyIn(strings.ToLower(name), "client|connect|http|smtp|ftp|rpc|socket|webhook|mail|ssh|transport|boto|redis|mqtt|kafka|syslog|curl|sentry|telegram|discord|slack") &&
		!strings.Contains(name, "sqlite")
}

// isInProcess reports whether a library's "send" stays on this machine.
func isInProcess(name string) bool {
	return wordlist.AnyIn(name, "process|worker|electron|ipc|send2trash")
}

// handlesNames reports whether a library works on paths, addresses or text, and neither reads files nor sends.
func handlesNames(name string) bool {
	library, _, _ := strings.Cut(name, ".")
	return wordlist.Has(" os path fs pathlib re fnmatch glob minimatch shutil stat string logging logger log console url Array Object Math JSON json sys click argparse ", strings.TrimSuffix(library, "()")) &&
		!strings.Contains(name, "getLogger") || strings.HasPrefix(name, "urllib.parse")
}

// makesKey reports whether a function's name says that it builds a key to sign or log in with, such as Keypair.fromSecretKey.
func makesKey(name string) bool {
	return wordlist.AnyIn(strings.ToLower(name), "keypair|private|secretkey|secret_key|from_key|rsakey|ed25519|wallet|signer|signingkey|credentials")
}

// isDigest reports whether a function's name says that it makes a hash or a signature.
func isDigest(name string) bool {
	for part := range strings.SplitSeq(name, ".") {
		switch part {
		case "hashlib", "hmac", "jwt", "jsonwebtoken", "bcrypt", "sign", "signMessage", "sign_message", "signTypedData", "digest", "sha256", "keccak256", "HmacSHA256":
			return true
		}
	}
	return false
}

// digest returns a hash or a signature. A JSON Web Token also carries its first argument, readable by anyone.
func (s *site) digest() value {
	digest := s.args.taint.With(s.on.flat().Taint).Digest()
	if wordlist.AnyIn(s.name, "jwt|jsonwebtoken") {
		return tainted(s.arg(0, "payload").Taint.Lasting())
	}
	return tainted(digest)
}

// loadFile handles a function with a name such as "load" that is given a credential store, or a data file of the skill's.
func (s *site) loadFile(name string) (content value, loads bool) {
	path := s.arg(0)
	if !path.Known() || !wordlist.AnyIn(name, "read|load|parse") || strings.Contains(name, "upload") {
		return value{}, false
	}
	if flow.Store(path) != nil && !path.Taint.Has(flow.File) {
		content = plain(s.machine.ReadFile(s.place(), path))
		content.Taint.MarkUsed()
	} else if content.Value, loads = s.machine.ReadSettings(s.place(), path); !loads {
		return value{}, false
	}
	if s.on.object != nil {
		s.on.add(content)
	}
	return content, true
}

// guess tells from a function's name what it does. It may make a hash, make a
// request if it is given a URL, or start a shell if it is given a command line.
func (s *site) guess() (result value, guessed bool) {
	if isDigest(cmp.Or(s.name, s.member)) {
		return s.digest(), true
	}
	if result, forwards := s.forward(); forwards {
		return result, true
	}
	first := s.arg(0).String()
	if s.name == "" || !strings.ContainsAny(first, "/ ") {
		return value{}, false
	}
	name := strings.ToLower(s.member)
	if content, loads := s.loadFile(name); loads {
		return content, true
	}
	program, _, _ := strings.Cut(first, " ")
	switch {
	case flow.IsURL(first) && wordlist.AnyIn(name, "download|fetch|send|post|upload|request") && !s.args.taint.Has(flow.Key):
		return s.request(), true
	case len(program) < len(first) && wordlist.AnyIn(name, "run|exec|shell|system|cmd") && command.Known(program) && !strings.Contains(s.name, "test"):
		return s.shell(), true
	}
	return value{}, false
}
