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
	literal map[string][]int
	wild    []glob
}

type glob struct {
	pattern string
	number  int
}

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
	var folder []byte
	for i := 0; i < len(pattern); i++ {
		if strings.IndexByte(wildcards, pattern[i]) >= 0 {
			g.wild = append(g.wild, glob{pattern, number})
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
	g.literal[string(folder)] = append(g.literal[string(folder)], number)
	return nil
}

// matching returns the numbers of the patterns that match this very folder.
func (g *globs) matching(dir string) []int {
	numbers := slices.Clone(g.literal[dir])
	for _, wild := range g.wild {
		// The root's name is not a dot, so ".*" must not match it.
		if wild.pattern == "**" || dir != "." && doublestar.MatchUnvalidated(wild.pattern, dir) {
			numbers = append(numbers, wild.number)
		}
	}
	return numbers
}

// covering returns, in order, the numbers of the patterns that match the
// folder or one above it. The root does not count as above.
func (g *globs) covering(dir string) []int {
	dir = path.Clean(dir)
	numbers := g.matching(dir)
	for dir = path.Dir(dir); dir != "." && dir != "/"; dir = path.Dir(dir) {
		numbers = append(numbers, g.matching(dir)...)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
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
