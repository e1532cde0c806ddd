package manifest

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// script reads a file that a tool runs because of its name.
func (r *reader) script(dir, name string) {
	folder, extension := path.Base(dir), path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	isNode := wordlist.Has(".js .cjs .mjs .jsx .ts .cts .mts .tsx", extension)
	if extension == ".py" && strings.Contains(r.doc.Text[:min(len(r.doc.Text), 4<<10)], "# /// script") {
		r.listAfter("# dependencies")
	}
	switch {
	case extension == ".pth":
		r.pathFile()
	case name == "sitecustomize.py" || name == "usercustomize.py":
		r.runFile(OnStartup, "Python start-up")
	case name == ".envrc":
		r.runFile(OnStartup, "direnv")
	case name == "setup.py" && (strings.Contains(r.doc.Text, "setuptools") || strings.Contains(r.doc.Text, "distutils")):
		r.runFile(OnInstall, "pip install")
		r.listAfter("install_requires")
	case name == "binding.gyp":
		r.gypCommands()
	case name == ".pnpmfile.cjs":
		r.runFile(OnInstall, "pnpm install")
	case name == "conftest.py":
		r.runFile(TestSetup, "pytest")
	case extension == ".py" && (strings.HasPrefix(stem, "test_") || strings.HasSuffix(stem, "_test")),
		isNode && (strings.HasSuffix(stem, ".test") || strings.HasSuffix(stem, ".spec") || strings.Contains(dir, "__tests__")):
		r.runFile(Test, "test runner")
	case wordlist.Has(gitHooks, name):
		r.template = folder != ".husky" && folder != ".githooks" && !strings.HasSuffix(dir, ".git/hooks")
		r.runFile(GitHook, "git "+name+" hook")
	case name == "config" && strings.HasSuffix(folder, ".git") || name == ".gitconfig":
		r.gitConfig()
	}
}

const gitHooks = "pre-commit prepare-commit-msg commit-msg post-commit pre-merge-commit pre-rebase post-checkout post-merge " +
	"pre-push post-rewrite pre-applypatch post-applypatch applypatch-msg reference-transaction post-index-change fsmonitor-watchman"

func (r *reader) runFile(kind AutorunKind, trigger string) {
	firstLine := r.place(source.Span{}).Lines(200)
	r.Autoruns = append(r.Autoruns, Autorun{Place: firstLine, Kind: kind, Trigger: trigger, Template: r.template})
}

// pathFile reads the lines of a .pth file that Python runs as it starts.
func (r *reader) pathFile() {
	for line := range lines(r.doc.Text, source.Span{End: len(r.doc.Text)}) {
		if code := line.In(r.doc.Text); strings.HasPrefix(code, "import ") || strings.HasPrefix(code, "import\t") {
			r.run(OnStartup, "Python start-up", line, "python -c "+quote(code))
		}
	}
}

// gypCommands reads the <!(command) expansions that npm install runs as it builds an add-on.
func (r *reader) gypCommands() {
	for _, n := range r.json().scalars() {
		if _, command, found := strings.Cut(n.text, "<!"); found {
			command = command[:max(strings.LastIndexByte(command, ')'), 0)]
			r.run(OnInstall, "npm install", n.Span, strings.TrimPrefix(strings.TrimPrefix(command, "@"), "("))
		}
	}
}

// gitConfig reads the settings that make git start a program on everyday commands.
func (r *reader) gitConfig() {
	for line := range lines(r.doc.Text, source.Span{End: len(r.doc.Text)}) {
		key, value, _ := strings.Cut(line.In(r.doc.Text), "=")
		key, value = strings.ToLower(strings.TrimSpace(key)), unquote(strings.TrimSpace(value))
		if wordlist.Has("fsmonitor sshcommand pager textconv smudge clean external", key) && value != "true" && value != "false" && value != "git-lfs "+key+" -- %f" {
			r.run(GitHook, "git "+key+" setting", line, value)
		}
	}
}

// quote makes one shell word of a text.
func quote(text string) string {
	word, err := syntax.Quote(text, syntax.LangBash)
	if err != nil {
		return text // it holds a NUL, which no argument can
	}
	return word
}
