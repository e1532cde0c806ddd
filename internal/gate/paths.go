package gate

import (
	"path/filepath"
	"strings"
)

// Within returns a path relative to a folder, with slashes, if it lies at or under it.
func Within(folder, name string) (string, bool) {
	relative, err := filepath.Rel(absolute(folder), absolute(name))
	if err != nil || !filepath.IsLocal(relative) {
		return "", false
	}
	return filepath.ToSlash(relative), true
}

func absolute(name string) string {
	if full, err := filepath.Abs(name); err == nil {
		return full
	}
	return name
}

// under reports whether a slash-separated path lies at or under dir.
func under(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
