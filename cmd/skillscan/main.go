// Skillscan vets AI agent skills, and gates the repositories that hold them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/org/skillscan-action/internal/escape"
	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/process"
	"github.com/org/skillscan-action/internal/server"
)

type commands struct {
	Scan     scanCommand     `cmd:"" help:"Vet skills from anywhere, trusting nothing in them."`
	Check    checkCommand    `cmd:"" help:"Gate your own repository, as the Action does."`
	Baseline baselineCommand `cmd:"" help:"Accept current findings, and prune dead entries."`
	Policy   policyCommand   `cmd:"" help:"Draft a least-privilege policy from what the skills do today."`
	Rules    rulesCommand    `cmd:"" help:"List the rules, or explain one."`
	Serve    serveCommand    `cmd:"" help:"Run the REST service."`

	Version kong.VersionFlag `help:"Print the version."`
}

// errGateFails ends a command whose report has already said why.
var errGateFails = errors.New("the gate fails")

func main() { process.Main(run) }

func run(ctx context.Context) int {
	parser := kong.Must(&commands{},
		kong.Name("skillscan"),
		kong.Description("Vet AI agent skills. Exits 0 if the gate passes, 1 if it fails, and 2 on an error."),
		kong.Vars{"version": "skillscan " + process.Version(), "listen": server.DefaultAddress, "token": server.TokenVariable},
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)
	command, err := parser.Parse(os.Args[1:])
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
