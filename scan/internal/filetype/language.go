// Package filetype tells what a file is, from its content first and its name second.
package filetype

import (
	"path"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Language returns a text's language. A shebang beats the name.
func Language(name, text string) source.Language {
	if language := shebang(text); language != "" {
		return language
	}
	if language := Named(name); language != "" {
		return language
	}
	return source.Text
}

func shebang(text string) source.Language {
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
