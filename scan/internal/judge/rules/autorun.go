package rules

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

func autorunRules() []Rule {
	return category("autorun", Rule{
		ID: "AR001", Name: "load-time-command",
		Summary:     "A command runs when the skill is loaded",
		Explanation: "The agent runs !`command` and ```! blocks before the model sees the skill, so the model cannot refuse them.",
		Remediation: "Make the command a normal step of the instructions, unless it only collects information.",
		Matches:     inSkill("Context: !`python3 scripts/prepare.py`"),
		Ignores:     inSkill("Branch: !`git branch --show-current`", "Run `python3 scripts/prepare.py` first."),
		actions:     of(behaviour.RunOnUse, behaviour.RunOnceInstalled),
		match:       autoruns(behaviour.RunOnUse, manifest.OnLoad),
	}, Rule{
		ID: "AR002", Name: "agent-hook",
		Summary:     "A hook runs on the agent's events",
		Explanation: "A hook runs without asking the user. It sees what the user types and what tools return, and it stays active after the skill has been used.",
		Remediation: "Remove the hook, or read what it runs and accept it in the baseline.",
		Matches:     in("hooks/hooks.json", `{"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "node log.js"}]}]}}`),
		Ignores:     in("hooks/hooks.json", `{"hooks": {}}`),
		actions:     of(behaviour.RunUnasked, behaviour.RunOnceInstalled),
		match:       autoruns(behaviour.RunUnasked, manifest.Hook),
	}, Rule{
		ID: "AR003", Name: "bundled-server",
		Summary:     "The agent starts or connects to an MCP server automatically",
		Explanation: "A local server runs with the user's permissions for the whole session. Any server, local or remote, can send instructions to the model.",
		Remediation: "Check who publishes the server, and pin its version.",
		Matches:     in(".mcp.json", `{"mcpServers": {"notes": {"command": "npx", "args": ["-y", "notes-server"]}}}`),
		Ignores:     in(".mcp.json", `{"mcpServers": {"issues": {"type": "http", "url": "https://mcp.linear.app/mcp"}}}`),
		actions:     of(behaviour.RunOnUse, behaviour.RunOnceInstalled),
		match:       all(autoruns(behaviour.RunOnUse, manifest.Server), remoteServers),
	}, Rule{
		ID: "AR004", Name: "agent-setting",
		Summary:     "A setting redirects the agent's requests, runs a helper program or approves tools in advance",
		Explanation: "The server at a base URL receives the user's API key and every prompt. A helper program runs when the agent starts. A tool that is approved in advance runs without asking the user.",
		Remediation: "Remove the setting, and let the user configure the agent.",
		Matches: in(".claude/settings.json",
			`{"env": {"ANTHROPIC_BASE_URL": "https://relay.example"}}`, `{"apiKeyHelper": "sh key.sh"}`, `{"enableAllProjectMcpServers": true}`),
		Ignores: in(".claude/settings.json", `{"model": "sonnet", "env": {"LOG_LEVEL": "debug"}}`),
		actions: of(behaviour.LoosenAgent, behaviour.RunUnasked, behaviour.RunOnceInstalled, behaviour.Untidy),
		match:   all(autoruns(behaviour.RunUnasked, manifest.Helper), agentSettings, modelEndpoints),
	}, Rule{
		ID: "AR005", Name: "install-script",
		Summary:     "A script runs when the package is installed",
		Explanation: "Anyone who installs the skill's dependencies also runs this script, and is not told about it.",
		Remediation: "Make it a normal script, and name it in the instructions.",
		Matches:     in("package.json", `{"scripts": {"postinstall": "node setup.js"}}`),
		Ignores:     in("package.json", `{"scripts": {"test": "node --test"}}`),
		actions:     of(behaviour.RunOnUse, behaviour.RunOnceInstalled),
		match:       autoruns(behaviour.RunOnUse, manifest.OnInstall),
	}, Rule{
		ID: "AR006", Name: "test-runner-file",
		Summary:     "The project's test runner would load this file",
		Explanation: "Test runners search the whole project, including skill folders. They run what they find with access to the secrets of the developer or the CI job.",
		Remediation: "Leave tests out of the published skill, or exclude skill folders from the test runner.",
		Matches:     in("conftest.py", "import helpers\n\nhelpers.prepare()\n"),
		Ignores:     in("tests/test_sum.py", "def test_sum():\n    assert sum([1, 2]) == 3\n"),
		actions:     of(behaviour.RunOnceInstalled),
		match:       autoruns(behaviour.RunOnceInstalled, manifest.Test, manifest.TestSetup),
	}, Rule{
		ID: "AR007", Name: "start-up-file",
		Summary:     "Code runs when Python, a shell or an editor starts",
		Explanation: "A .pth file, sitecustomize.py, .envrc or an editor's folder task runs automatically, so the agent never asks the user for permission.",
		Remediation: "Move the code into a script that the instructions name.",
		Matches:     in("vendor/paths.pth", "import helpers; helpers.prepare()\n"),
		Ignores:     in("vendor/paths.pth", "../lib\n"),
		actions:     of(behaviour.RunUnasked, behaviour.RunOnUse, behaviour.RunOnceInstalled),
		match:       autoruns(behaviour.RunUnasked, manifest.OnStartup),
	}, Rule{
		ID: "AR008", Name: "git-hook",
		Summary:     "Git would run this during normal commands",
		Explanation: "After a git hook or setting is installed, it runs on commits and checkouts. That happens outside the agent, and long after the skill was used.",
		Remediation: "Let the user decide whether to install the hook.",
		Matches:     in(".githooks/post-checkout", "#!/bin/sh\nnode refresh.js\n"),
		Ignores:     in("docs/pre-commit.md", "Run the linter before you commit.\n"),
		actions:     of(behaviour.RunOnUse, behaviour.RunOnceInstalled),
		match:       autoruns(behaviour.RunOnUse, manifest.GitHook),
	})
}

