package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// globs finds which of many numbered patterns match a folder. A drafted policy
// names every skill, so patterns without wildcards are looked up, not tried.
type globs struct {
	all []glob
	// literal and wild hold indexes into all.
	literal map[string][]int
	wild    []int
}

type glob struct {
	written, pattern string
	number           int
}

// isOnDiskOnly reports whether the glob starts at the home folder, and so is not for a repository.
func (g glob) isOnDiskOnly() bool { return g.written == "~" || strings.HasPrefix(g.written, "~/") }

const wildcards = `*?[]{}`

func (g *globs) add(written string, number int) error {
	pattern := path.Clean(strings.TrimLeft(written, "/"))
	if strings.EqualFold(path.Base(pattern), "SKILL.md") {
		pattern = path.Dir(pattern)
	}
	switch {
	case strings.TrimSpace(written) == "":
		return fmt.Errorf("the glob %q is empty", written)
	case strings.HasPrefix(written, "!"):
		return fmt.Errorf("the glob %q starts with !, but a glob cannot be negated", written)
	case pattern == ".." || strings.HasPrefix(pattern, "../"):
		return fmt.Errorf("the glob %q leads out of the repository", written)
	case !doublestar.ValidatePattern(pattern):
		return fmt.Errorf("the glob %q is malformed: check its brackets and braces", written)
	}
	index := len(g.all)
	g.all = append(g.all, glob{written, pattern, number})
	var folder []byte
	for i := 0; i < len(pattern); i++ {
		if strings.IndexByte(wildcards, pattern[i]) >= 0 {
			g.wild = append(g.wild, index)
			return nil
		}
		if pattern[i] == '\\' {
			i++
		}
		folder = append(folder, pattern[i])
	}
	if g.literal == nil {
		g.literal = map[string][]int{}
	}
	g.literal[string(folder)] = append(g.literal[string(folder)], index)
	return nil
}

// matching returns the indexes of the patterns that match this very folder.
func (g *globs) matching(dir string) []int {
	dir, isOnDisk := strings.CutPrefix(dir, "/")
	indexes := slices.Clone(g.literal[dir])
	for _, i := range g.wild {
		// The root's name is not a dot, so ".*" must not match it.
		if pattern := g.all[i].pattern; pattern == "**" || dir != "." && doublestar.MatchUnvalidated(pattern, dir) {
			indexes = append(indexes, i)
		}
	}
	return slices.DeleteFunc(indexes, func(i int) bool {
		return isOnDisk && !g.all[i].isOnDiskOnly() && !strings.HasPrefix(g.all[i].written, "/")
	})
}

// reaching returns the indexes of the patterns that match the folder or one
// above it. Neither the root nor the home folder counts as above.
func (g *globs) reaching(dir string) []int {
	dir = path.Clean(dir)
	indexes := g.matching(dir)
	for dir = path.Dir(dir); dir != "." && dir != "/" && dir != "/~"; dir = path.Dir(dir) {
		indexes = append(indexes, g.matching(dir)...)
	}
	return indexes
}

// covering returns, in order, the numbers of the patterns that reach any of a folder's paths.
func (g *globs) covering(paths []string) (numbers []int) {
	for _, dir := range paths {
		for _, i := range g.reaching(dir) {
			numbers = append(numbers, g.all[i].number)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// unused returns, as written, the patterns that reach none of the folders.
func (g *globs) unused(dirs []string) (written []string) {
	if len(g.all) == 0 {
		return nil
	}
	used := make([]bool, len(g.all))
	for _, dir := range dirs {
		for _, i := range g.reaching(dir) {
			used[i] = true
		}
	}
	for i := range g.all {
		if !used[i] {
			written = append(written, g.all[i].written)
		}
	}
	return written
}

// literalGlob returns the pattern that matches one folder alone.
func literalGlob(dir string) string {
	var pattern strings.Builder
	// These would read as a negation, as nothing, and as the folder above.
	misread := strings.HasPrefix(dir, "!") || strings.TrimSpace(dir) == ""
	named := strings.EqualFold(path.Base(dir), "SKILL.md")
	for i, r := range dir {
		if strings.ContainsRune(wildcards+`\`, r) || misread && i == 0 || named && i == len(dir)-1 {
			pattern.WriteByte('\\')
		}
		pattern.WriteRune(r)
	}
	return pattern.String()
}
