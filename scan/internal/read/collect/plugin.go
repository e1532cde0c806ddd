package collect

import (
	"encoding/json"
	"io/fs"
	"path"
	"slices"

	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/read/tree"
)

var (
	pluginManifests = [...]string{".claude-plugin/plugin.json", ".codex-plugin/plugin.json", ".cursor-plugin/plugin.json"}
	// pluginFiles start programs as soon as the plugin is enabled.
	pluginFiles = [...]string{"hooks/hooks.json", "hooks.json", ".mcp.json", "mcp.json", ".lsp.json"}
)

// pluginAbove returns the nearest folder above this one that is a plugin, or "".
func (r *Repository) pluginAbove(dir string) string {
	if dir == "." {
		return ""
	}
	parent := path.Dir(dir)
	key := [2]string{parent}
	if path.Base(dir) == "skills" {
		key[1] = "skills"
	}
	if known, ok := r.plugins.Load(key); ok {
		return known.(string)
	}
	// A plugin needs no manifest if it has the usual layout.
	isPlugin := key[1] != "" && r.exists(path.Join(parent, pluginFiles[0]))
	for _, name := range pluginManifests {
		isPlugin = isPlugin || r.exists(path.Join(parent, name))
	}
	plugin := parent
	if !isPlugin {
		plugin = r.pluginAbove(parent)
	}
	r.plugins.Store(key, plugin)
	return plugin
}

// readPlugin adds the hooks and servers of the plugin that holds the skill, which are installed with it.
func (r *reader) readPlugin() {
	if r.plugin = r.pluginAbove(r.skill.Dir); r.plugin == "" {
		return
	}
	names := slices.Clone(pluginFiles[:])
	for _, name := range pluginManifests {
		var declared map[string]json.RawMessage
		text := r.smallText(path.Join(r.plugin, name))
		runs := text != "" && json.Unmarshal([]byte(text), &declared) != nil
		for _, key := range [...]string{"hooks", "mcpServers", "lspServers"} {
			names, runs = append(names, paths(declared[key])...), runs || declared[key] != nil
		}
		// Otherwise a new version number would count as a change to every skill of the plugin.
		if runs {
			names = append(names, name)
		}
	}
	// A hook's launcher may pick the script beside it by a name that we cannot see.
	if folder, info, err := tree.Resolve(r.fsys, r.plugin, "hooks"); err == nil && info.IsDir() && r.exists(path.Join(folder, "hooks.json")) {
		entries, _ := fs.ReadDir(r.fsys, folder)
		for _, entry := range entries {
			names = append(names, path.Join("hooks", entry.Name()))
		}
	}
	for _, name := range names {
		target, info, err := tree.Resolve(r.fsys, r.plugin, name)
		as := tree.Relative(r.skill.Dir, path.Join(r.plugin, name))
		if _, inGit := r.inGit(target); err == nil && !inGit && !info.IsDir() && !filetype.IsPrivate(path.Base(target)) && r.byPath[as] == nil {
			r.file(tree.Top(r.fsys), target, info.Mode(), as)
		}
	}
}

// paths reads a manifest's value that may be a path or a list of them.
func paths(value json.RawMessage) (names []string) {
	list := []json.RawMessage{value}
	if len(value) > 0 && value[0] == '[' && json.Unmarshal(value, &list) != nil {
		return nil
	}
	for _, element := range list {
		var name string
		if json.Unmarshal(element, &name) == nil && tree.Under(".", path.Clean(name)) && !path.IsAbs(name) {
			names = append(names, name)
		}
	}
	return names
}
