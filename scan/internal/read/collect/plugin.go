package collect

import (
	"io/fs"
	"path"
	"strings"

	"github.com/org/skillscan-action/internal/system/fspath"
	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/read/layout"
	"github.com/org/skillscan-action/scan/internal/read/tree"
	"github.com/org/skillscan-action/scan/internal/source"
)

// readAgentFiles reads what agents load from a plugin or a project, and nothing else in its folder.
func (r *reader) readAgentFiles(f *folder) {
	var declared []manifest.Path
	if f.isPlugin {
		declared = r.declaredFor(r.skill.Dir)
	}
	for _, file := range f.files {
		if it := r.agentFile(file); it != nil && file.role == source.PluginManifest && len(it.Documents) > 0 {
			declared = append(declared, manifest.Paths(it.Documents[0].Text)...)
		}
	}
	done := map[manifest.Path]bool{}
	for _, p := range declared {
		if !done[p] && r.ctx.Err() == nil {
			done[p] = true
			r.declared(p)
		}
	}
}

// declared reads a file, or a folder of files, that a plugin's manifest names.
func (r *reader) declared(p manifest.Path) {
	target, info, err := tree.Resolve(r.fsys, r.skill.Dir, p.Name)
	name := path.Join(r.skill.Dir, p.Name)
	switch {
	case err == nil && info.IsDir():
		glob := "folder/**/*.{md,mdc,toml}"
		if p.Role() == source.Settings {
			glob = "folder/*.json"
		}
		var files []agentFile
		entries, _ := fs.ReadDir(r.fsys, target)
		finder{r.Repository, layout.NewIndex(layout.Table{{Role: p.Role(), Globs: glob}}), map[string]bool{}, &files}.in(target, "folder", entries)
		for _, file := range files {
			r.agentFile(agentFile{file.dir, fspath.Relative(r.skill.Dir, file.path()), file.role})
		}
	case err == nil:
		r.agentFile(agentFile{path.Dir(target), fspath.Relative(r.skill.Dir, target), p.Role()})
	case target == "" && fspath.Under(".", name): // a link on the way leaves the root
		r.unread(fspath.Relative(r.skill.Dir, name), "symlink", source.NoteUnreadable, tree.ErrOutside.Error())
	case target != "" && r.absentAbove(target) != "":
		r.unread(fspath.Relative(r.skill.Dir, target), "submodule", source.NoteAbsent, submoduleAbsent)
	}
}

// agentFile reads one file in its role. A file with several names, such as an AGENTS.md that links to CLAUDE.md, is read once.
func (r *reader) agentFile(f agentFile) *item {
	name := path.Base(f.as)
	target, info, err := tree.Resolve(r.fsys, f.dir, name)
	_, inGit := r.inGit(target)
	switch isLink := target != f.path(); {
	case target != "" && r.absentAbove(target) != "":
		r.unread(f.as, "submodule", source.NoteAbsent, submoduleAbsent)
		return nil
	case isLink && (err != nil || inGit || filetype.IsPrivate(target) && path.Base(target) != name):
		r.link(f.dir, name, f.as)
		return nil
	case err != nil || info.IsDir() || inGit || name != ".claude.json" && filetype.IsPrivate(name):
		r.unread(f.as, "unknown", source.NoteUnreadable, "an agent loads it, but it cannot be opened or may hold credentials")
		return nil
	}
	as := fspath.Relative(r.skill.Dir, target)
	if filetype.Named(name) != filetype.Named(target) && filetype.Named(name) != "" {
		as = f.as // the link's name says how the agent parses it
	}
	it := r.byPath[as]
	if it == nil {
		it = r.file(tree.Top(r.fsys), target, info.Mode(), as)
	}
	if it != nil {
		it.assign(f.role)
	}
	return it
}

// assignRoles marks the files of a skill that agents load by themselves.
func (r *reader) assignRoles(isPlugin bool) {
	for _, it := range r.items {
		if filetype.IsManifest(path.Base(it.Path)) {
			it.Loaded = true
		} else if isPlugin && pluginIndex().Role(it.Path) != 0 {
			it.assign(pluginIndex().Role(it.Path))
		}
		for rest, more := it.Path, true; more && it.Role == 0; _, rest, more = strings.Cut(rest, "/") {
			it.assign(projectIndex().Role(rest))
		}
	}
}

// assign gives a file a role, unless it has one that makes agents do more with it.
func (it *item) assign(role source.Role) {
	it.Role = max(it.Role, role)
	if role != source.Instructions && role != source.Prompt {
		return
	}
	it.Loaded = true
	// A model reads .cursorrules, or the prompt in a TOML file, as it reads Markdown.
	if len(it.Documents) > 0 && (it.Documents[0].Language == source.Text || it.Documents[0].Language == source.TOML) {
		it.Documents[0].Language = source.Markdown
	}
}
