// Package manifest reads what a skill declares: its frontmatter, hooks, servers and dependencies.
package manifest

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Manifest is everything that one skill declares.
type Manifest struct {
	// Doc is the skill's own SKILL.md, if it has one.
	Doc                   *source.Document
	Name, Description     string
	NameAt, DescriptionAt source.Place
	// Keys are the top-level keys of that file's frontmatter.
	Keys []Value
	// Tools are those that the skill's own allowed-tools lists.
	Tools []Grant
	// Grants are those and every other tool that runs without a prompt.
	Grants []Grant
	// Autoruns run without being asked.
	Autoruns []Autorun
	// Settings change how the agent itself works.
	Settings []Setting
	// Servers are the URLs of remote MCP servers.
	Servers      []Value
	Dependencies []Dependency
	// Variables and Programs are what the skill says that it needs.
	Variables, Programs []Value
	// Faults are ways in which the skill's own frontmatter is invalid.
	Faults []Value
	// Unread are the manifests that were too large or too damaged to read, and why.
	Unread []Value
}

// HasKey reports whether the skill's frontmatter has a top-level key.
func (m *Manifest) HasKey(key string) bool {
	return slices.ContainsFunc(m.Keys, func(k Value) bool { return k.Value == key })
}

// Value is a declared string, or a remark on a place.
type Value struct {
	source.Place
	Value string
}

// Grant is one entry of a list of allowed tools, such as Bash(git status:*).
type Grant struct {
	source.Place
	Tool, Scope string
}

func (g Grant) String() string {
	if g.Scope == "" {
		return g.Tool
	}
	return g.Tool + "(" + g.Scope + ")"
}

// Setting is a choice made for the agent, or a variable set for it or its servers.
type Setting struct {
	source.Place
	Key, Value string
}

// Autorun is a shell command, or a whole file, that runs without being asked.
type Autorun struct {
	source.Place
	Kind AutorunKind
	// Trigger says what starts it, as in "UserPromptSubmit hook".
	Trigger string
	// Command is the shell command, unquoted. It is empty if the document itself is what runs, or if URL is set.
	Command string
	// URL is where a hook posts its event.
	URL string
	// Template says that it lies where no agent looks, and so runs only once it is copied into place.
	Template bool
}

// AutorunKind is the mechanism that starts an Autorun.
type AutorunKind uint8

// The mechanisms.
const (
	// OnLoad runs before the model sees the skill.
	OnLoad AutorunKind = iota
	// Hook runs on one of the agent's events.
	Hook
	// Server is an MCP or language server that the agent starts.
	Server
	// Helper is a command in the agent's settings, such as the one that supplies its API key.
	Helper
	// OnInstall is run by a package manager.
	OnInstall
	// Test is collected by a test runner, and TestSetup loaded by it before any test.
	Test
	TestSetup
	// OnStartup is run by an interpreter, a shell or an editor as it starts.
	OnStartup
	// GitHook is run by git.
	GitHook
)

// Read gathers the declarations of a skill's documents.
func Read(docs []*source.Document) Manifest {
	r := reader{roots: map[string]bool{".": true}, included: map[string]bool{}}
	var files []*source.Document
	for _, doc := range docs {
		if doc.Parent != nil {
			continue
		}
		files = append(files, doc)
		isOwn := strings.EqualFold(doc.File.Path, skillFile) && doc.Member == ""
		if isOwn && (r.Doc == nil || doc.File.Path == "SKILL.md" && doc.File != r.Doc.File) {
			r.Doc = doc
		}
		switch dir, name := locate(doc); name {
		case skillFile:
			r.roots[dir] = true
		case "plugin.json":
			r.plugin(doc, dir)
		}
	}
	for _, r.doc = range files {
		r.file(locate(r.doc))
	}
	return r.Manifest
}

const skillFile = "skill.md"

type reader struct {
	Manifest
	// doc is the document being read, and template says that no agent loads it from where it is.
	doc      *source.Document
	template bool
	// roots are the folders of skills and plugins, and included the files that a plugin names.
	roots, included map[string]bool
}

// locate returns a document's folder and name in lower case, as many file systems match them.
func locate(doc *source.Document) (dir, name string) {
	full := doc.File.Path
	if doc.Member != "" {
		full += "/" + strings.ReplaceAll(doc.Member, "!", "/")
	}
	dir, name = path.Split(strings.ToLower(full))
	return cmp.Or(strings.TrimSuffix(dir, "/"), "."), name
}

func (r *reader) file(dir, name string) {
	folder, extension := path.Base(dir), path.Ext(name)
	isIncluded := len(r.included) > 0 && (r.included[path.Join(dir, name)] || r.included[dir])
	r.template = false
	switch role := r.doc.File.Role; {
	case role == source.Prompt && extension == ".toml":
		r.geminiCommand()
	case role == source.Prompt:
		r.prompt()
	case role >= source.Settings && extension == ".toml":
		r.agent(r.toml(), name, false)
	case role >= source.Settings:
		r.agent(r.json(), name, role == source.Settings)
	case name == skillFile || extension == ".md" && (isIncluded || folder == "agents" || strings.Contains("/"+dir+"/", "/commands/")):
		r.template = name != skillFile && !isIncluded && !r.isLoaded(dir)
		r.prompt()
	case name == "package.json" && !r.doc.Executable: // or else it is one script, taken from the file
		r.packageJSON(r.json())
	case name == "pyproject.toml":
		r.pyproject(r.toml())
	case extension == ".txt" && (strings.Contains(name, "requirements") || folder == "requirements"):
		r.requirements()
	case name == "tasks.json" || strings.HasSuffix(name, "devcontainer.json"):
		r.template = folder != ".vscode" && folder != ".devcontainer" && name[0] != '.'
		r.editor(r.json())
	case name == "openai.yaml" && folder == "agents":
		r.codex()
	case name == "config.toml" && folder == ".codex":
		r.agent(r.toml(), name, false)
	case isIncluded && r.doc.Language == source.JSON || extension == ".json" && isAgentFile(folder, name) || name == "opencode.jsonc":
		r.template = !isIncluded && !r.isLoaded(dir)
		r.agent(r.json(), name, isIncluded)
	default:
		r.script(dir, name)
	}
}

// isLoaded reports whether an agent looks for its configuration in a folder.
func (r *reader) isLoaded(dir string) bool {
	if folder := path.Base(dir); folder == "hooks" || folder == "commands" || folder == "agents" {
		dir = path.Dir(dir)
	}
	return r.roots[dir] || strings.HasPrefix(dir, ".") || strings.Contains(dir, "/.")
}

func (r *reader) place(at source.Span) source.Place { return source.Place{Doc: r.doc, Span: at} }

func (r *reader) value(n *node) Value { return Value{r.place(n.Span), n.text} }

func (r *reader) run(kind AutorunKind, trigger string, at source.Span, command string) {
	if strings.TrimSpace(command) != "" && r.hasRoom() {
		r.Autoruns = append(r.Autoruns, Autorun{Place: r.place(at), Kind: kind, Trigger: trigger, Command: command, Template: r.template})
	}
}

// hasRoom reports whether the skill may declare one more thing.
func (r *reader) hasRoom() bool {
	const most = 100_000
	if len(r.Grants)+len(r.Autoruns)+len(r.Dependencies) >= most {
		r.unread("the skill declares more than " + strconv.Itoa(most) + " tools, commands and packages")
		return false
	}
	return true
}

func (r *reader) unread(why string) {
	if n := len(r.Unread); n == 0 || r.Unread[n-1].Doc != r.doc {
		r.Unread = append(r.Unread, Value{r.place(source.Span{}), why})
	}
}