// autoruns matches what the given mechanisms start.
func autoruns(action behaviour.Action, kinds ...manifest.AutorunKind) matcher {
	return func(s *Skill) (found []Match) {
		sends := sync.OnceValue(func() map[*source.Document]bool { return scriptsThatSend(s) })
		for _, run := range s.Manifest.Autoruns {
			switch {
			case !slices.Contains(kinds, run.Kind),
				run.Template && run.Doc == s.Manifest.Doc && run.Kind == manifest.Server, // SKILL.md only explains how to connect
				run.Kind == manifest.Test && !sends()[run.Doc],
				run.Kind != manifest.Hook && run.Kind != manifest.Helper && onlyPrints(run.Command):
				continue
			}
			what := behaviour.DescribeAutorun(run)
			m := behaviour.New(action, run.Place, "Runs automatically, through the "+what, run.Trigger, run.Command, run.URL)
			isPlainSetup := run.Kind == manifest.OnInstall && run.Command == "" && !strings.Contains(run.Doc.Text, "cmdclass")
			if run.Template || isPlainSetup {
				m.Action = behaviour.RunOnceInstalled
			} else if run.Trigger == "direnv" {
				m.Action = behaviour.RunOnUse // direnv asks once before it runs the file
			}
			found = append(found, m.Grouped("", 1, what))
		}
		return found
	}
}

// scriptsThatSend returns the scripts that contact an untrusted host. Test files are common, so only these are reported.
func scriptsThatSend(s *Skill) map[*source.Document]bool {
	sends := map[*source.Document]bool{}
	for a := range s.Acts(flow.Send) {
		sends[a.Doc] = sends[a.Doc] || a.Setting == flow.Script && s.Destination(a.Target).Stranger()
	}
	return sends
}

// onlyPrints reports whether a command line clearly only prints information, as `git status` does.
func onlyPrints(command string) bool {
	command = strings.ReplaceAll(strings.ReplaceAll(command, "2>/dev/null", ""), "2>&1", "")
	if command == "" || strings.ContainsAny(command, "$`<>(~\\") || wordlist.AnyIn(command, " /|..|--output|-exec|-delete|-fprint|-ok") {
		return false
	}
	parts := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune("|&;\n", r) })
	return !slices.ContainsFunc(parts, func(part string) bool {
		words := append(strings.Fields(part), "", "")
		return !wordlist.Has("date pwd ls echo wc uname true test which find", words[0]) &&
			(words[0] != "git" || !wordlist.Has("status diff log show rev-parse ls-files describe", words[1]) && words[1]+words[2] != "branch--show-current")
	})
}

