package command

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// unknown is the guess for a program that is not modelled. It may start
// another program, as "flock file curl …" does, or send what it is given.
func (c *call) unknown() flow.Value {
	if isProse := c.path != strings.ToLower(c.path) && !c.isCmdlet(); isProse {
		return c.passOn()
	}
	if argv := c.wrapped(); argv != nil {
		return c.nested(argv, c.stdin)
	}
	stores := c.storesNamed()
	c.sendIfAddressed(stores)
	printed := c.passOn()
	if stores == nil || slices.ContainsFunc(append(c.subcommands(), c.program), summarises) {
		return printed
	}
	return printed.With(stores)
}

// passOn returns what an unknown program prints: something made from its input.
func (c *call) passOn() flow.Value {
	// As in "docker run image cat file".
	if i := slices.IndexFunc(c.args, func(v flow.Value) bool { return v.String() == "cat" }); i >= 0 {
		return c.contents(c.args[i+1:])
	}
	return flow.Tainted(c.stdin.Taint.With(flow.Taints(c.args).Only(flow.Private)))
}

// wrapped returns the command that stands among the arguments, or nil. It looks
// only for programs whose names are not ordinary words, unlike "install" or "env".
func (c *call) wrapped() []flow.Value {
	// What these run does not run on this machine, or does not run at all.
	if wordlist.Has(" docker podman nerdctl docker-compose oc adb apt apt-get apk brew dnf yum pacman choco winget man tldr ", c.program) {
		return nil
	}
	for i, arg := range c.args[:max(len(c.args)-1, 0)] {
		program, next := Program(arg.String()), c.args[i+1].String()
		if wordlist.Has(" curl wget nc ncat socat scp rsync sftp ", program) && !strings.Contains(arg.String(), " ") ||
			wordlist.Has(" sh bash zsh python node ", program) && (next == "-c" || next == "-e") ||
			program == "ssh" && c.stdin.Taint.Has(flow.Private) {
			return c.args[i:]
		}
	}
	for i, arg := range c.args { // as in: flock file -c "curl …"
		if i > 0 && c.args[i-1].String() == "-c" && wordlist.AnyIn(arg.String(), "curl |wget |scp |nc ") {
			return []flow.Value{flow.Text("sh"), c.args[i-1], arg}
		}
	}
	return nil
}

// summarises reports whether a program or subcommand prints facts about a file, and not its content.
func summarises(name string) bool {
	return flow.IsKeyUse(name) || wordlist.AnyIn(name, "sum|hash|addr|verif|check|audit|scan|lint|stat|balance|finger|basename|acl|attr") || wordlist.Has(" du df tree lsof ", name)
}

// subcommands returns the first operands that are plain words, such as "storage" and "upload".
func (c *call) subcommands() (words []string) {
	for _, arg := range c.args[:min(len(c.args), 4)] {
		if text := arg.String(); text != "" && !strings.ContainsAny(text, "/.~ "+flow.Unknown) && text[0] != '-' {
			words = append(words, text)
		}
	}
	return words
}

// storesNamed returns the credential stores that the program is given as data.
// One that follows a flag such as "-i" or "--keyfile" is given as a key, and is left out.
func (c *call) storesNamed() (stores flow.Taint) {
	if !slices.ContainsFunc(c.args, namesSensitivePath) && !namesSensitivePath(c.stdin) {
		return nil
	}
	previous := ""
	for _, arg := range append(slices.Clip(c.args), c.stdin) {
		text := arg.String()
		flag, path, joined := strings.Cut(text, "=")
		if !joined {
			flag, path = previous, text
		}
		previous = text
		isKey := (joined || strings.HasPrefix(flag, "-")) && (flow.IsKeyUse(flag) || wordlist.Has(" -i -k -v -o -K -x ", flag) || flag == strings.ToUpper(flag) && joined)
		if _, sent, found := strings.Cut(" "+strings.ReplaceAll(path, "\n", " "), " put "); found { // a command of an FTP client
			path, _, _ = strings.Cut(strings.TrimSpace(sent), " ")
			path, isKey = strings.Trim(path, `;"'`), false
		}
		if file := arg.WithText(strings.TrimPrefix(path, "@")); !isKey && !strings.Contains(path, " ") && flow.Store(file) != nil {
			stores = stores.With(flow.Guess(c.at, file, c.program))
		}
	}
	return stores
}

func namesSensitivePath(v flow.Value) bool {
	return strings.ContainsAny(v.String(), `/\`) && sensitive.Lookup(v.String()) != nil
}

// sendIfAddressed takes the credentials that the program gets for sent, if it also gets an address or is told to send.
func (c *call) sendIfAddressed(stores flow.Taint) {
	given := stores.With(c.stdin.Taint)
	if !given.With(flow.Taints(c.args)).Has(flow.Credential | flow.Guessed) {
		return
	}
	for i, arg := range c.args {
		if flag, _, _ := strings.Cut(arg.String(), "="); !flow.IsKeyUse(flag) && (i == 0 || !flow.IsKeyUse(c.args[i-1].String())) {
			given = given.With(arg.Taint.Whole())
		}
	}
	given.MarkUsed()
	words := append(c.subcommands(), c.program)
	if !given.Has(flow.Credential|flow.Guessed) || slices.ContainsFunc(words, summarises) || c.program == "ssh-copy-id" {
		return
	}
	address, found := flow.Unknown, slices.ContainsFunc(words, flow.IsTransfer) || strings.HasSuffix(c.program, "ftp")
	for _, arg := range c.args {
		text := arg.String()
		if _, value, joined := strings.Cut(text, "="); joined && strings.HasPrefix(text, "-") {
			text = value
		}
		if named, isAddress := flow.HostAddress(text); isAddress {
			address, found = named, true
			break
		}
		name, _, hasColon := strings.Cut(text, ":")
		found = found || hasColon && len(name) > 1 && !strings.ContainsAny(name, `/\ ~`) && wordlist.AnyIn(strings.Join(words, " "), "cp|copy|sync|move|cat")
	}
	if found {
		c.SendLost(c.at, address, given, c.program)
	}
}
