package collect

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/org/skillscan-action/internal/system/fspath"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/read/tree"
	"github.com/org/skillscan-action/scan/report"
)

type discovery struct {
	*Repository
	found []string
	// walked are the folders where a walk started, and linked those that links lead to.
	walked map[string]bool
	linked []string
}

// Discover returns, sorted, the folders of the units at or under dir, each by its path without links.
// It adds the places where a skill may be that cannot be read, and any unit above dir that dir is a part of.
func (r *Repository) Discover(dir string) ([]string, error) {
	start, info, err := tree.Resolve(r.fsys, ".", dir)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", dir, fspath.Cause(err))
	case !info.IsDir():
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	d := discovery{Repository: r, walked: map[string]bool{}, linked: []string{start}}
	for i := 0; i < len(d.linked); i++ {
		if next := d.linked[i]; !d.covers(next) {
			d.walked[next] = true
			if err := d.walk(tree.Top(r.fsys), next, false); err != nil && i == 0 {
				return nil, fmt.Errorf("%s: %w", dir, fspath.Cause(err))
			}
		}
	}
	for _, name := range r.absent() {
		if fspath.Under(start, name) && d.isSkillHome(name) {
			d.found = append(d.found, name)
		}
	}
	if plugin := r.pluginAbove(start); plugin != "" && r.Kind(plugin) == report.KindPlugin && len(d.found) > 0 {
		d.found = append(d.found, plugin) // its hooks are installed with its skills
	}
	for above := start; above != "."; {
		above = path.Dir(above)
		if slices.ContainsFunc(r.folder(above, nil).files, func(f agentFile) bool { return fspath.Under(start, f.path()) }) {
			d.found = append(d.found, above)
		}
	}
	slices.Sort(d.found)
	return slices.Compact(d.found), nil
}

func (d *discovery) covers(dir string) bool {
	for ; !d.walked[dir]; dir = path.Dir(dir) {
		if dir == "." {
			return false
		}
	}
	return true
}

func (d *discovery) walk(parent tree.Dir, name string, inSkill bool) error {
	dir, entries, err := parent.Enter(name, "")
	if err != nil {
		if !inSkill { // a skill reports the folders in it that cannot be read
			d.found = append(d.found, path.Join(parent.Path, name))
		}
		return err
	}
	defer dir.Close()
	if holdsManifest(entries) {
		d.found, inSkill = append(d.found, dir.Path), true
	} else if !inSkill && d.folder(dir.Path, entries).kind != "" { // a skill holds all that is in its folder
		d.found = append(d.found, dir.Path)
	}
	if inSkill {
		d.listings.Store(dir.Path, tree.Pack(entries))
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == ".git" && d.isCheckout(dir.Path):
		case entry.IsDir() && !d.walked[path.Join(dir.Path, name)]:
			_ = d.walk(dir, name, inSkill) // the folder is among those found
		case entry.Type()&fs.ModeSymlink != 0:
			d.link(dir.Path, name, inSkill)
		}
	}
	return nil
}

func (d *discovery) link(dir, name string, inSkill bool) {
	target, info, err := tree.Resolve(d.fsys, dir, name)
	_, inGit := d.inGit(target)
	switch link := path.Join(dir, name); {
	case err == nil && !inGit:
		if info.IsDir() && !fspath.Under(target, dir) {
			d.linked = append(d.linked, target)
		}
	case errors.Is(err, tree.ErrOutside) || inGit || d.absentAbove(target) != "":
		if !inSkill && d.isSkillHome(link) && filetype.Promised(name) == filetype.Unknown {
			d.found = append(d.found, link)
		}
	}
}

// isSkillHome reports whether an agent would look for skills at a path.
func (d *discovery) isSkillHome(name string) bool {
	parent := path.Base(path.Dir(name))
	if parent == "." {
		parent = d.rootName()
	}
	return parent == "skills" || path.Base(name) == "skills"
}

// HasUnit reports whether any of the folders is a unit, and not just a place that cannot be read.
func (r *Repository) HasUnit(dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return r.Kind(dir) != "" })
}
