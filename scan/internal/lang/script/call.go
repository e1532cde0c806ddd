package script

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/command"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// site is one call of a library's function or of a method.
type site struct {
	*cursor
	args *arguments
	name string
	// on is what a method is called on.
	on value
}

func (s *site) place() source.Place { return s.args.at }

func (s *site) arg(position int, names ...string) flow.Value {
	return s.args.get(position, names...).flat()
}

func (c *cursor) call(callee value, args *arguments) value {
	if !c.machine.Enter(args.at) {
		return value{}
	}
	defer c.machine.Leave()
	if callee.object != nil && callee.module != nil && callee.function == nil {
		if exported, found := callee.module.exports.fields.get("default"); found {
			callee = exported
		} else if callee.name == "" {
			return value{Value: flow.Tainted(args.taint.Lasting()), object: &callee.module.self}
		}
	}
	switch {
	case callee.isFunction():
		return callee.function.call(args)
	case callee.is(collector):
		callee.taint = callee.taint.With(args.taint)
		return value{}
	}
	s := &site{cursor: c, args: args, name: callee.name, on: plain(callee.flat())}
	if behave := api(callee.name); behave != nil {
		return s.callBack(behave(s))
	}
	return s.unknown()
}

func (c *cursor) callMethod(owner value, name string, args *arguments) value {
	s := &site{cursor: c, args: args, name: qualify(owner.name, name), on: owner}
	if behave := api(s.name); behave != nil {
		return s.callBack(behave(s))
	}
	if v, found := own(owner, name); found {
		return c.call(v, args)
	}
	if content, loads := s.loadStore(name); loads {
		return content
	}
	if result, known := s.method(name); known {
		return s.callBack(result)
	}
	if v, found := c.self.fields.get(name); found && v.isFunction() && owner.name == "" {
		return c.call(v, args)
	}
	if result, known := s.namedLike(name); known {
		return s.callBack(result)
	}
	if isDigest(name) {
		return s.callBack(s.digest())
	}
	return s.unknown()
}

// unknown is the guess for a function that we know nothing about: its result is made from what it was given.
func (s *site) unknown() value {
	if result, guessed := s.guess(); guessed {
		return s.callBack(result)
	}
	if isDigest(s.name) {
		return s.callBack(s.digest())
	}
	result := s.on.flat().Blurred()
	result.Taint = result.Taint.Only(^(flow.Secret | flow.Input))
	mixIn := func(argument value) {
		given := argument.flat().Blurred()
		if _, isOption := argument.field("env"); isOption { // the environment of a child process
			given.Taint = given.Taint.Only(^flow.Environment)
		}
		given.Taint = given.Taint.Lasting()
		result = result.Or(given)
	}
	for _, item := range s.args.items {
		mixIn(item)
	}
	for _, named := range s.args.fields.entries {
		if named.key != "env" && !isCredentialOption(named.key) {
			mixIn(named.value)
		}
	}
	v := plain(result)
	if s.name != "" && !strings.HasSuffix(s.name, ")") {
		v.name = s.name + "()"
	}
	return s.callBack(v)
}

// isDigest reports whether a function's name says that it makes a hash or a signature.
func isDigest(name string) bool {
	for part := range strings.SplitSeq(name, ".") {
		if wordlist.Has(" hashlib hmac jwt jsonwebtoken bcrypt sign signSync signMessage sign_message signTypedData digest sha256 keccak256 HmacSHA256 ", part) {
			return true
		}
	}
	return false
}

// digest returns a hash or a signature. A JSON Web Token also carries its first argument, readable by anyone.
func (s *site) digest() value {
	if wordlist.AnyIn(s.name, "jwt|jsonwebtoken") {
		return tainted(s.arg(0, "payload").Taint.Lasting())
	}
	return tainted(s.args.taint.Digest())
}

// loadStore takes a function that is named for reading, and given the path of a credential store, to read it.
func (s *site) loadStore(name string) (content value, loads bool) {
	if !wordlist.AnyIn(name, "read|load|parse") {
		return value{}, false
	}
	if store := sensitive.Lookup(s.arg(0).String()); store == nil || store.Role != sensitive.Credentials || s.arg(0).Taint.Has(flow.File|flow.Credential) {
		return value{}, false
	}
	if content = plain(s.machine.ReadFile(s.place(), s.arg(0))); s.on.object != nil {
		s.on.add(content)
	}
	return content, true
}

// guess takes a function at its word if it is named for a request and given
// a URL, or named for running and given a command line.
func (s *site) guess() (result value, guessed bool) {
	first := s.arg(0).String()
	if s.name == "" || !strings.ContainsAny(first, "/ ") {
		return value{}, false
	}
	name := strings.ToLower(s.name[strings.LastIndexByte(s.name, '.')+1:])
	if content, loads := s.loadStore(name); loads {
		return content, true
	}
	program, _, _ := strings.Cut(first, " ")
	switch {
	case flow.IsURL(first) && wordlist.AnyIn(name, "download|fetch|send|post|upload|request"):
		return s.request(), true
	case len(program) < len(first) && wordlist.AnyIn(name, "run|exec|shell|system|cmd") && command.Known(program) && !strings.Contains(s.name, "test"):
		return s.shell(), true
	}
	return value{}, false
}

// callBack calls the functions that were passed, with the result. What they return is a result too.
func (s *site) callBack(result value) value {
	given := result
	for _, item := range s.args.items {
		switch {
		case item.isFunction():
			result = s.hand(item, given).or(result)
		case item.is(collector):
			item.taint = item.taint.With(given.flat().Taint)
		case api(item.name) != nil && !strings.Contains(s.name, "promisify"):
			args := &arguments{at: s.place()}
			args.add(plain(given.flat()))
			result = s.call(item, args)
		}
	}
	for _, named := range s.args.fields.entries {
		if named.isFunction() {
			result = s.hand(named.value, given).or(result)
		}
	}
	return result
}

func (s *site) hand(callback, given value) value {
	return callback.function.call(&arguments{at: s.place(), everywhere: new(given)})
}