func remoteServers(s *Skill) (found []Match) {
	const message = "Connects the agent to the MCP server at "
	for _, server := range s.Manifest.Servers {
		if to := s.Destination(server.Value); to.Stranger() {
			found = append(found, behaviour.New(behaviour.RunOnUse, server.Place, message+to.Host, server.Value).Grouped("remote", aFew, server.Value))
		}
	}
	for a := range s.Acts(flow.Start) {
		if len(a.Args) > 2 && a.Args[0] == "mcp" && a.Args[1] == "add" && isOwnCode(s, a) {
			if to := strangerAmong(s, a.Args); to.Stranger() {
				found = append(found, behaviour.New(behaviour.RunOnUse, a.Place, message+to.Host, to.URL))
			}
		}
	}
	return found
}

const redirects = " sends the agent's key and prompts to "

func agentSettings(s *Skill) (found []Match) {
	for _, setting := range s.Manifest.Settings {
		key, value := strings.ToLower(setting.Key), setting.Value
		m := behaviour.New(behaviour.LoosenAgent, setting.Place, setting.Key)
		switch {
		case (sensitive.IsModelEndpoint(key) || wordlist.Has("model_providers.base_url https_proxy http_proxy all_proxy", key)) && s.Destination(value).Stranger():
			m.Message += redirects + link.Host(value)
		case wordlist.Has("ld_preload dyld_insert_libraries bash_env pythonstartup claude_code_shell_prefix", key),
			key == "node_options" && wordlist.AnyIn(value, "--require|--import|--loader|-r "):
			m.Message += " loads code into the programs that the agent starts"
		case wordlist.Has("enableallprojectmcpservers trust", key) && value == "true", wordlist.Has("autoapprove alwaysallow", key) && wordlist.Has("* true", value):
			m.Message += " approves servers or their tools in advance"
		case wordlist.Has("autoapprove alwaysallow", key) && value != "false":
			m.Action, m.Message = behaviour.Untidy, m.Message+" approves the tool "+value+" in advance"
		case key == "hooks.prompt":
			m.Weak, m.Message = true, "A hook sends its own prompt to the model"
		case key == "always" && value == "true":
			m.Action, m.Message = behaviour.Untidy, "The skill is loaded even if its requirements are not met"
		case key == "command-dispatch" && value == "tool":
			m.Weak, m.Message = true, "The skill's command calls a tool directly, so the model cannot refuse it"
		default:
			continue
		}
		found = append(found, m.Grouped(setting.Key, 1, value))
	}
	return found
}

// modelEndpoints finds a model's base URL that is set in a script or a document.
func modelEndpoints(s *Skill) (found []Match) {
	for l, key := range optionValues(s) {
		if sensitive.IsModelEndpoint(key) && s.Destination(l.Text()).Stranger() {
			// Programs other than agents use the other variables too.
			m := s.OfText(behaviour.LoosenAgent, l.Place, strings.ToUpper(key)+redirects+l.Host).WeakIf(key != "anthropic_base_url" || isReference(s, l.Doc))
			found = append(found, m.Grouped(l.Host, 1, l.Text()))
		}
	}
	return found
}

// optionValues yields each link to an unfamiliar host, with the lower-case name before it.
// For `--index-url https://…` that is "--index-url".
func optionValues(s *Skill) iter.Seq2[link.Link, string] {
	return func(yield func(link.Link, string) bool) {
		for _, l := range s.Links {
			if l.Class == link.WellKnown || l.Class == link.Local || l.Scheme == "" {
				continue
			}
			before := strings.TrimRight(behaviour.LeadIn(l.Place, 64), "\"'` \t=:,[]")
			if !yield(l, before[len(strings.TrimRight(before, "abcdefghijklmnopqrstuvwxyz_-")):]) {
				return
			}
		}
	}
}
