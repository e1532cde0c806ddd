package manifest

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

func isAgentFile(folder, name string) bool {
	return folder == "hooks" || strings.HasSuffix(name, "hooks.json") || isServerFile(name) ||
		hasWord("plugin.json marketplace.json settings.json settings.local.json opencode.json gemini-extension.json claude_desktop_config.json .claude.json", name)
}

func isServerFile(name string) bool {
	return strings.HasSuffix(name, "mcp.json") || hasWord("mcp_config.json mcp-config.json mcp_settings.json .lsp.json", name)
}

// plugin notes where a plugin starts, and the files that it says hold its hooks, servers and commands.
func (r *reader) plugin(doc *source.Document, dir string) {
	if strings.HasSuffix(dir, "-plugin") {
		dir = path.Dir(dir)
	}
	r.roots[dir] = true
	for _, f := range (&parser{text: doc.Text}).value(0).fields {
		if hasWord("hooks mcpServers lspServers commands agents", f.key) {
			for _, n := range f.scalars() {
				r.included[path.Join(dir, strings.ToLower(strings.TrimPrefix(n.text, "${CLAUDE_PLUGIN_ROOT}")))] = true
			}
		}
	}
}

// agent reads a plugin's manifest, or an agent's hooks, servers or settings.
func (r *reader) agent(root *node, name string) {
	for _, f := range root.all() {
		switch {
		case f.key == "hooks":
			r.hooks(f.node)
		case hasWord("mcpServers mcp_servers servers mcp lspServers context_servers", f.key):
			r.servers(f.node)
		case hasWord("apiKeyHelper awsAuthRefresh awsCredentialExport otelHeadersHelper statusLine fileSuggestion notify", f.key):
			r.run(Helper, f.key+" setting", cmp.Or(f.get("command"), f.node).Span, commandLine(cmp.Or(f.get("command"), f.node), nil))
		case f.key == "permissions":
			r.grants(f.get("allow"))
		case f.key == "env":
			r.variables(f.node)
		case f.key == "plugins":
			for _, plugin := range f.fields {
				r.hooks(plugin.get("hooks"))
				r.servers(plugin.get("mcpServers"))
			}
		case f.key == "model_providers":
			for provider := range f.walk() {
				if provider.key == "base_url" {
					r.setting(provider)
				}
			}
		case f.scalar:
			r.setting(f)
		case f.get("command") != nil || isServerFile(name):
			r.servers(&node{fields: []field{f}})
		case isEvent(f.key):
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
		case isEvent(f.key) && f.text == "":
			event = f.key
		}
		for _, key := range [...]string{"command", "bash", "powershell"} {
			if command := f.get(key); command != nil {
				r.run(Hook, event+" hook", command.Span, commandLine(command, f.get("args")))
			}
		}
	}
}

// isEvent goes by the shape of a name, because agents keep adding events.
func isEvent(key string) bool {
	const longest = 40
	return key != strings.ToLower(key) && len(key) <= longest && !hasWord("statusMessage allowedEnvVars timeoutSec", key) || key == "stop"
}

// servers reads every server that is described below a value.
func (r *reader) servers(servers *node) {
	for f := range servers.walk() {
		if command := f.get("command"); command != nil {
			r.run(Server, "server "+f.key, command.Span, commandLine(command, f.get("args")))
		}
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
			if command := f.get("command"); command != nil {
				r.run(OnStartup, "editor task", command.Span, commandLine(command, f.get("args")))
			}
		}
	}
	for _, f := range root.all() {
		if strings.HasSuffix(f.key, "Command") && f.key != "overrideCommand" {
			r.run(OnStartup, f.key, f.Span, commandLine(f.node, nil))
		}
	}
}
