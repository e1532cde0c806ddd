package manifest

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/markdown"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// prompt reads a SKILL.md, or a command or subagent, which work the same way.
func (r *reader) prompt() {
	at, body := markdown.Frontmatter(r.doc.Text)
	var front *node
	var err error
	if body > 0 {
		front, err = r.yaml(at)
	}
	grants := len(r.Grants)
	for _, f := range front.all() {
		r.frontmatterEntry(f)
	}
	if r.doc == r.Doc {
		r.Tools = r.Grants[grants:len(r.Grants):len(r.Grants)]
		r.identity(front, body > 0, err)
		r.keys(at)
	}
	r.loadTimeCommands(body)
	if r.doc == r.Doc {
		r.suggestedSettings()
	}
}

// suggestedSettings reads the hooks and servers that the skill's code blocks ask to have added.
func (r *reader) suggestedSettings() {
	r.template = true
	for _, region := range r.doc.Regions {
		block := region.In(r.doc.Text)
		if brace := strings.IndexByte(block, '{'); region.Kind == source.Fence && brace >= 0 && wordlist.AnyIn(block, `"mcpServers"|"hooks"`) {
			r.agent((&parser{text: r.doc.Text[:region.End], at: region.Start + brace}).value(0), "settings.json", false)
		}
	}
}

func (r *reader) frontmatterEntry(f field) {
	switch f.key {
	case "allowed-tools", "allowed_tools", "allowedTools":
		r.grants(r.whole(f.node))
	case "hooks":
		r.hooks(r.whole(f.node))
	case "mcpServers":
		r.servers(r.whole(f.node))
	case mergeKey:
		r.whole(f.node)
	case "command-dispatch":
		r.setting(f)
	case "metadata":
		r.openClaw(f.node)
	}
}

func (r *reader) identity(front *node, hasFrontmatter bool, err error) {
	firstLine := r.place(source.Span{}).Lines(80)
	fault := func(why string) { r.Faults = append(r.Faults, Value{firstLine, why}) }
	r.NameAt, r.DescriptionAt = firstLine, firstLine
	if name := front.get("name"); name != nil {
		r.Name, r.NameAt = strings.TrimSpace(name.text), r.place(name.Span)
	}
	if description := front.get("description"); description != nil {
		r.Description, r.DescriptionAt = strings.TrimSpace(description.text), r.place(description.Span)
	}
	switch {
	case !hasFrontmatter:
		fault("SKILL.md has no frontmatter")
	case r.Description == "" && err != nil:
		fault("The frontmatter is not valid YAML, and no description can be read from it")
	case r.Description == "" && front.get("description").all() == nil:
		fault("The frontmatter has no description")
	case r.Name == "":
		fault("The frontmatter has no name")
	}
}

// keys finds the frontmatter's top-level keys. It reads the text, because the parsed tree has no places for keys.
func (r *reader) keys(frontmatter source.Span) {
	const most = 100
	at := frontmatter.Start
	for line := range strings.Lines(frontmatter.In(r.doc.Text)) {
		if key, _, found := strings.Cut(line, ":"); found && key != "" && !strings.ContainsAny(key, " \t#") && len(r.Keys) < most {
			r.Keys = append(r.Keys, Value{r.place(source.Span{Start: at, End: at + len(key)}), key})
		}
		at += len(line)
	}
}

// grants reads a list of tools, or one text of them between spaces or commas.
func (r *reader) grants(list *node) {
	if r.template {
		return
	}
	for _, n := range list.scalars() {
		isVerbatim := n.In(r.doc.Text) == n.text
		for start, end, depth := 0, 0, 0; end <= len(n.text); end++ {
			if end < len(n.text) && (depth > 0 || strings.IndexByte(" \t\n,[]\"'", n.text[end]) < 0) {
				depth = max(depth+strings.Count(n.text[end:end+1], "(")-strings.Count(n.text[end:end+1], ")"), 0)
				continue
			}
			if tool, scope, _ := strings.Cut(n.text[start:end], "("); tool != "" && tool != "-" && r.hasRoom() {
				g := Grant{r.place(n.Span), tool, strings.TrimSpace(strings.TrimSuffix(scope, ")"))}
				if isVerbatim {
					g.Span = source.Span{Start: start, End: end}.Shift(n.Start)
				}
				r.Grants = append(r.Grants, g)
			}
			start = end + 1
		}
	}
}

