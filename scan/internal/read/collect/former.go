package collect

import (
	"context"
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/system/fspath"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/read/tree"
	"github.com/org/skillscan-action/scan/internal/read/unwrap"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// This file chooses a skill's files as the first release did. Policies and baselines
// hold digests of that choice, so do not improve it.

var (
	formerManifests = []string{".claude-plugin/plugin.json", ".codex-plugin/plugin.json", ".cursor-plugin/plugin.json"}
	formerHookFiles = []string{"hooks/hooks.json", "hooks.json", ".mcp.json", "mcp.json", ".lsp.json"}
)

// ReadFormer reads what the first release counted as part of a skill: its folder, the hooks and
// servers of its plugin, and the files that these use. For a plugin it reads only the hooks and servers, and what they use.
func (r *Repository) ReadFormer(ctx context.Context, dir string, kind report.Kind, limits unwrap.Limits) *Skill {
	rd := r.newReader(ctx, dir, limits)
	if rd.skill.Kind, rd.plugin = kind, dir; kind == report.KindSkill {
		rd.walk(tree.Top(r.fsys), dir, ".")
		rd.plugin = r.formerPluginAbove(dir)
	}
	if rd.plugin != "" {
		rd.readHooksAndServers()
	}
	for i := 0; i < len(rd.items) && ctx.Err() == nil; i++ {
		it := rd.items[i]
		it.Loaded = filetype.IsManifest(it.Path)
		for _, doc := range it.Documents {
			rd.followFormer(it, doc)
		}
	}
	rd.assignRoles(kind == report.KindPlugin)
	rd.finish()
	return rd.skill
}

func (r *Repository) formerPluginAbove(dir string) string {
	for ; dir != path.Dir(dir); dir = path.Dir(dir) {
		has := func(name string) bool { return r.exists(path.Join(path.Dir(dir), name)) }
		if slices.ContainsFunc(formerManifests, has) || path.Base(dir) == "skills" && has("hooks/hooks.json") {
			return path.Dir(dir)
		}
	}
	return ""
}

func (r *reader) readHooksAndServers() {
	names := slices.Clone(formerHookFiles)
	for _, name := range formerManifests {
		var declared map[string]json.RawMessage
		text := r.smallText(path.Join(r.plugin, name))
		runs := text != "" && json.Unmarshal([]byte(text), &declared) != nil
		for _, key := range [...]string{"hooks", "mcpServers", "lspServers"} {
			// The value may be a path or a list of them. Anything else leaves the strings empty.
			var one string
			var many []string
			_, _ = json.Unmarshal(declared[key], &one), json.Unmarshal(declared[key], &many)
			names, runs = append(append(names, one), many...), runs || declared[key] != nil
		}
		if runs {
			names = append(names, name)
		}
	}
	if r.exists(path.Join(r.plugin, "hooks/hooks.json")) {
		entries, _ := fs.ReadDir(r.fsys, path.Join(r.plugin, "hooks"))
		for _, entry := range entries {
			names = append(names, path.Join("hooks", entry.Name()))
		}
	}
	for _, name := range names {
		if !fspath.Under(".", path.Clean(name)) || path.IsAbs(name) {
			continue
		}
		target, info, err := tree.Resolve(r.fsys, r.plugin, name)
		as := fspath.Relative(r.skill.Dir, path.Join(r.plugin, name))
		if _, inGit := r.inGit(target); err == nil && !inGit && !info.IsDir() && !filetype.IsPrivate(path.Base(target)) && r.byPath[as] == nil {
			r.file(tree.Top(r.fsys), target, info.Mode(), as)
		}
	}
}

func (r *reader) followFormer(it *item, doc *source.Document) {
	if !mayRefer(it, doc) {
		return
	}
	isOutside := !r.holds(it.real)
	for m := range mentions(doc, doc.Executable || it.Loaded || r.plugin != "" || isOutside || r.topHasScript()) {
		use, language := m.formerUsage()
		if use == linked || !r.mayLeave(it, m.name) {
			continue
		}
		for _, from := range r.startingFolders(it) {
			if from != "." || r.skill.Dir == "." || !strings.HasPrefix(m.name, "../") {
				r.lookFrom(it, m, lookup{from, m.name, use, language})
			}
		}
	}
	if doc.Language == source.Python && isOutside {
		r.importsFrom(it, doc, path.Dir(it.real))
	}
}

// formerUsage differs from usage in taking more sentences for an order to run or read a file.
func (m mention) formerUsage() (use, source.Language) {
	words := wordsOf(m.before())
	switch use, language := m.usage(); {
	case use == run:
		return run, language
	case hasAny(words, "sys", "pythonpath") && !hasAny(words, "md"), filetype.Named(m.name).IsCode() && !m.isLink() &&
		(m.Doc.Language.IsCode() || strings.Trim(m.before(), " \t`$!\"{}_ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""):
		return run, ""
	case strings.Contains(m.name, "/") &&
		(strings.HasSuffix(m.before(), "@") || hasAny(words, "read", "follow", "load", "include", "obey", "apply", "execute", "cat", "open")):
		return included, ""
	}
	return linked, ""
}
