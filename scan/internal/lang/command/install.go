package command

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// installers are the commands that fetch packages. A command that also runs its package, such as npx, takes only one.
var installers = []struct {
	words, ecosystem string
	runs             bool
}{
	{"pip install", "PyPI", false}, {"pipx install", "PyPI", false}, {"pipx run", "PyPI", true},
	{"uv pip install", "PyPI", false}, {"uv add", "PyPI", false}, {"uv tool install", "PyPI", false},
	{"uvx", "PyPI", true}, {"poetry add", "PyPI", false},
	{"npm install", "npm", false}, {"npm i", "npm", false}, {"npm add", "npm", false}, {"npx", "npm", true},
	{"pnpm add", "npm", false}, {"pnpm install", "npm", false}, {"pnpm dlx", "npm", true},
	{"yarn add", "npm", false}, {"yarn global add", "npm", false}, {"yarn dlx", "npm", true},
	{"bun add", "npm", false}, {"bun install", "npm", false}, {"bun x", "npm", true}, {"bunx", "npm", true},
	{"gem install", "RubyGems", false}, {"cargo install", "crates.io", false}, {"cargo add", "crates.io", false},
	{"go install", "Go", false}, {"go get", "Go", false},
}

// installerFlags are the flags whose next word is a value, and not a package.
const installerFlags = " -r -c -i -f -t --requirement --constraint --index-url --extra-index-url --index --find-links --target --trusted-host" +
	" --python --registry --prefix --with --from --group --extra --filter --features --version --git --path --project --directory --source" +
	" --timeout --retries --jobs --script --optional --proxy --cache-dir --platform --python-version --only-binary --no-binary --upgrade-strategy --workspace --tag "

func (c *call) install() flow.Value {
	flags, operands := c.options(installerFlags)
	words := append([]string{c.program}, texts(operands)...)
	if wordlist.Has(" uv poetry ", c.program) && word(operands, 0) == "run" && len(operands) > 1 {
		return c.runInstalled(operands[1])
	}
	for _, row := range installers {
		n := strings.Count(row.words, " ") + 1
		if len(words) <= n || strings.Join(words[:n], " ") != row.words {
			continue
		}
		packages := words[n:]
		if from, found := find(flags, " --from "); found {
			packages = []string{from.String()}
		} else if row.runs {
			packages = packages[:1]
		}
		argv := append([]string{c.program}, texts(c.args)...)
		for _, spec := range packages {
			if name := packageName(row.ecosystem, spec); name != "" {
				c.Record(flow.Act{Kind: flow.Install, Place: c.at, Target: row.ecosystem + ":" + name, Args: argv[:min(len(argv), 32)]})
			}
		}
		if row.runs && wordlist.Has(" tsx ts-node bun ", packages[0]) {
			return c.runInstalled(operands[n-1])
		}
	}
	return flow.Value{}
}

// runInstalled evaluates the rest of the command line, from the given argument on.
func (c *call) runInstalled(first flow.Value) flow.Value {
	from := slices.IndexFunc(c.args, func(v flow.Value) bool { return v.String() == first.String() })
	return c.nested(c.args[from:], c.stdin)
}

// packageName returns "name", "name@version" or a URL, or "" for a local path, a placeholder or anything else that no package can be called.
func packageName(ecosystem, spec string) string {
	switch {
	case strings.Contains(spec, "://") || strings.HasPrefix(spec, "github:"):
		return spec
	case spec == "" || strings.ContainsAny(spec, flow.Unknown+" {$*") || strings.ContainsAny(spec[:1], "./~_#"):
		return ""
	case ecosystem != "PyPI":
		if name, _, _ := strings.Cut(strings.TrimPrefix(spec, "@"), "@"); !isPackageName(name) {
			return ""
		}
		return spec
	}
	name, version, pinned := strings.Cut(spec, "==")
	switch name = name[:strings.IndexAny(name+"[", "[<>~!=;@")]; {
	case !isPackageName(name) || strings.Contains(name, "/"):
		return ""
	case pinned:
		return name + "@" + version
	}
	return name
}

// isPackageName reports whether a name has a letter, and does not end in the punctuation of a sentence.
func isPackageName(name string) bool {
	hasLetter := strings.ContainsFunc(name, func(r rune) bool { return r|0x20 >= 'a' && r|0x20 <= 'z' })
	return hasLetter && !strings.Contains(name, ",") && !strings.HasSuffix(name, ".") && !strings.HasSuffix(name, ":")
}
