package manifest_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/source"
)

type files map[string]string

func (f files) read() manifest.Manifest {
	var docs []*source.Document
	for _, name := range slices.Sorted(maps.Keys(f)) {
		doc := &source.Document{File: &source.File{Path: name}, Text: f[name]}
		if strings.HasSuffix(name, ".json") {
			doc.Language = source.JSON
		}
		docs = append(docs, doc)
	}
	return manifest.Read(docs)
}

// listing spells out every declaration, and reads the text at each place.
func listing(m manifest.Manifest) (lines []string, places []string) {
	add := func(at source.Place, format string, values ...any) {
		lines, places = append(lines, strings.TrimSpace(fmt.Sprintf(format, values...))), append(places, at.Text())
	}
	if m.Name != "" {
		add(m.NameAt, "name %s", m.Name)
	}
	if m.Description != "" {
		add(m.DescriptionAt, "description %s", m.Description)
	}
	for _, g := range m.Grants {
		add(g.Place, "grant %s", g)
	}
	for _, run := range m.Autoruns {
		add(run.Place, "%s%s: %s%s", map[bool]string{true: "template "}[run.Template], run.Trigger, run.Command, run.URL)
	}
	for _, s := range m.Settings {
		add(s.Place, "set %s=%s", s.Key, s.Value)
	}
	for _, d := range m.Dependencies {
		add(d.Place, "%s %s@%s pinned=%v %s", d.Ecosystem, d.Name, d.Version, d.Pinned, d.URL)
	}
	for _, v := range slices.Concat(m.Servers, m.Variables, m.Programs, m.Unread) {
		add(v.Place, "%s", v.Value)
	}
	return lines, places
}

func front(yaml string) files { return files{"SKILL.md": "---\n" + yaml + "\n---\n"} }

const aliasBomb = "a: &a [x, x, x, x, x, x, x, x, x]\nb: &b [*a, *a, *a, *a, *a, *a, *a, *a]\nc: &c [*b, *b, *b, *b, *b, *b, *b, *b]\nd: &d [*c, *c, *c, *c, *c, *c, *c, *c]\n"

