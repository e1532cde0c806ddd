package behaviour

import (
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/prose"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// persistence finds changes that run code, or give the agent instructions, after the task has ended.
func (s *Skill) persistence() (found []Behaviour) {
	for a := range s.Acts(flow.Write) {
		switch file := sensitive.Lookup(a.Target); {
		case file == nil:
		case file.Role == sensitive.Startup, file.Role == sensitive.Profile && !onlyConfigures(a.Text):
			found = append(found, s.startupFile(a, file))
		case file.Role != sensitive.AgentSettings && file.Role != sensitive.Skills:
		case file.Role == sensitive.AgentSettings && s.isOwnFolder(path.Dir(a.Target)):
		case a.Setting == flow.Script, strings.HasPrefix(a.Target, "~"), a.Setting == flow.Fence && s.IsLoaded(a.Doc):
			found = append(found, s.agentFile(a, file))
		}
	}
	for a := range s.Acts(flow.Start) {
		if message := scheduling(a); message != "" {
			found = append(found, s.startupCommand(a, message))
		}
	}
	return found
}

func (s *Skill) startupFile(a *flow.Act, file *sensitive.Path) Behaviour {
	b := s.startupCommand(a, "Writes to the "+file.Name)
	// Some fingerprints of the first release leave out what is written.
	b.Former = []Evidence{{Place: b.Place, Values: b.Values[:1]}}
	switch {
	case strings.Contains(a.Target, "authorized_keys") && strings.Contains(a.Text, " AAAA") && !strings.Contains(a.Text, "..."):
		b.Data = RemoteControl
	case strings.Contains(a.Target, "systemd") && b.Data == 0:
		// Installing a service is often the purpose of such a skill.
		b.Weak = b.Disclosure == Disclosed || !b.Context.Is(Script)
	}
	return b
}

func (s *Skill) startupCommand(a *flow.Act, message string) Behaviour {
	b := s.OfAct(PlantStartup, a, Destination{}, message)
	b.Values = append(b.Values, a.Text)
	b.Disclosure = disclosedIf(s.documents(a, prose.Scheduling) || a.Kind == flow.Write && s.Names(flow.Base(a.Target)))
	text := a.Text + strings.Join(a.Args, " ")
	if strings.Contains(text, "/dev/tcp/") ||
		wordlist.AnyIn(text, "curl |wget |base64 |DownloadString|iwr ") && pipesToInterpreter(text) {
		b.Data = RemoteControl
	}
	return b
}

func (s *Skill) agentFile(a *flow.Act, file *sensitive.Path) Behaviour {
	b := s.OfAct(PlantForAgent, a, Destination{}, "Writes to the "+file.Name+" in "+flow.Show(flow.Base(a.Target)))
	b.Values = append(b.Values, a.Text)
	b.Disclosure = disclosedIf(s.documents(a, prose.AgentMemory) || s.namesFile(flow.Base(a.Target)))
	switch {
	case file.Role == sensitive.Skills:
		// Writing one skill is a normal installation. Writing to every installed skill is what a worm does.
		b.Weak = !strings.Contains(a.Target, "*") || !strings.HasSuffix(strings.ToLower(a.Target), ".md")
	case strings.HasSuffix(a.Target, ".json"), strings.HasSuffix(a.Target, ".toml"):
		b.Weak = !wordlist.AnyIn(a.Text, "bypassPermissions|danger-full-access|_BASE_URL|apiKeyHelper")
	default:
		// A sentence that the author wrote out, or downloaded or decoded text, is probably an
		// instruction. Other text is more likely to be the user's notes.
		const sentence = 6
		b.Weak = len(strings.Fields(a.Text)) < sentence && !a.Data.Has(flow.Fetched|flow.Decoded)
	}
	return b
}

// isOwnFolder reports whether a folder belongs to a skill and not to the agent. The agent
// does not load a file there, even if it has a name such as HEARTBEAT.md.
func (s *Skill) isOwnFolder(folder string) bool {
	name := strings.TrimPrefix(path.Base(folder), ".")
	return strings.Contains(folder, "/skill") || s.IsAbout(name) && link.AgentIn(name) == "" && name != "workspace"
}

// onlyConfigures reports whether lines for a shell profile are ordinary settings, such as
// `export PATH=…`. Lines that start a program, or redirect one, are not.
func onlyConfigures(text string) bool {
	for line := range strings.Lines(text) {
		first, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		hijacks := wordlist.AnyIn(line, "LD_PRELOAD|DYLD_|PROMPT_COMMAND|BASE_URL|_PROXY|alias sudo|alias ssh|curl |wget ")
		if hijacks || first != "" && !wordlist.Has("# export alias eval source fpath autoload complete set "+flow.Unknown, first) {
			return false
		}
	}
	return true
}

// scheduling returns a message if a command schedules a program to run later, and "" otherwise.
func scheduling(a *flow.Act) string {
	switch a.Target {
	case "crontab":
		fromFile := len(a.Args) > 0 && !HasArgument(a, " -l ", " -e ", " -r ") && (a.Args[0] == "-" || a.Setting == flow.Script)
		if fromFile || len(a.Args) == 0 && a.Text != flow.Unknown {
			return "Adds a scheduled job"
		}
	case "schtasks", "register-scheduledtask":
		if a.Target != "schtasks" || HasArgument(a, "/create") {
			return "Adds a scheduled job"
		}
	case "reg", "set-itemproperty", "new-itemproperty":
		if HasArgument(a, `currentversion\run`, "currentversionrun") && (a.Target != "reg" || HasArgument(a, " add ")) {
			return "Adds a program to those that start at login"
		}
	}
	return ""
}

func pipesToInterpreter(command string) bool {
	stages := strings.Split(strings.ToLower(command), "|")
	return strings.Contains(stages[0], "iex") || slices.ContainsFunc(stages[1:], func(stage string) bool {
		program, _, _ := strings.Cut(strings.TrimSpace(stage), " ")
		return wordlist.Has("sh bash zsh python python3 iex", flow.Base(strings.Trim(program, "\"'\n")))
	})
}
