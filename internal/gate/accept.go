package gate

import (
	"strings"
	"unicode"
)

// AcceptCommand is the start of a command that accepts findings of a run over this folder.
func (s Settings) AcceptCommand(folder string) string {
	words := []string{"skillscan", "baseline"}
	if folder != "." {
		words = append(words, quote(folder))
	}
	if s.Config != "" {
		words = append(words, "--config", quote(s.Config))
	}
	if s.Baseline != "" {
		words = append(words, "--baseline", quote(s.Baseline))
	}
	if s.OSV != nil {
		words = append(words, "--osv")
	}
	return strings.Join(words, " ")
}

// AcceptCommand is the command for any clone of the repository, run at its top.
func (r *Repository) AcceptCommand() string {
	settings := r.settings
	settings.Config, settings.Baseline = From(r.root, settings.Config), From(r.root, settings.Baseline)
	return settings.AcceptCommand(r.Path)
}

// quote makes a path one word for a POSIX shell.
func quote(name string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("./_-", r)
	}
	if !strings.ContainsFunc(name, special) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
