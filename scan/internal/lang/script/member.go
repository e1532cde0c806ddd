package script

import (
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
)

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
	if v, found := own(owner, name); found && v.isFunction() && v.function.isProperty {
		return v.function.call(&arguments{at: c.since(start)})
	} else if found {
		return v
	}
	if isEnvironment(owner.name()) {
		return plain(c.machine.Getenv(c.since(start), name))
	}
	switch name {
	case "length", "size", "status", "status_code", "statusCode", "ok", "returncode", "exitCode", "pid", "name", "suffix", "stem", "headers":
		if owner.name() == "" && !owner.Taint.Has(flow.Request) {
			return value{}
		}
	case "day", "hour", "minute":
		if owner.Taint.Has(flow.Clock) {
			return value{}
		}
	case "stdin", "stdout", "stderr", "raw", "body":
		if owner.object != nil && owner.handle != 0 {
			return owner
		}
	}
	v := plain(owner.flat().Blurred()).named(qualify(owner.name(), name))
	if owner.object != nil && len(owner.fields.entries) > 0 {
		v.Taint = v.Taint.Lasting().With(owner.Taint.Only(flow.Input | flow.Settings))
	}
	if v.Taint != nil {
		v.Value = c.machine.Pick(c.since(start), v.Value, name)
	}
	if v.name() != "" {
		return c.property(v, start)
	}
	return v
}

// property gives the members that are sources of data their origin.
func (c *cursor) property(v value, start int) value {
	switch v.name() {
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

func reversed(at source.Place, v value) value {
	if _, exact := v.Exact(); !exact {
		return plain(v.flat().Blurred())
	}
	return plain(flow.Decode(at, "reversed text", v.Value, flow.Reverse))
}
