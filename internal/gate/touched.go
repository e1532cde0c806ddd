package gate

import (
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/org/skillscan-action/internal/system/fspath"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// touched is the part of a repository that a change can affect.
type touched struct {
	// units are the folders of the units that hold a changed file, in either version.
	units map[string]bool
	// head and base are those that each version has, with the skills beside them, because a skill's name is judged beside its neighbours'.
	head, base []string
}

// differ is a commit.Store that knows which files have changed without reading them all.
type differ interface {
	Changed(ctx context.Context, commit string) ([]string, error)
}

// narrow sets touched if each changed file lies in a skill that is gated. Any
// unit might run or link to some other file, so then all of them have to be read.
func (c *comparison) narrow(j *judge) {
	if c.base == nil || !c.base.OnlyChanged || c.unreadable != nil {
		return
	}
	changed, err := c.changed()
	if err != nil {
		j.note("Every unit was read, because the changed files could not be listed: %v.", err)
		return
	}
	inHead, inBase := scan.Kinds(c.working), scan.Kinds(c.snapshot)
	head, base := map[string]bool{}, map[string]bool{}
	for _, file := range changed {
		if slices.Contains(c.own.reports, file) {
			continue
		}
		info, err := fs.Lstat(c.working, file)
		if err == nil && !info.Mode().IsRegular() { // a link or a submodule can bring in any other folder
			return
		}
		now, before := c.holders(file, inHead, head), c.holders(file, inBase, base)
		if now == "" && before != "" && !exists(c.working, before) {
			now = before // the skill was removed whole
		}
		if now == "" {
			return
		}
	}
	for dir := range base {
		if !head[dir] && j.policy.HasPins() { // only a full search can tell that a pinned skill is gone
			return
		}
	}
	units := maps.Clone(head)
	maps.Copy(units, base)
	for dir := range units {
		if j.policy.Exempts(dir) && (inHead(dir) == report.KindSkill || inBase(dir) == report.KindSkill) {
			return
		}
	}
	c.touched = &touched{units, withNeighbours(c.working, head, units), withNeighbours(c.snapshot, base, units)}
}

func (c *comparison) changedFiles(ctx context.Context) ([]string, error) {
	if store, ok := c.base.Store.(differ); ok {
		return store.Changed(ctx, c.base.start())
	}
	return c.snapshot.Diff("."), nil
}

// holders adds to found the units above a file, and returns the innermost skill among them, or "".
// A plugin or a project is among them because its hooks may run the file.
func (c *comparison) holders(file string, kindOf func(string) report.Kind, found map[string]bool) (skill string) {
	var above []string
	for dir := file; dir != "."; above = append(above, dir) {
		dir = path.Dir(dir)
	}
	for _, dir := range slices.Backward(above) {
		switch kind := kindOf(dir); {
		case kind == report.KindSkill && fspath.Under(c.Path, dir):
			found[dir], skill = true, dir
		case skill == "" && (kind == report.KindPlugin || kind == report.KindProject && fspath.Under(c.Path, dir)):
			found[dir] = true
		}
	}
	return skill
}

// withNeighbours returns, sorted, the units of one version, and its skills that lie beside any touched unit.
func withNeighbours(fsys fs.FS, units, touched map[string]bool) []string {
	all, listed := maps.Clone(units), map[string]bool{}
	for dir := range touched {
		parent := path.Dir(dir)
		if dir == "." || listed[parent] {
			continue
		}
		listed[parent] = true
		entries, _ := fs.ReadDir(fsys, parent) // a folder that this version lacks has no skills
		for _, entry := range entries {
			if name := path.Join(parent, entry.Name()); entry.IsDir() && (exists(fsys, name+"/SKILL.md") || exists(fsys, name+"/skill.md")) {
				all[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(all))
}
