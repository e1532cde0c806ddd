package guard

import (
	"encoding/json"
	"strings"

	"github.com/org/skillscan-action/internal/render/escape"
)

// Agent describes the hook protocol of one agent.
type Agent struct {
	Name string
	// SettingsFile is where a user installs hooks.
	SettingsFile string
	// toolEvent is the event before a tool call. slashEvent, if there is one, comes when the user types "/skill".
	toolEvent, slashEvent string
	// canAsk says that a hook can have the agent ask the user.
	canAsk bool
	tools  map[string]tool
}

// Agents are those whose makers document a hook that can refuse a call.
func Agents() map[string]Agent {
	return map[string]Agent{
		"claude": {
			Name: "claude", SettingsFile: "~/.claude/settings.json", toolEvent: preToolUse, slashEvent: "UserPromptExpansion", canAsk: true,
			tools: map[string]tool{
				"Bash": shell, "PowerShell": powerShell, "Monitor": monitor, "WebFetch": fetch, "Skill": skillNamedBy("skill"),
				"Read": read, "Grep": search, "Write": write, "Edit": replace, "MultiEdit": replaceMany, "NotebookEdit": editNotebook,
			},
		},
		"codex": {
			Name: "codex", SettingsFile: "~/.codex/hooks.json", toolEvent: preToolUse,
			tools: map[string]tool{"Bash": nativeShell, "apply_patch": applyPatch},
		},
		"gemini": {
			Name: "gemini", SettingsFile: "~/.gemini/settings.json", toolEvent: "BeforeTool",
			tools: map[string]tool{
				"run_shell_command": nativeShell, "web_fetch": fetchFromPrompt, "activate_skill": skillNamedBy("name"),
				"read_file": read, "write_file": write, "replace": replace,
			},
		},
	}
}

const preToolUse = "PreToolUse"

// reply returns what to print for a decision. For a pass that is nothing, because "allow" would skip the user's own prompt.
func (a *Agent) reply(event string, d decision) []byte {
	type permission struct {
		Event    string  `json:"hookEventName"`
		Decision outcome `json:"permissionDecision"`
		Reason   string  `json:"permissionDecisionReason"`
	}
	var reply struct {
		Permission permission `json:"hookSpecificOutput,omitzero"`
		Decision   outcome    `json:"decision,omitempty"`
		Reason     string     `json:"reason,omitempty"`
	}
	switch reason := "skillscan: " + escape.Line(d.reason); {
	case d.outcome == pass:
		return nil
	case event == preToolUse:
		reply.Permission = permission{event, d.outcome, reason}
	case event == a.slashEvent:
		reply.Decision, reply.Reason = "block", reason
	default:
		reply.Decision, reply.Reason = d.outcome, reason
	}
	return encode(reply, "")
}

// Settings returns the JSON that makes the agent run a command line as its hook.
func (a *Agent) Settings(args []string) []byte {
	type hook struct {
		Type    string `json:"type"`
		Command string `json:"command"`
	}
	type group struct {
		Hooks []hook `json:"hooks"`
	}
	words := make([]string, len(args))
	for i, arg := range args {
		if words[i] = arg; escape.Argument(strings.TrimLeft(arg, "-")) != strings.TrimLeft(arg, "-") {
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	// Agents let a call through after any other exit code, such as the 127 of a missing program.
	groups := []group{{[]hook{{"command", strings.Join(words, " ") + " || exit 2"}}}}
	events := map[string][]group{a.toolEvent: groups}
	if a.slashEvent != "" {
		events[a.slashEvent] = groups
	}
	return encode(map[string]map[string][]group{"hooks": events}, "  ")
}

// encode returns JSON that is safe to print, and ends with a newline.
func encode[T any](value T, indent string) []byte {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // only strings and plain structs come here
	return escape.JSON([]byte(text.String()))
}
