package policy

import (
	"cmp"
	"path"
	"slices"
)

// At returns the same policy for a target outside a repository. Each top is one path by which
// the globs know the target's folder. A top that starts with a slash is a path on the disk, such
// as /etc/skills or /~/.claude/skills: only globs that start with / or ~/ match it.
func (p *Policy) At(tops ...string) *Policy { return &Policy{content: p.content, tops: tops} }

// Paths returns the paths by which the globs know a folder.
func (p *Policy) Paths(dir string) []string {
	if len(p.tops) == 0 {
		return []string{path.Clean(cmp.Or(p.Places[dir], dir))}
	}
	paths := make([]string, len(p.tops))
	for i, top := range p.tops {
		paths[i] = path.Join(top, dir)
	}
	return paths
}

// HasRestrictions reports whether an entry of skills has a digest or an allow list. Only then does the policy need Links.
func (p *Policy) HasRestrictions() bool {
	return slices.ContainsFunc(p.matches.all, func(g glob) bool { return p.sections[g.number].restricts() })
}

func (s *section) restricts() bool { return s.digest != "" || s.allowed != nil }

// RestrictedLinks returns the paths that lead to a folder through a link, and
// that have a digest or an allow list which the folder itself does not have.
func (p *Policy) RestrictedLinks(dir string) []string {
	own := p.applying(dir)
	return slices.DeleteFunc(p.linkedPaths(dir), func(linked string) bool {
		return !slices.ContainsFunc(p.applying(linked), func(n int) bool {
			return p.sections[n].digest != "" || p.sections[n].restricts() && !slices.Contains(own, n)
		})
	})
}

// linkedPaths returns the other paths of a folder. It follows each link once, so a cycle ends.
func (p *Policy) linkedPaths(dir string) []string {
	if len(p.Links) == 0 {
		return nil
	}
	paths, followed := []string{dir}, map[string]bool{}
	for i := 0; i < len(paths); i++ {
		for above := paths[i]; above != "."; above = path.Dir(above) {
			for _, link := range p.Links[above] {
				if !followed[link] {
					followed[link], paths = true, append(paths, link+paths[i][len(above):])
				}
			}
		}
	}
	return paths[1:]
}

// AllPaths returns every path of some folders, those through links included.
func (p *Policy) AllPaths(dirs []string) (paths []string) {
	for _, dir := range dirs {
		if p.Places[dir] != "" {
			paths = append(paths, dir)
		}
		for _, name := range append(p.linkedPaths(dir), dir) {
			paths = append(paths, p.Paths(name)...)
		}
	}
	return paths
}

// Unused returns the globs under exclude and under match that cover none of these paths.
func (p *Policy) Unused(paths []string) (excludes, matches []string) {
	return p.excludes.unused(paths), p.matches.unused(paths)
}
