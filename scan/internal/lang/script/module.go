// Package script evaluates Python, JavaScript and TypeScript on a flow.Machine.
// One tolerant evaluator walks the token tree of all three: it follows names,
// strings and data, and treats every branch as taken.
package script

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
)

// Importer returns the skill's own module at a path, evaluated, or nil. The
// path has no extension, and is relative to the document if it starts with a dot.
type Importer func(from *source.Document, path string) *Module

// Module is one file, or all the fences of a document, in one language.
type Module struct {
	machine  *flow.Machine
	importer Importer
	python   bool
	globals  scope
	// self stands for every instance of every class in the module.
	self    object
	exports object
	// starred are the modules and libraries whose names were all imported.
	starred  []value
	uncalled []*function
	printed  flow.Value
	// lexed holds the tokens of the code that was last given to Evaluate.
	lexed []token

	spareArguments spares[arguments]
	spareSites     spares[site]
	spareCalls     spares[activation]
}

// unit is one piece of code in a module.
type unit struct {
	*Module
	code   flow.Code
	text   string
	tokens []token
}

// NewModule returns an empty module.
func NewModule(m *flow.Machine, language source.Language, importer Importer) *Module {
	return &Module{machine: m, importer: importer, python: language == source.Python}
}

// Evaluate returns what the code prints. It adds the code's comments and literals to regions, unless that is nil.
func (m *Module) Evaluate(code flow.Code, regions *[]source.Region) flow.Value {
	m.lexed = lex(code.String(), m.python, regions)
	return m.run(code)
}

// Restart evaluates the text that was given to Evaluate again, in a new module. Only the code's arguments and input may differ.
func (m *Module) Restart(code flow.Code) flow.Value {
	return (&Module{machine: m.machine, importer: m.importer, python: m.python, lexed: m.lexed}).run(code)
}

func (m *Module) run(code flow.Code) flow.Value {
	u := &unit{Module: m, code: code, text: code.String(), tokens: m.lexed}
	if len(u.tokens) >= mostTokens {
		m.machine.GiveUp(code.At, "its code is too long to follow")
	}
	m.printed = flow.Value{}
	c := cursor{unit: u, end: len(u.tokens), frame: &frame{scope: &m.globals}}
	c.body()
	for len(m.uncalled) > 0 {
		f := m.uncalled[0]
		if m.uncalled = m.uncalled[1:]; f.calls.Empty() {
			f.call(&arguments{})
		}
	}
	return m.printed
}

func (m *Module) member(name string) (value, bool) {
	if v, found := m.exports.fields.get(name); found {
		return v, true
	}
	return m.globals.get(name)
}

// libraries maps each module to a modelled one that has the same functions.
var libraries = [][2]string{
	{"fs/promises", "fs"}, {"fs-extra", "fs"}, {"graceful-fs", "fs"}, {"dns/promises", "dns"}, {"https", "http"}, {"tls", "net"},
	{"node-fetch", "fetch"}, {"sync-request", "request"}, {"request-promise", "request"}, {"cross-fetch", "fetch"}, {"isomorphic-fetch", "fetch"}, {"cross-spawn", "child_process.spawn"},
	{"shelljs", "child_process"}, {"urllib2", "urllib.request"}, {"httplib", "http.client"}, {"posix", "os"}, {"nt", "os"},
	{"cPickle", "pickle"}, {"dill", "pickle"}, {"cloudpickle", "pickle"}, {"httpx", "requests"}, {"aiohttp", "requests"},
	{"urllib3", "requests"}, {"curl_cffi", "requests"}, {"cloudscraper", "requests"},
}

// load returns a module, whether the skill's own or a library.
func (c *cursor) load(name string) value {
	name = strings.TrimPrefix(name, "node:")
	path := name
	if c.python {
		relative := strings.TrimLeft(name, ".")
		if path = strings.ReplaceAll(relative, ".", "/"); relative != name {
			path = "./" + strings.Repeat("../", len(name)-len(relative)-1) + path
		}
	}
	if strings.HasSuffix(name, ".json") {
		content, _ := c.machine.ReadSettings(c.code.At, flow.Text(name))
		return plain(content)
	}
	library := external(name)
	for _, alias := range libraries {
		if alias[0] == name {
			library = external(alias[1])
		}
	}
	// A file of the skill named like a library does not hide what the library would do.
	if own := c.importer(c.code.At.Doc, path); own != nil {
		library.object = &object{module: own}
	}
	return library
}

// dotted reads a Python module's name.
func (c *cursor) dotted() string {
	var name strings.Builder
	for c.peek().char == '.' || c.peek().kind == word && !c.peek().first && !c.sees("import") && (name.Len() == 0 || strings.HasSuffix(name.String(), ".")) {
		name.WriteString(c.take())
	}
	return name.String()
}

func (c *cursor) pythonImport() {
	for more := true; more; more = c.accept(",") {
		name := c.dotted()
		module := c.load(name)
		if top, _, nested := strings.Cut(name, "."); c.accept("as") {
			name = c.take()
		} else if nested {
			name, module = top, external(top)
		}
		c.scope.set(name, module)
	}
}

func (c *cursor) pythonFrom() {
	name := c.dotted()
	if !c.accept("import") {
		return
	}
	module := c.load(name)
	bind := func(names *cursor) {
		for more := true; more && names.more(); more = names.accept(",") {
			member := names.take()
			if member == "*" {
				c.starred = append(c.starred[max(len(c.starred)-8, 0):], module)
				return
			}
			v := c.member(module, member, names.at-1)
			if v.object == nil && v.name() != "" { // it may be a module of the skill's
				v.object = c.load(strings.TrimSuffix(name, ".") + "." + member).object
			}
			if names.accept("as") {
				member = names.take()
			}
			c.scope.set(member, v)
		}
	}
	if c.opens('(') {
		names := c.enter()
		bind(&names)
	} else {
		bind(c)
	}
}

// scriptImport reads `import a, {b as c} from "m"` and its shorter forms.
func (c *cursor) scriptImport() {
	const longestClause = 12
	clause := *c
	for n := 0; n < longestClause && c.more() && c.peek().kind != literal && !c.sees("="); n++ {
		c.skip()
	}
	if c.peek().kind != literal {
		c.at = clause.at
		return
	}
	clause.end = c.at
	module := c.load(c.take())
	for clause.more() {
		if clause.opens('{') {
			clause.destructure(module, true)
		} else if name := clause.take(); name != "from" && name != "as" && name != "*" && name != "," {
			c.scope.set(name, module)
		}
	}
}