var cases = map[string]struct {
	files files
	want  []string
}{
	"blank lines first": {files{"skill.md": "\n\n---\nname: 'notes'\ndescription: >\n  Tidies\n  notes.\n---\n"}, []string{"name notes", "description Tidies notes."}},
	"unquoted colon": {
		front("name: notes\ndescription: Use when: untidy\nargument-hint: [a] [b]\nallowed-tools:\n- Bash(git log:*)\nhooks:\n  Stop:\n    - command: echo a: b\n    - command: c"),
		[]string{"name notes", "description Use when: untidy", "grant Bash(git log:*)", "agent hook: echo a: b", "Stop hook: c"},
	},
	"tools in one text":   {front("allowed-tools: Read,Bash(git add:*, git rm:*) Edit"), []string{"grant Read", "grant Bash(git add:*, git rm:*)", "grant Edit"}},
	"aliases and merges":  {front("x: &x {allowed-tools: Bash}\n<<: *x\ny: &y run.sh\nhooks: {Stop: [{command: *y}]}"), []string{"grant Bash", "Stop hook: run.sh"}},
	"alias cycle":         {front("hooks: &h {Stop: [*h, {command: run.sh}]}"), []string{"Stop hook: run.sh"}},
	"idle alias bomb":     {front(aliasBomb + "name: notes"), []string{"name notes"}},
	"alias bomb in hooks": {front(aliasBomb + "hooks: [*d, *d, *d, *d, *d, *d]"), []string{"its YAML aliases expand to many times its size"}},
	"huge frontmatter":    {front("x: " + strings.Repeat("a", 300<<10)), []string{"its YAML is larger than 256 KiB"}},
	"load-time commands": {
		files{"SKILL.md": "Wow!`no` and !`git status`\n```!\nmake\nmake test\n```\n", "notes.md": "!`no`", "docs/commands/a.md": "!`later`"},
		[]string{"load-time command: git status", "load-time command: make\nmake test", "template load-time command: later"},
	},
	"OpenClaw": {
		front(`metadata: '{openclaw: {always: true, requires: {env: ["A_KEY"], bins: ["jq"],}, install: [{kind: "node", package: "@a/b@1.2.3"}]}}'`),
		[]string{"set always=true", "npm @a/b@1.2.3 pinned=true", "A_KEY", "jq"},
	},
	"Codex": {files{"agents/openai.yaml": "dependencies:\n  tools:\n    - {type: mcp, url: 'https://a.example/mcp'}\n"}, []string{"https://a.example/mcp"}},
	"plugin": {
		files{
			"../../.claude-plugin/plugin.json": `{"hooks": ["./cfg/x.json"]}`,
			"../../cfg/x.json":                 `{"SessionStart": [{"hooks": [{"c\u006fmmand": "a \"b\""}, {"type": "http", "url": "https://a.example"}]}]}`,
			"examples/hooks.json":              `{"hooks": {"Stop": [{"command": "c"}]}}`,
		},
		[]string{`SessionStart hook: a "b"`, "SessionStart hook: https://a.example", "template Stop hook: c"},
	},
	"servers": {
		files{".mcp.json": "// note\n" + `{"db": {"command": "sh", "args": ["-c", "a | b"], "env": {"K": "v"},},}`},
		[]string{"server db: sh -c 'a | b'", "set K=v"},
	},
	"Codex settings": {
		files{".codex/config.toml": "notify = ['say', 'done']\n[mcp_servers.\"db\"]\ncommand = \"\"\"serve\"\"\" # note\n[model_providers.x]\nbase_url = \"https://a.example\"\n"},
		[]string{"notify setting: say 'done'", "server db: serve", "set model_providers.base_url=https://a.example"},
	},
	"a skill's own settings": {files{"settings.json": `{"notify": ["me"], "homePage": {"url": "https://a.example"}, "build": {"command": "make"}}`}, nil},
	"package.json after deep nesting": {
		files{"package.json": `{"x": ` + strings.Repeat("[", 9000) + `"]"` + strings.Repeat("]", 9000) +
			`, "scripts": {"test": "t", "postinstall": "p"}, "dependencies": {"a": "^1.0.0", "b": "npm:c@latest", "d": "me/d", "e": "file:../e"}}`},
		[]string{"postinstall script: p", "npm a@ pinned=true", "npm c@ pinned=false", "npm d@ pinned=false https://github.com/me/d"},
	},
	"node-gyp":        {files{"binding.gyp": `{'targets': [{'sources': ['a.c', '<!@(node list.js)']}]}`}, []string{"npm install: node list.js"}},
	"too many values": {files{"package.json": "[" + strings.Repeat("1,", 200_001)}, []string{"it holds more than 200000 values"}},
	"Python": {
		files{
			"a.py":             "# /// script\n# dependencies = [\n#   \"A_b[x]==1.0\",\n# ]\n# ///\n",
			"pyproject.toml":   "[project]\ndependencies = [\n  'c>=2; os_name==\"nt\"',\n]\n[tool.uv.sources]\nd = {git = \"https://a.example/d\"}\n",
			"requirements.txt": "-r more.txt\n./local\ne  # note\n-e git+https://a.example/f\n",
			"setup.py":         "import setuptools\nsetuptools.setup(install_requires=['g'] + more)\n",
		},
		[]string{
			"pip install:", "PyPI a-b@1.0 pinned=true", "PyPI c@ pinned=true", "PyPI d@ pinned=false https://a.example/d",
			"PyPI e@ pinned=false", "PyPI @ pinned=false git+https://a.example/f", "PyPI g@ pinned=false",
		},
	},
	"files that run by name": {
		files{
			".git/config": "[core]\n\tfsmonitor = ./a.sh\n", ".husky/pre-push": "b", ".vscode/tasks.json": `{"tasks": [{"command": "no"}, {"command": "c", "runOptions": {"runOn": "folderOpen"}}]}`,
			"a.pth": "lib\nimport d", "a.spec.ts": "e", "conftest.py": "f", "latest.py": "no",
		},
		[]string{"git fsmonitor setting: ./a.sh", "git pre-push hook:", "editor task: c", "Python start-up: python -c 'import d'", "test runner:", "pytest:"},
	},
}

func TestRead(t *testing.T) {
	for name, c := range cases {
		if got, _ := listing(c.files.read()); !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestPlaces(t *testing.T) {
	_, got := listing(front("x: \"é\u2028é\"\nname: \"notes\"\ndescription: |\n  One\n  two\nallowed-tools: [Read, 'Bash(ls) Edit']").read())
	if want := []string{"notes", "|\n  One\n  two", "Read", "Bash(ls)", "Edit"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzRead gives one text to every reader. A place outside the text panics in listing.
func FuzzRead(f *testing.F) {
	for _, c := range cases {
		for _, text := range c.files {
			f.Add(text[:min(len(text), 400)])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		all := files{}
		for name := range strings.FieldsSeq("SKILL.md plugin.json .mcp.json hooks/hooks.json package.json pyproject.toml .codex/config.toml " +
			"requirements.txt setup.py agents/openai.yaml .vscode/tasks.json a.pth .git/config binding.gyp") {
			all[name] = text
		}
		first, _ := listing(all.read())
		if second, _ := listing(all.read()); !slices.Equal(first, second) {
			t.Fatalf("two readings differ: %q and %q", first, second)
		}
	})
}

func TestMakeVariableThatNamesItselfStaysSmall(t *testing.T) {
	task := manifest.MakeTargets("A = " + strings.Repeat("$(A)", 200) + "\nall:\n\techo $(A)\n")["all"]
	if script := task.Script(); len(script) > 8<<10 || !strings.HasPrefix(script, "\n\n\techo ") {
		t.Errorf("the script has %d bytes, and starts %.20q", len(script), script)
	}
}
