package script

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/command"
	"github.com/org/skillscan-action/scan/internal/flow"
	"github.com/org/skillscan-action/scan/internal/sensitive"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/wordlist"
)

func isEnvironment(name string) bool {
	return name == "os.environ" || name == "process.env" || name == "os.environb" || name == "Bun.env" || name == "Deno.env"
}

// qualify names a member of something from outside the skill. Wrappers that change nothing are left out.
func qualify(owner, member string) string {
	const longest = 80
	switch {
	case owner == "" || len(owner) > longest:
		return ""
	case member == "promises" || member == "default" || member == "__dict__" || member == "call" || member == "__call__":
		return owner
	}
	switch owner {
	case "builtins", "__builtins__", "globalThis", "global", "window", "globals()", "sys.modules", "process.mainModule":
		return member
	case "https":
		owner = "http"
	case "httpx", "aiohttp":
		owner = "requests"
	}
	return owner + "." + member
}

// own returns a member that the skill's code defined.
func own(owner value, name string) (value, bool) {
	if v, found := owner.field(name); found || owner.object == nil || owner.module == nil {
		return v, found
	}
	if v, found := owner.module.member(name); found {
		return v, true
	}
	return owner.module.self.fields.get(name)
}

// member evaluates "owner.name", whose first token is at start.
func (c *cursor) member(owner value, name string, start int) value {
	if v, found := own(owner, name); found {
		return v
	}
	if isEnvironment(owner.name) {
		return plain(c.machine.Getenv(c.since(start), name))
	}
	switch name {
	case "length", "size", "status", "status_code", "statusCode", "ok", "returncode", "exitCode", "pid", "name", "suffix", "stem", "headers":
		if owner.name == "" && !owner.Taint.Has(flow.Request) {
			return value{}
		}
	case "stdin", "stdout", "stderr", "raw", "body":
		if owner.object != nil && owner.handle != 0 {
			return owner
		}
	}
	v := value{Value: owner.flat().Blurred(), name: qualify(owner.name, name)}
	if owner.object != nil && len(owner.fields.entries) > 0 {
		v.Taint = v.Taint.Lasting()
	}
	if v.Taint != nil {
		v.Taint = v.Taint.Narrowed(c.since(start), name)
	}
	if v.name != "" {
		return c.property(v, start)
	}
	return v
}

// property gives the members that are sources of data their origin.
func (c *cursor) property(v value, start int) value {
	switch v.name {
	case "os.environ", "process.env", "os.environb", "Bun.env", "Deno.env":
		v.Value = c.machine.Environment(c.since(start))
	case "sys.argv", "process.argv", "Deno.args":
		return c.commandLine()
	case "sys.stdin", "process.stdin":
		v.Value = c.code.Stdin
	case "sys.executable":
		return text("python")
	case "process.execPath":
		return text("node")
	case "os.sep", "path.sep":
		return text("/")
	case "document.cookie":
		return c.source(start, flow.Captured, "the page's cookies")
	case "flask.request.args", "flask.request.form", "flask.request.values", "request.args", "request.form", "request.values", "request.GET", "request.POST", "req.query", "req.body", "req.params":
		return c.source(start, flow.Request, "a web request")
	}
	return v
}

func (c *cursor) source(start int, origin flow.Origin, what string) value {
	return tainted(flow.From(origin, what, c.since(start), "reads "+what))
}

// commandLine is any of the script's arguments.
func (c *cursor) commandLine() value {
	var arg flow.Value
	for _, v := range c.code.Args {
		arg = arg.Or(v.Blurred())
	}
	return plain(arg)
}

// variablesNamed reads the variable whose name came from a loop over several.
func (c *cursor) variablesNamed(key value, start int) value {
	if name, exact := key.Exact(); exact {
		return plain(c.machine.Getenv(c.since(start), name))
	}
	return value{}
}

func reversed(at source.Place, v value) value {
	if _, exact := v.Exact(); !exact {
		return plain(v.flat().Blurred())
	}
	return plain(flow.Decode(at, "reversed text", v.Value, flow.Reverse))
}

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
	return s.unknown()
}

// unknown is the guess for a function that we know nothing about: its result is made from what it was given.
func (s *site) unknown() value {
	if result, guessed := s.guess(); guessed {
		return s.callBack(result)
	}
	result := s.on.flat().Blurred()
	result.Taint = result.Taint.Only(^(flow.Secret | flow.Input))
	for _, item := range s.args.items {
		given := item.flat().Blurred()
		given.Taint = given.Taint.Lasting()
		result = result.Or(given)
	}
	for _, named := range s.args.fields.entries {
		if given := named.flat().Blurred(); named.key != "env" && !isCredentialOption(named.key) {
			given.Taint = given.Taint.Lasting()
			result = result.Or(given)
		}
	}
	v := plain(result)
	if s.name != "" && !strings.HasSuffix(s.name, ")") {
		v.name = s.name + "()"
	}
	return s.callBack(v)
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
	named := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	if content, loads := s.loadStore(name); loads {
		return content, true
	}
	program, _, _ := strings.Cut(first, " ")
	switch {
	case flow.IsURL(first) && named("download", "fetch", "send", "post", "upload", "request"):
		return s.request(), true
	case len(program) < len(first) && named("run", "exec", "shell", "system", "cmd") && command.Known(program) && !strings.Contains(s.name, "test"):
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
			args.add(given)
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
