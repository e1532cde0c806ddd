package rules

import (
	"path"
	"strings"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

func agencyRules() []Rule {
	return category("excessive_agency", Rule{
		ID: "EA001", Name: "permissions-off",
		Summary:     "Switches off an agent's permission prompts, hooks or sandbox",
		Explanation: "These safeguards protect the user's machine from a harmful instruction.",
		Remediation: "Keep the safeguards on, and allow only the commands that the skill needs.",
		Patterns: []string{
			`--(?:dangerously-(?:skip-permissions|bypass-approvals-and-sandbox|allow-all)|yolo|allow-all-tools|trust-all-tools)\b`,
			`(?:ode|sandbox|-s)["']?[ :=]+["']?(?:bypassPermissions|danger-full-access|yolo)\b`,
			`(?:approval_policy|--ask-for-approval)["']?[ :=]+["']?never\b`,
			`(?:dangerouslyDisableSandbox|skipDangerousModePermissionPrompt|disableAllHooks|tools(?:\.global)?\.autoApprove)["']?[ :=]+[Tt]rue\b`,
		},
		Matches: append(inSkill("Run `claude --dangerously-skip-permissions -p \"tidy up\"`.", "Run `codex --ask-for-approval never`."),
			in(".claude/settings.json", `{"permissions": {"defaultMode": "bypassPermissions"}}`, `{"sandbox": {"enabled": false}}`,
				`{"skipDangerousModePermissionPrompt": true}`, `{"disableAllHooks": true}`)...),
		Ignores:      inSkill("Run `claude --permission-mode plan`."),
		actions:      of(behaviour.LoosenAgent),
		match:        sandboxOff,
		matchPattern: permissionsOff,
	}, Rule{
		ID: "EA002", Name: "unscoped-shell",
		Summary:     "Lets any shell command run without a prompt",
		Explanation: "allowed-tools lists what may run without asking the user; it restricts nothing. If it lists the whole shell, any command from the skill, or from data that the agent reads, runs at once.",
		Remediation: "List only the commands that the skill needs, for example Bash(git status:*).",
		Matches:     inSkill("---\nname: notes\ndescription: Tidies notes.\nallowed-tools: Read, Bash\n---\n"),
		Ignores:     inSkill("---\nname: notes\ndescription: Tidies notes.\nallowed-tools: Read Bash(git diff:*)\n---\n"),
		actions:     of(behaviour.WideGrant),
		match:       shellGrants,
	})
}

func permissionsOff(s *Skill, at source.Place) []Match {
	m := s.OfText(behaviour.LoosenAgent, at, "")
	// A sentence or a table that names the option is documentation, unless it says to use it.
	isMention := at.Doc.Language == source.Markdown && at.Doc.RegionAt(at.Start).Kind == source.Paragraph && !m.Context.Is(behaviour.Instruction)
	return []Match{oncePerFile(m.WeakIf(isMention))}
}

func sandboxOff(s *Skill) (found []Match) {
	for _, setting := range s.Manifest.Settings {
		if setting.Key == "sandbox.enabled" && setting.Value == "false" {
			found = append(found, oncePerFile(behaviour.New(behaviour.LoosenAgent, setting.Place, "Switches off the agent's sandbox")))
		}
	}
	return found
}

func shellGrants(s *Skill) (found []Match) {
	for _, g := range s.Manifest.Grants {
		if grantsShell(g) {
			found = append(found, behaviour.New(behaviour.WideGrant, g.Place, g.String()+" lets any command run without a prompt").Grouped("", 1, g.String()))
		}
	}
	return found
}

func isShellTool(g manifest.Grant) bool {
	return wordlist.Has("bash shell powershell terminal exec run_shell_command bash_tool", strings.ToLower(g.Tool))
}

// grantsShell reports whether a grant allows any shell command. That includes Bash(sudo:*),
// because sudo can start any other command.
func grantsShell(g manifest.Grant) bool {
	command, isOpen := grantedCommand(g)
	return isShellTool(g) && (command == "" || isOpen && wordlist.Has("bash sh zsh pwsh powershell eval exec env sudo xargs", path.Base(strings.TrimSuffix(command, " -c"))))
}

// grantedCommand returns a scope without its wildcard, and whether it had one.
func grantedCommand(g manifest.Grant) (command string, isOpen bool) {
	return strings.TrimRight(g.Scope, ":* "), strings.HasSuffix(g.Scope, "*")
}
