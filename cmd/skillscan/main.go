// Skillscan vets AI agent skills, and gates the repositories that hold them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/internal/server"
	"github.com/org/skillscan-action/internal/system/process"
)

// errGateFails ends a command whose report has already said why.
var errGateFails = errors.New("the gate fails")

func main() {
	process.PaceCollector()
	os.Exit(run(os.Args[1:]))
}

// newParser knows the command that args start with, or failing that, all of
// them. Reflecting on the others would take as long as scanning a small skill.
func newParser(args []string) *kong.Kong {
	type command struct {
		name, help string
		flags      interface{ Run(context.Context) error }
	}
	commands := []command{
		{"scan", "Check skills that someone else wrote, before you install them.", &scanCommand{}},
		{"check", "Gate your own repository, as the Action does.", &checkCommand{}},
		{"baseline", "Accept current findings, and remove the entries whose finding is gone.", &baselineCommand{}},
		{"policy", "Draft a least-privilege policy from what the skills do today.", &policyCommand{}},
		{"approve", "Record the current version of skills as approved.", &approveCommand{}},
		{"sign", "Sign a skill with a private key.", &signCommand{}},
		{"guard", "Judge an agent's tool call, as its hook.", &guardCommand{}},
		{"rules", "List the rules, or explain one.", &rulesCommand{}},
		{"serve", "Run the REST service.", &serveCommand{}},
	}
	if i := slices.IndexFunc(commands, func(c command) bool { return len(args) > 0 && c.name == args[0] }); i >= 0 {
		commands = commands[i : i+1]
	}
	options := []kong.Option{
		kong.Name("skillscan"),
		kong.Description("Vet AI agent skills. Exits 0 if the gate passes, 1 if it fails, and 2 on an error."),
		kong.Vars{"version": "skillscan " + process.Version(), "listen": server.DefaultAddress, "token": server.TokenVariable},
		kong.BindTo(context.Background(), (*context.Context)(nil)),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	}
	for _, c := range commands {
		options = append(options, kong.DynamicCommand(c.name, c.help, "", c.flags))
	}
	return kong.Must(&struct {
		Version kong.VersionFlag `help:"Print the version."`
	}{}, options...)
}

func run(args []string) int {
	parser := newParser(args)
	command, err := parser.Parse(args)
	if misuse, ok := errors.AsType[*kong.ParseError](err); ok && len(args) == 0 {
		parser.Stdout = os.Stderr
		_ = misuse.Context.PrintUsage(false)
		return gate.ExitError
	}
	if err != nil {
		say("%v (see skillscan --help)", err)
		return gate.ExitError
	}
	switch err := command.Run(); {
	case err == nil:
		return gate.ExitPass
	case errors.Is(err, errGateFails):
		return gate.ExitFail
	default:
		say("%v", err)
		return gate.ExitError
	}
}

// say writes one line to standard error. Its arguments may hold a skill's text.
func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "skillscan:", escape.Line(strings.TrimSpace(fmt.Sprintf(format, args...))))
}
