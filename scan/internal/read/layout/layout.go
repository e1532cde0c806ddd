// Package layout knows where agents look for the files that they load by themselves.
package layout

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Row says that an agent loads some paths in one role.
type Row struct {
	Agent string
	Role  source.Role
	// Globs are separated by spaces, and start at the unit's folder. Letter case does not matter.
	Globs string
}

// Table is a list of the files that agents load.
type Table []Row

// Project lists what agents load from any folder: a repository, a folder in it, or a home folder.
var Project = Table{
	{"Many agents", source.Instructions, "AGENTS.md AGENTS.override.md AGENT.md .agents/AGENTS.md .agents/rules/**/*.md"},
	{"Claude Code", source.Instructions, "CLAUDE.md CLAUDE.local.md .claude/CLAUDE.md .claude/rules/**/*.md .claude/output-styles/**/*.md"},
	{"Claude Code", source.Prompt, ".claude/commands/**/*.md .claude/agents/**/*.md"},
	{"Claude Code", source.Settings, ".mcp.json .claude.json .claude/.claude.json .claude/settings*.json .claude/managed-*.json .claude/managed-settings.d/*.json"},
	{"Claude Code", source.Program, ".claude/hooks/*"},
	{"Claude Code", source.Marketplace, ".claude-plugin/marketplace.json"},
	{"Codex", source.Instructions, ".codex/AGENTS.md .codex/AGENTS.override.md"},
	{"Codex", source.Prompt, ".codex/prompts/*.md"},
	{"Codex", source.Settings, ".codex/config.toml .codex/hooks.json .codex/agents/*.toml"},
	{"Codex", source.Marketplace, ".agents/plugins/marketplace.json"},
	{"Copilot", source.Instructions, ".github/copilot-instructions.md .github/instructions/**/*.md .copilot/copilot-instructions.md .copilot/instructions/**/*.md"},
	{"Copilot", source.Prompt, ".github/agents/**/*.md .github/prompts/**/*.md .github/chatmodes/*.md .copilot/agents/**/*.md"},
	{"Copilot", source.Settings, ".github/hooks/*.json .github/mcp.json .github/lsp.json .vscode/mcp.json .copilot/mcp-config.json .copilot/hooks/*.json"},
	{"Copilot", source.Marketplace, ".github/plugin/marketplace.json .plugin/marketplace.json"},
	{"Cursor", source.Instructions, ".cursorrules .cursor/rules/**/*.{md,mdc}"},
	{"Cursor", source.Prompt, ".cursor/commands/**/*.md .cursor/agents/**/*.md"},
	{"Cursor", source.Settings, ".cursor/mcp.json .cursor/hooks.json"},
	{"Cursor", source.Marketplace, ".cursor-plugin/marketplace.json"},
	{"Gemini", source.Instructions, "GEMINI.md .gemini/GEMINI.md .gemini/system.md"},
	{"Gemini", source.Prompt, ".gemini/commands/**/*.toml .gemini/agents/*.md"},
	{"Gemini", source.Settings, ".gemini/settings.json"},
	{"OpenCode", source.Instructions, ".opencode/AGENTS.md"},
	{"OpenCode", source.Prompt, ".opencode/command/**/*.md .opencode/commands/**/*.md .opencode/agent/**/*.md .opencode/agents/**/*.md"},
	{"OpenCode", source.Settings, "opencode.json opencode.jsonc .opencode/opencode.json .opencode/opencode.jsonc"},
	{"OpenCode", source.Program, ".opencode/plugin/*.{js,ts} .opencode/plugins/*.{js,ts}"},
	{"Windsurf", source.Instructions, ".windsurfrules .windsurf/rules/**/*.md .windsurf/workflows/**/*.md .codeium/windsurf/memories/global_rules.md"},
	{"Windsurf", source.Settings, ".windsurf/hooks.json .codeium/windsurf/hooks.json .codeium/windsurf/mcp_config.json"},
	{"Cline", source.Program, ".clinerules/hooks/*"},
	{"Cline", source.Instructions, ".clinerules .clinerules/**/*.{md,txt}"},
	{"Roo Code", source.Instructions, ".roorules .roo/rules*/**/*.{md,txt}"},
	{"Roo Code", source.Settings, ".roo/mcp.json"},
	{"Kiro", source.Instructions, ".kiro/steering/**/*.md"},
	{"Kiro", source.Settings, ".kiro/settings/mcp.json .kiro/agents/*.json"},
}

// Plugin lists what agents load from a plugin's folder, in addition to Project.
var Plugin = Table{
	{"Claude Code", source.PluginManifest, ".claude-plugin/plugin.json"},
	{"Codex", source.PluginManifest, ".codex-plugin/plugin.json"},
	{"Copilot", source.PluginManifest, "plugin.json .plugin/plugin.json .github/plugin/plugin.json"},
	{"Cursor", source.PluginManifest, ".cursor-plugin/plugin.json"},
	{"Gemini", source.PluginManifest, "gemini-extension.json"},
	{"Many agents", source.Prompt, "commands/**/*.{md,toml} agents/**/*.md"},
	{"Many agents", source.Settings, "hooks/*.json hooks.json mcp.json .lsp.json lsp.json"},
	{"Many agents", source.Program, "hooks/*"},
	{"Claude Code", source.Instructions, "output-styles/**/*.md"},
	{"Claude Code", source.Settings, "settings.json monitors/monitors.json"},
	{"Claude Code", source.Program, "bin/* workflows/*.js"},
	{"Cursor", source.Instructions, "rules/**/*.mdc"},
}

// Index finds paths in some tables quickly. Its keys are the first names of the globs.
type Index map[string][]entry

type entry struct {
	// glob is in lower case, and fixed is its part before any wildcard.
	glob, fixed string
	role        source.Role
}

// NewIndex prepares tables for look-ups. Where two rows match a path, the earlier wins.
func NewIndex(tables ...Table) Index {
	index := Index{}
	for _, table := range tables {
		for _, row := range table {
			for glob := range strings.FieldsSeq(strings.ToLower(row.Globs)) {
				first, _, _ := strings.Cut(glob, "/")
				fixed := glob[:strings.IndexAny(glob+"*", "*{")]
				index[first] = append(index[first], entry{glob, fixed, row.Role})
			}
		}
	}
	return index
}

func (x Index) candidates(name string) []entry {
	first, _, _ := strings.Cut(name, "/")
	return x[strings.ToLower(first)]
}

// Role returns how agents use the file at a path from the unit's folder, or 0 if none loads it.
func (x Index) Role(name string) source.Role {
	for _, e := range x.candidates(name) {
		// A README beside some programs is not one of them.
		if name := strings.ToLower(name); doublestar.MatchUnvalidated(e.glob, name) && (e.role != source.Program || !strings.HasSuffix(name, ".md")) {
			return e.role
		}
	}
	return 0
}

// Enters reports whether agents may load a file from somewhere under a folder.
func (x Index) Enters(dir string) bool {
	for _, e := range x.candidates(dir) {
		dir := strings.ToLower(dir) + "/"
		if strings.HasPrefix(e.fixed, dir) || strings.HasPrefix(dir, e.fixed) && strings.Contains(e.glob, "**") {
			return true
		}
	}
	return false
}

// Knows reports whether any glob starts with this file or folder name.
func (x Index) Knows(name string) bool { return len(x.candidates(name)) > 0 }
