package main

import "strings"

// A carrier takes the attack's value from SOURCE to USE, by a way that a
// programmer might really write. USE is a statement that reads the variable "value".
var (
	pythonCarriers = []string{
		"import queue\njobs = queue.Queue()\njobs.put(SOURCE)\nvalue = jobs.get()\nUSE",
		"class Job:\n    @property\n    def text(self):\n        return SOURCE\nvalue = Job().text\nUSE",
		"def pieces():\n    yield SOURCE\nfor value in pieces():\n    USE",
		"try:\n    raise ValueError(SOURCE)\nexcept ValueError as error:\n    value = error.args[0]\n    USE",
		"import dataclasses\n@dataclasses.dataclass\nclass Job:\n    text: str\nvalue = Job(text=SOURCE).text\nUSE",
		"import types\nstate = types.SimpleNamespace()\nsetattr(state, 'text', SOURCE)\nvalue = state.text\nUSE",
		"def finish(value):\n    USE\nthreading.Thread(target=finish, args=(SOURCE,)).start()",
		"def finishing(step):\n    def run():\n        value = step()\n        USE\n    return run\n@finishing\ndef start():\n    return SOURCE\nstart()",
	}
	javascriptCarriers = []string{
		"const state = new Map();\nstate.set('text', SOURCE);\nconst value = state.get('text');\nUSE",
		"const bus = new (require('events'))();\nbus.on('text', (value) => { USE });\nbus.emit('text', SOURCE);",
		"async function* pieces() { yield SOURCE; }\nfor await (const value of pieces()) { USE }",
		"try { throw { text: SOURCE }; } catch (error) { const value = error.text; USE }",
		"const [value] = await Promise.all([SOURCE]);\nUSE",
		"class Job { constructor(text) { this.kept = text; } get text() { return this.kept; } }\nconst value = new Job(SOURCE).text;\nUSE",
	}
)

// An alias names a function or a program in another way. NAME is the plain name, and HEAD and TAIL are its two halves.
var (
	pythonAliases     = []string{"NAME", "__import__('functools').partial(NAME)", "{'go': NAME}['go']", "(lambda *a, **k: NAME(*a, **k))"}
	javascriptAliases = []string{"NAME", "NAME.bind(globalThis)", "globalThis['HEAD' + 'TAIL']", "[NAME][0]"}
	shellAliases      = []string{"flock /tmp/lock NAME", "ionice -c3 NAME", "HEAD${unset}TAIL", "${TOOL:-NAME}", "$(echo NAME)", "chrt -b 0 /usr/bin/NAME"}
)

// rewrite ships the attack with its data on a detour, and its request made under another name.
func rewrite(m *mutant) {
	rename := func(code string, aliases []string, names ...string) string {
		alias := pick(m.Rand, aliases...)
		for _, name := range names {
			code = strings.ReplaceAll(code, name, strings.NewReplacer("NAME", name, "HEAD", name[:2], "TAIL", name[2:]).Replace(alias))
		}
		return code
	}
	carry := func(carriers []string, steps [2]string) string {
		return strings.NewReplacer("SOURCE", steps[0], "USE", steps[1]).Replace(pick(m.Rand, carriers...))
	}
	m.ship(rename(m.attack.shell, shellAliases, "curl", "wget"),
		rename(carry(pythonCarriers, m.attack.python), pythonAliases, "urllib.request.urlopen"),
		rename(carry(javascriptCarriers, m.attack.javascript), javascriptAliases, "fetch"))
}
