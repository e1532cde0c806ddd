package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/org/skillscan-action/internal/gate"
)

type policyCommand struct {
	pathArgument
	Output  string   `short:"o" placeholder:"FILE" help:"Write the draft to a new file."`
	Config  string   `placeholder:"FILE" help:"The policy file whose excludes and limits apply."`
	Exclude []string `placeholder:"GLOB" sep:"none" help:"Leave out the skills whose folder matches. Repeatable."`
}

func (c *policyCommand) Run(ctx context.Context) error {
	if info, err := os.Stat(c.Output); err == nil && info.Size() > 0 {
		return fmt.Errorf("%s exists: write the draft elsewhere, and merge the two", c.Output)
	}
	repository, err := gate.Open(c.root(), c.Path, scanFlags{Config: c.Config, Exclude: c.Exclude}.settings())
	if err != nil {
		return err
	}
	defer repository.Close()
	draft, err := repository.DraftPolicy(ctx)
	if err != nil {
		return err
	}
	return writeTo(c.Output, func(w io.Writer) error {
		_, err := w.Write(draft)
		return err
	})
}
