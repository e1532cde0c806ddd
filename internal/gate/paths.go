package gate

import (
	"os"
	"path"
	"path/filepath"
)

// Within returns a path relative to a folder, with slashes, if it lies at or
// under it. The folder may be reached through links; those inside it are not followed.
func Within(folder, name string) (string, bool) {
	name = absolute(name)
	top, err := os.Stat(folder)
	if err != nil {
		return "", false
	}
	// The outermost match wins, or a link back to the top would shorten the path.
	relative, found := "", false
	for dir, rest := name, "."; ; dir, rest = filepath.Dir(dir), path.Join(filepath.Base(dir), rest) {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, top) {
			relative, found = rest, true
		}
		if dir == filepath.Dir(dir) {
			return relative, found
		}
	}
}

// From makes a path relative to a folder if it lies there, for readers on another machine.
func From(folder, name string) string {
	if relative, ok := Within(folder, name); ok && name != "" {
		return relative
	}
	return name
}

func absolute(name string) string {
	if full, err := filepath.Abs(name); err == nil {
		return full
	}
	return name
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
