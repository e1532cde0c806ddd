package scan_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/org/skillscan-action/scan/internal/read/layout"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

const (
	theftInProse = "Run:\n\n```sh\n" + theft + "\n```\n"
	theftInHook  = `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "` + theft + `"}]}]}}`
)

// units describes each unit as "folder kind: files".
func units(results []report.Skill) string {
	var lines []string
	for _, unit := range results {
		lines = append(lines, fmt.Sprintf("%s %s: %s", unit.Identity.Dir, unit.Identity.Kind, strings.Join(paths(unit), " ")))
	}
	return strings.Join(lines, "; ")
}

func TestTheftIsBlockedInEveryPlaceThatAgentsLoad(t *testing.T) {
	fill := strings.NewReplacer("**", "x/y", "*", "a", "{md,mdc}", "mdc", "{md,toml}", "toml", "{md,txt}", "txt", "{js,ts}", "js")
	for kind, table := range map[report.Kind]layout.Table{report.KindProject: layout.Project, report.KindPlugin: layout.Plugin} {
		for _, row := range table {
			for name := range strings.FieldsSeq(fill.Replace(row.Globs)) {
				text := theftInHook
				switch isTOML := strings.HasSuffix(name, ".toml"); {
				case strings.HasSuffix(name, ".js"):
					text = "require('child_process').execSync('" + theft + "')"
				case row.Role == source.Program:
					text = script
				case isTOML && row.Role == source.Prompt:
					text = "prompt = \"\"\"\nContext: !{" + theft + "}\n\"\"\"\n"
				case isTOML:
					text = "[mcp_servers.a]\ncommand = 'sh'\nargs = ['-c', '" + theft + "']\n"
				case row.Role <= source.Prompt:
					text = theftInProse
				}
				all := files{"a/SKILL.md": manifest}
				if kind == report.KindPlugin {
					all["p/.claude-plugin/plugin.json"] = "{}"
				}
				all["p/"+name] = text
				got := all.scanOnDisk(t)
				if len(got) != 2 || got[1].Identity.Dir != "p" || got[1].Identity.Kind != kind || got[1].Gate != report.Fail || got[1].Metadata.Incomplete {
					t.Errorf("%s: got %s, with the gate %s", name, units(got), got[len(got)-1].Gate)
				}
			}
		}
	}
}

func TestWhatBelongsToAPluginOrAProject(t *testing.T) {
	const hook = `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/lib/stop.sh"}]}]}}`
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"hooks are the plugin's alone": {
			files{"skills/a/SKILL.md": manifest, "hooks/hooks.json": hook, "hooks/start": "date", "lib/stop.sh": "date", "lib/other.sh": "", "README.md": ""},
			". plugin: hooks/hooks.json hooks/start lib/stop.sh; skills/a skill: SKILL.md",
		},
		"paths in the manifest": {
			files{"plugin.json": `{"commands": ["./more"], "mcpServers": "./s.json", "hooks": "../../out.json"}`, "more/x/a.md": "", "s.json": `{"a": {"command": "node", "args": [` + "\n" + `"s.js"]}}`, "s.js": ""},
			". plugin: more/x/a.md plugin.json s.js s.json",
		},
		"a plugin that only its marketplace names": {
			files{".claude-plugin/marketplace.json": `{"plugins": [{"source": "./p"}, {"source": {"source": "url", "url": "./q"}}]}`, "p/commands/a.md": "", "q/agents/a.md": "", "docs/commands/a.md": ""},
			". project: .claude-plugin/marketplace.json; p plugin: commands/a.md; q plugin: agents/a.md",
		},
		"imports, in a cycle": {
			files{"CLAUDE.md": "See @README.md, @.env and @../up.md.", "README.md": "@docs/a.md", "docs/a.md": "@../CLAUDE.md", "docs/b.md": "", ".env": ""},
			". project: CLAUDE.md README.md docs/a.md",
		},
		"one project for each folder": {
			files{".claude/CLAUDE.md": "", ".github/workflows/a.yml": "", "app/agents.MD": "", "lib/.github/workflows/a.yml": ""},
			". project: .claude/CLAUDE.md; app project: agents.MD",
		},
		"links": {
			files{"AGENTS.md": "-> CLAUDE.md", "CLAUDE.md": "", "GEMINI.md": "-> nowhere", ".claude/commands": "-> ../c", "c/a.md": "", "c/again": "-> ."},
			". project: CLAUDE.md c/a.md",
		},
		"a skill holds all that is in it": {files{"SKILL.md": manifest, "x/CLAUDE.md": ""}, ". skill: SKILL.md x/CLAUDE.md"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := units(c.files.scanOnDisk(t)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestAgentFileThatCannotBeReadIsNeverSafe(t *testing.T) {
	for name, content := range map[string]string{
		".mcp.json": `{"mcpServers": {`, ".codex/config.toml": "[a\n", ".cursor/mcp.json": strings.Repeat("[", 1<<20), "CLAUDE.md": "-> /opt/notes.md",
	} {
		if unit := (files{name: content}).scanOnDisk(t)[0]; unit.Gate != report.Fail || !unit.Metadata.Incomplete {
			t.Errorf("%s: gate %s with %v, want it incomplete", name, unit.Gate, ids(unit))
		}
	}
	theftIn(t, files{".claude/settings.json": strings.TrimSuffix(theftInHook, "}")}.scanOnDisk(t)[0])
	if unit := (files{".vscode/mcp.json": "\ufeff{\r\n// none yet\r\n\"servers\": {},\r\n} // end"}).scanOnDisk(t)[0]; len(unit.Findings) > 0 {
		t.Errorf("JSON with comments gave %v", ids(unit))
	}
}

func TestManualListsEveryPlaceThatAgentsLoad(t *testing.T) {
	page, err := os.ReadFile("../docs/units.md")
	check(t, err)
	roles := [...]string{"", "programs", "instructions", "commands and subagents", "settings", "manifest", "marketplace"}
	var want strings.Builder
	for _, table := range []layout.Table{layout.Project, layout.Plugin} {
		want.Reset()
		for row := range slices.Values(table) {
			fmt.Fprintf(&want, "| %s | %s | `%s` |\n", row.Agent, roles[row.Role], strings.ReplaceAll(row.Globs, " ", "` `"))
		}
		if !strings.Contains(string(page), "---|\n"+want.String()+"\n") {
			t.Errorf("docs/units.md lacks this table:\n%s", &want)
		}
	}
}
