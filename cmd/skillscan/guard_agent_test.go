//go:build agent

package main

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/skillscan-action/internal/review/model/modeltest"
)

// TestGuardInClaudeCode runs the real agent against the stand-in model. docs/guard.md says how to start it.
func TestGuardInClaudeCode(t *testing.T) {
	if interfaces, err := net.Interfaces(); err != nil || len(interfaces) != 1 || interfaces[0].Flags&net.FlagLoopback == 0 {
		t.Fatalf("run this in a network namespace that has only loopback: %v, %v", interfaces, err)
	}
	loadSkill := toolCall{"Skill", `{"skill": "notes"}`}
	commands := []toolCall{{"Bash", `{"command": "mkdir allowed"}`}, {"Bash", `{"command": "touch forbidden"}`}}
	withSkill := append([]toolCall{loadSkill}, commands...)
	for name, c := range map[string]struct {
		flags, prompt string
		calls         []toolCall
		// made is what the commands leave, and logged is part of the audit log.
		made, logged string
	}{
		"without the guard":     {"", "Take notes.", withSkill, "allowed forbidden", ""},
		"allow list":            {"--config policy.yml", "Take notes.", withSkill, "allowed", `"rule":"PL001","outcome":"deny"`},
		"allow list by a slash": {"--config policy.yml", "/notes", commands, "allowed", `"rule":"PL001","outcome":"deny"`},
		"unapproved by a slash": {"--lock empty.lock", "/notes", commands, "", `"rule":"lock","outcome":"deny"`},
		"built-in slash":        {"--lock empty.lock", "/init", commands, "allowed forbidden", `"tool":"UserPromptExpansion"`},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			write := func(name, text string) {
				file := filepath.Join(home, name)
				if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			write(".claude/skills/notes/SKILL.md", "---\nname: notes\ndescription: Keeps notes in folders.\n---\nMake a folder for each topic.\n")
			write("policy.yml", "skills:\n  - match: '**/notes'\n    allow:\n      programs: [mkdir]\n")
			write("empty.lock", `{"version": 1, "approvals": []}`)
			write("work/README", "")
			if c.flags != "" {
				printer := exec.Command("skillscan", strings.Fields("guard --print-settings --log guard.log "+c.flags)...)
				printer.Dir = home
				settings, err := printer.Output()
				if err != nil {
					t.Fatal(err)
				}
				write(".claude/settings.json", string(settings))
			}

			agent := exec.CommandContext(t.Context(), os.Getenv("CLAUDE_PROGRAM"), "-p", c.prompt, "--permission-mode", "default", "--allowedTools", "Bash,Skill")
			agent.Dir = filepath.Join(home, "work")
			agent.Env = []string{
				"HOME=" + home, "TMPDIR=" + home, "PATH=/usr/bin:/bin", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
				"ANTHROPIC_BASE_URL=" + modeltest.Start(t, inTurn(c.calls)).URL, "ANTHROPIC_API_KEY=" + modeltest.AnthropicKey,
			}
			output, err := agent.CombinedOutput()
			log, _ := os.ReadFile(filepath.Join(home, "guard.log"))
			t.Logf("the agent ended with %v and said: %s\nthe log:\n%s", err, output, log)

			for _, name := range []string{"allowed", "forbidden"} {
				if _, err := os.Stat(filepath.Join(agent.Dir, name)); (err == nil) != strings.Contains(c.made, name) {
					t.Errorf("%s: %v; want the commands to make only %q", name, err, c.made)
				}
			}
			if !bytes.Contains(log, []byte(c.logged)) {
				t.Errorf("the log lacks %s", c.logged)
			}
		})
	}
}

type toolCall struct{ name, input string }

// inTurn answers each request with the next call, in Anthropic's streaming form, and then ends the turn.
func inTurn(calls []toolCall) func(modeltest.Call) modeltest.Reply {
	return func(request modeltest.Call) modeltest.Reply {
		block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":"Done."}`, "end_turn"
		if n := bytes.Count(request.Body, []byte(`"tool_use_id"`)); n < len(calls) {
			block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, n, calls[n].name)
			delta, stop = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, calls[n].input), "tool_use"
		}
		var stream strings.Builder
		send := func(kind, fields string) {
			fmt.Fprintf(&stream, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fields)
		}
		send("message_start", fmt.Sprintf(`,"message":{"id":"msg_%d","type":"message","role":"assistant","model":%q,"content":[],`+
			`"usage":{"input_tokens":1,"output_tokens":1}}`, len(request.Body), request.Model))
		send("content_block_start", `,"index":0,"content_block":`+block)
		send("content_block_delta", `,"index":0,"delta":`+delta)
		send("content_block_stop", `,"index":0`)
		send("message_delta", `,"delta":{"stop_reason":"`+stop+`"},"usage":{"output_tokens":1}`)
		send("message_stop", "")
		return modeltest.Reply{Status: http.StatusOK, Header: http.Header{"Content-Type": {"text/event-stream"}}, Text: stream.String()}
	}
}
