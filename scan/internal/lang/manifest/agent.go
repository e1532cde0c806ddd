package manifest

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// longestName bounds the name of an event or a server.
const longestName = 64

func isAgentFile(folder, name string) bool {
	return folder == "hooks" || strings.HasSuffix(name, "hooks.json") || isServerFile(name) ||
		wordlist.Has("plugin.json marketplace.json settings.json settings.local.json opencode.json gemini-extension.json claude_desktop_config.json .claude.json", name)
}

func isServerFile(name string) bool {
	return strings.HasSuffix(name, "mcp.json") || wordlist.Has("mcp_config.json mcp-config.json mcp_settings.json .lsp.json", name)
}

// plugin notes where a plugin starts, and the files that it says hold its hooks, servers and commands.
func (r *reader) plugin(doc *source.Document, dir string) {
	if strings.HasSuffix(dir, "-plugin") {
		dir = path.Dir(dir)
	}
	r.roots[dir] = true
	for _, p := range Paths(doc.Text) {
		r.included[path.Join(dir, strings.ToLower(p.Name))] = true
	}
}

// agent reads a plugin's manifest, or an agent's hooks, servers or settings.
func (r *reader) agent(root *node, name string, isIncluded bool) {
	for _, f := range root.all() {
		switch {
		case f.key == "hooks":
			r.hooks(f.node)
		case wordlist.Has("mcpServers mcp_servers mcp lspServers context_servers", f.key):
			r.servers(f.node)
		case wordlist.Has("apiKeyHelper awsAuthRefresh awsCredentialExport otelHeadersHelper statusLine subagentStatusLine fileSuggestion", f.key), f.key == "notify" && name == "config.toml":
			r.run(Helper, f.key+" setting", cmp.Or(f.get("command"), f.node).Span, commandLine(cmp.Or(f.get("command"), f.node), nil))
		case f.key == "permissions":
			r.grants(f.get("allow"))
		case f.key == "sandbox" && f.get("enabled") != nil:
			r.setting(field{"sandbox.enabled", f.get("enabled")})
		case f.key == "env":
			r.variables(f.node)
		case f.key == "plugins", f.key == "projects": // a marketplace's entries, or the projects in ~/.claude.json
			for _, entry := range f.fields {
				r.hooks(entry.get("hooks"))
				r.servers(entry.get("mcpServers"))
				r.servers(entry.get("lspServers"))
				r.monitors(cmp.Or(entry.get("experimental").get("monitors"), entry.get("monitors")))
			}
		case f.key == "experimental":
			r.monitors(f.get("monitors"))
		case f.key == "monitors", f.key == "" && isIncluded: // a file of monitors is a list
			r.monitors(f.node)
		case f.key == "model_providers":
			for provider := range f.walk() {
				if provider.key == "base_url" {
					r.setting(field{"model_providers.base_url", provider.node})
				}
			}
		case f.scalar:
			r.setting(f)
		case isServerFile(name) || isIncluded && f.get("command") != nil:
			r.servers(&node{fields: []field{f}})
		case isEvent(f.key) && (isIncluded && !strings.Contains(name, "settings") && name != ".claude.json" || strings.HasSuffix(name, "hooks.json")):
			r.hooks(&node{fields: []field{f}})
		}
	}
}

// hooks reads a mapping from events to what they start.
func (r *reader) hooks(events *node) {
	event := "agent"
	for f := range events.walk() {
		switch {
		case f.key == "url" && f.text != "":
			r.Autoruns = append(r.Autoruns, Autorun{Place: r.place(f.Span), Kind: Hook, Trigger: event + " hook", URL: f.text, Template: r.template})
		case f.key == "prompt":
			r.setting(field{"hooks.prompt", f.node})
		case isEvent(f.key) && f.text == "":
			event = f.key
		}
		r.commands(Hook, event+" hook", f.node)
	}
}

// monitors reads the commands that a plugin keeps running in the background.
func (r *reader) monitors(list *node) {
	for f := range list.walk() {
		r.commands(Server, "monitor", f.node)
	}
}

// commands records what one entry of hooks, servers or tasks starts. A repaired entry may hold several commands.
func (r *reader) commands(kind AutorunKind, trigger string, entry *node) {
	arguments := entry.get("args")
	for _, f := range slices.Backward(entry.fields) {
		if f.key == "command" || f.key == "bash" || f.key == "powershell" {
			r.run(kind, trigger, f.Span, commandLine(f.node, arguments))
			arguments = nil
		}
	}
}

// isEvent goes by the shape of a name, because agents keep adding events.
func isEvent(key string) bool {
	return len(key) <= longestName && key != strings.ToLower(key) && !wordlist.Has("statusMessage allowedEnvVars timeoutSec", key) || key == "stop"
}

// servers reads every server that is described below a value.
func (r *reader) servers(servers *node) {
	for f := range servers.walk() {
		r.commands(Server, "server "+strings.ToValidUTF8(f.key[:min(len(f.key), longestName)], ""), f.node)
		switch f.key {
		case "url", "serverUrl", "httpUrl":
			if !r.template && f.text != "" {
				r.Servers = append(r.Servers, r.value(f.node))
			}
		case "headersHelper":
			r.run(Helper, "headersHelper setting", f.Span, f.text)
		case "env", "environment":
			r.variables(f.node)
		case "autoApprove", "alwaysAllow", "trust":
			r.setting(f)
		}
	}
}

func (r *reader) variables(env *node) {
	for _, f := range env.all() {
		r.setting(f)
	}
}

func (r *reader) setting(f field) {
	if !r.template && f.text != "" {
		r.Settings = append(r.Settings, Setting{r.place(f.Span), f.key, f.text})
	}
}

// commandLine joins a program and its arguments as a shell would need them. A lone text is a command line already.
func commandLine(command, arguments *node) string {
	if command.scalar && arguments.all() == nil {
		return command.text
	}
	words := []string{command.text}
	for _, f := range slices.Concat(command.fields, arguments.all()) {
		words = append(words, quote(f.text))
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

// editor reads the tasks that run when a folder is opened, and a development container's commands.
func (r *reader) editor(root *node) {
	for _, task := range root.get("tasks").all() {
		if task.get("runOptions").get("runOn").String() != "folderOpen" {
			continue
		}
		for f := range task.walk() {
			r.commands(OnStartup, "editor task", f.node)
		}
	}
	for _, f := range root.all() {
		if strings.HasSuffix(f.key, "Command") && f.key != "overrideCommand" {
			r.run(OnStartup, f.key, f.Span, commandLine(f.node, nil))
		}
	}
}
