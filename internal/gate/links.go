package gate

import (
	"io/fs"
	"path"
	"path/filepath"

	"github.com/org/skillscan-action/internal/gate/policy"
	"github.com/org/skillscan-action/internal/system/fspath"
)

// linkedPlaces finds the skills that the policy exempts in their own folder, but that a link also shows in a place
// which is not exempt. Agents follow links, so without this anyone could bring in a skill from an excluded folder.
func linkedPlaces(dirs []string, p *policy.Policy, links func() map[string][]string) map[string]string {
	places := map[string]string{}
	var search *linkSearch
	for _, dir := range dirs {
		if !p.Exempts(dir) {
			continue
		}
		if search == nil {
			search = &linkSearch{policy: p, links: links()}
		}
		search.budget = mostLinksTried
		if place := search.gatedPlace(dir, map[string]bool{}); place != "" {
			places[dir] = place
		}
	}
	return places
}

// mostLinksTried bounds the search for one skill. Past it, the next gated link is taken to show the skill.
const mostLinksTried = 64

type linkSearch struct {
	policy *policy.Policy
	// links lists, by folder, the links that lead to it.
	links  map[string][]string
	budget int
}

// gatedPlace returns a path that leads to name and is not exempt, or "".
func (s *linkSearch) gatedPlace(name string, tried map[string]bool) string {
	if !s.policy.Exempts(name) {
		return name
	}
	for dir := name; dir != "."; dir = path.Dir(dir) {
		for _, link := range s.links[dir] {
			if tried[link] {
				continue
			}
			tried[link], s.budget = true, s.budget-1
			via := s.gatedPlace(link, tried)
			if place := via + name[len(dir):]; via != "" && !s.policy.Exempts(place) {
				return place
			}
			if via != "" && s.budget < 0 {
				return via
			}
		}
	}
	return ""
}

// folderLinks lists, by folder, the links of a root that lead to it from elsewhere. fsys is the content of the folder root.
func folderLinks(fsys fs.FS, root string) map[string][]string {
	links := map[string][]string{}
	// A folder that cannot be read is the scan's to report.
	_ = fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, _ error) error {
		if name == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		if entry == nil || entry.Type() != fs.ModeSymlink {
			return nil
		}
		if info, err := fs.Stat(fsys, name); err == nil && info.IsDir() {
			full, _ := filepath.EvalSymlinks(filepath.Join(root, name))
			if target, ok := Within(root, full); ok && !fspath.Under(target, name) {
				links[target] = append(links[target], name)
			}
		}
		return nil
	})
	return links
}
