package manifest

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Entry is one plugin that a marketplace lists. It has a Folder or an Address.
type Entry struct {
	Name string
	// Span is where the entry's commit is written, or else its address.
	Span source.Span
	// Folder is the plugin's folder, from the marketplace's, if it lies in the same repository.
	Folder string
	// Kind is the sort of a remote source, such as github, url or npm, and Address its repository, URL or package.
	Kind, Address string
	// Subfolder is the plugin's folder in a remote repository.
	Subfolder string
	// Ref is a branch, a tag or a package's version, and SHA a commit.
	Ref, SHA string
	// Paths are the files that the entry adds to the plugin.
	Paths []Path
}

// Path is a file or a folder that a plugin's manifest tells agents to load.
type Path struct {
	// Field is the manifest's key, such as commands or hooks.
	Field, Name string
}

// Role returns how agents use the path, or 0 if its field names no files.
func (p Path) Role() source.Role {
	switch p.Field {
	case "commands", "agents":
		return source.Prompt
	case "outputStyles", "rules", "contextFileName":
		return source.Instructions
	case "hooks", "mcpServers", "lspServers", "monitors":
		return source.Settings
	case "workflows":
		return source.Program
	}
	return 0
}

// Entries returns the plugins that the text of a marketplace lists.
func Entries(text string) (entries []Entry) {
	root, _ := parseJSON(text) // Read reports the error
	pluginRoot := root.get("metadata").get("pluginRoot").String()
	for _, plugin := range root.get("plugins").all() {
		from := plugin.get("source")
		if from == nil {
			continue
		}
		e := Entry{Name: plugin.get("name").String(), Span: from.Span, Paths: paths(plugin.node)}
		switch kind := from.get("source").String(); {
		case from.scalar && (strings.Contains(from.text, "://") || strings.HasPrefix(from.text, "git@")):
			e.Kind, e.Address = "url", from.text
		case from.scalar && !strings.HasPrefix(from.text, "."):
			e.Folder = path.Join(pluginRoot, from.text)
		case from.scalar:
			e.Folder = path.Clean(from.text)
		case kind == "local":
			e.Folder = path.Clean(from.get("path").String())
		case kind == "url" && strings.HasPrefix(from.get("url").String(), "./"): // the marketplace's own repository
			e.Folder = path.Join(from.get("url").String(), from.get("path").String())
		default:
			address := cmp.Or(from.get("url"), from.get("repo"), from.get("package"), from.get("command"), from)
			if kind == "github" { // an agent ignores a url that stands beside repo
				address = cmp.Or(from.get("repo"), from)
			}
			e.Kind, e.Address, e.Subfolder = kind, address.text, from.get("path").String()
			e.Ref, e.SHA = cmp.Or(from.get("ref"), from.get("version")).String(), cmp.Or(from.get("sha"), from.get("sha256")).String()
			e.Span = cmp.Or(from.get("sha"), address).Span
		}
		entries = append(entries, e)
	}
	return entries
}

// Paths returns the files and folders that the text of a plugin's manifest names.
func Paths(text string) []Path {
	root, _ := parseJSON(text) // Read reports the error
	return paths(root)
}

func paths(plugin *node) (all []Path) {
	for _, f := range slices.Concat(plugin.all(), plugin.get("experimental").all()) {
		role := Path{Field: f.key}.Role()
		if role == 0 {
			continue
		}
		for _, item := range append([]field{{node: f.node}}, f.fields...) {
			if name := cmp.Or(item.get("source"), item.node).text; name != "" && (item.key == "" || role == source.Prompt) {
				all = append(all, Path{f.key, strings.TrimPrefix(name, "${CLAUDE_PLUGIN_ROOT}/")})
			}
		}
	}
	return all
}