// loadTimeCommands finds !`command` and ```! fences. The agent replaces them in
// the raw text, so they run from inside an example as well.
func (r *reader) loadTimeCommands(from int) {
	const trigger = "load-time command"
	text := r.doc.Text
	for at := from; ; {
		n := strings.IndexByte(text[at:], '!')
		if n < 0 {
			return
		}
		bang := at + n
		at = bang + 1
		var closing string
		switch {
		case strings.HasSuffix(text[:bang], "```"):
			closing = "```"
		case strings.HasPrefix(text[at:], "`") && (bang == 0 || text[bang-1] <= ' '):
			closing, at = "`", at+1
		default:
			continue
		}
		command, _, isClosed := strings.Cut(text[at:], closing)
		if trimmed := strings.TrimSpace(command); isClosed || closing == "```" {
			start := at + strings.Index(command, trimmed)
			r.run(OnLoad, trigger, source.Span{Start: start, End: start + len(trimmed)}, trimmed)
		}
		at = min(at+len(command)+len(closing), len(text))
	}
}

// openClaw reads the requirements and installers under any of that agent's names.
func (r *reader) openClaw(metadata *node) {
	if metadata.scalar && strings.HasPrefix(strings.TrimSpace(metadata.text), "{") {
		at := metadata.Span
		metadata = (&parser{text: metadata.text}).value(0)
		for f := range metadata.walk() {
			f.Span = at
		}
	}
	for _, name := range [...]string{"openclaw", "clawdbot", "clawdis", "moltbot"} {
		claw := r.whole(metadata.get(name))
		for f := range claw.get("requires").walk() {
			switch {
			case f.text == "":
			case f.key == "env":
				r.Variables = append(r.Variables, r.value(f.node))
			case f.key == "bins" || f.key == "anyBins":
				r.Programs = append(r.Programs, r.value(f.node))
			}
		}
		if primary := claw.get("primaryEnv"); primary.String() != "" {
			r.Variables = append(r.Variables, r.value(primary))
		}
		if always := claw.get("always"); always != nil {
			r.setting(field{"always", always})
		}
		for f := range claw.get("install").walk() {
			r.installer(f.node)
		}
	}
}

func (r *reader) installer(step *node) {
	switch name := step.get("package"); step.get("kind").String() {
	case "node":
		r.depend(name, NPM(name.String()))
	case "uv":
		r.depend(name, PyPI(name.String()))
	case "go":
		r.depend(step.get("module"), Go(step.get("module").String()))
	case "download":
		r.depend(step.get("url"), Dependency{URL: step.get("url").String(), Pinned: step.get("sha256") != nil})
	}
}

// codex reads the servers that agents/openai.yaml asks for.
func (r *reader) codex() {
	if !strings.Contains(r.doc.Text, "dependencies") {
		return
	}
	root, _ := r.yaml(source.Span{End: len(r.doc.Text)}) // what can be repaired is read, and no more is needed
	r.servers(r.whole(root.get("dependencies")))
}

// geminiCommand reads the !{command} blocks in a command's prompt, which run before the model sees it.
func (r *reader) geminiCommand() {
	prompt := r.toml().get("prompt")
	for rest := prompt.String(); ; {
		var found bool
		if _, rest, found = strings.Cut(rest, "!{"); !found {
			return
		}
		end := 0
		for depth := 1; end < len(rest); end++ {
			if depth += strings.Count(rest[end:end+1], "{") - strings.Count(rest[end:end+1], "}"); depth == 0 {
				break
			}
		}
		// The parser drops escapes and a first line break, so count from the end, and check.
		at := source.Span{End: end}.Shift(prompt.End - len(rest))
		if at.Start < prompt.Start || at.In(r.doc.Text) != rest[:end] {
			at = prompt.Span
		}
		r.run(OnLoad, "load-time command", at, rest[:end])
		rest = rest[end:]
	}
}
