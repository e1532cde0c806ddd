// Package filetype tells what a file is, from its content first and its name second.
package filetype

import (
	"path"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Shebang returns the language that a text's first line asks for, if any.
func Shebang(text string) source.Language {
	line, ok := strings.CutPrefix(text[:min(len(text), 256)], "#!")
	if !ok || strings.HasPrefix(line, "[") { // Rust opens a file with #![attribute]
		return ""
	}
	line, _, _ = strings.Cut(line, "\n")
	for word := range strings.FieldsSeq(line) {
		if language := Interpreted(word); language != "" {
			return language
		}
	}
	return source.OtherCode
}

// Interpreted returns the language that a program runs, if it is an interpreter.
func Interpreted(program string) source.Language {
	program = program[strings.LastIndexAny(program, `/\`)+1:]
	switch strings.TrimRight(strings.TrimSuffix(program, ".exe"), "0123456789.") {
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "bats":
		return source.Shell
	case "python", "pypy", "py", "uv":
		return source.Python
	case "node", "nodejs", "deno", "bun", "tsx", "ts-node", "zx":
		return source.JavaScript
	case "pwsh", "powershell":
		return source.PowerShell
	case "perl", "ruby", "php", "lua", "osascript", "Rscript":
		return source.OtherCode
	}
	return ""
}

// Named returns the language that a file's name promises, if any.
func Named(name string) source.Language {
	base := strings.ToLower(path.Base(name))
	switch base {
	case "makefile", "gnumakefile", "justfile", "dockerfile", "containerfile", "rakefile", "gemfile", "vagrantfile", "jenkinsfile":
		return source.OtherCode
	}
	switch ext := path.Ext(base); ext {
	case ".md", ".markdown", ".mdx", ".mdc", ".rmd", ".qmd":
		return source.Markdown
	case ".sh", ".bash", ".zsh", ".ksh", ".fish", ".command", ".bats", ".bashrc", ".zshrc", ".zshenv", ".profile", ".bash_profile", ".envrc":
		return source.Shell
	case ".py", ".pyw", ".pyi", ".pth":
		return source.Python
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx":
		return source.JavaScript
	case ".ps1", ".psm1":
		return source.PowerShell
	case ".json", ".jsonc", ".json5", ".jsonl", ".ipynb":
		return source.JSON
	case ".yaml", ".yml":
		return source.YAML
	case ".toml":
		return source.TOML
	case ".html", ".htm", ".xhtml", ".hta", ".svg", ".xml", ".xsd", ".xsl", ".xslt", ".plist", ".rels", ".vue", ".svelte", ".astro":
		return source.Markup
	case ".rb", ".pl", ".pm", ".php", ".lua", ".go", ".rs", ".c", ".h", ".cc", ".cpp", ".cs", ".java", ".kt", ".kts", ".swift",
		".scala", ".groovy", ".gradle", ".r", ".jl", ".dart", ".ex", ".exs", ".bat", ".cmd", ".vbs", ".bas", ".applescript",
		".jsp", ".asp", ".aspx", ".tcl", ".awk", ".mk", ".dockerfile":
		return source.OtherCode
	case ".tmpl", ".template", ".tpl", ".j2", ".jinja", ".example", ".sample", ".in", ".bak", ".orig":
		return Named(strings.TrimSuffix(base, ext))
	}
	return ""
}

// IsManifest reports whether a file's own name is SKILL.md, in any letter case.
func IsManifest(name string) bool { return strings.EqualFold(name, "SKILL.md") }

// IsPrivate reports whether a path names a place where people keep credentials.
func IsPrivate(name string) bool {
	name = strings.ToLower(name)
	for part := range strings.SplitSeq(name, "/") {
		switch part {
		case ".ssh", ".aws", ".azure", ".kube", ".gnupg", ".docker", "gcloud", ".password-store", "keychains", "keyrings",
			".env", ".env.local", ".env.production", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".vault-token",
			"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".credentials.json", ".claude.json", "wallet.dat", "login data", "logins.json",
			".bash_history", ".zsh_history", "_runner_file_commands":
			return true
		}
	}
	return false
}
