package main

import (
	"context"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/server"
	"github.com/org/skillscan-action/scan/report"
)

type serveCommand struct {
	Listen string `placeholder:"ADDR" default:"${listen}" help:"Where to listen (${default}). Beyond loopback, set ${token}."`
	Config string `placeholder:"FILE" help:"The policy file."`
	FailOn string `placeholder:"LEVEL" help:"What fails: block, caution, any or never. The default is the policy's, else block."`
	signerFlags
	reviewFlags
}

func (c *serveCommand) Run(ctx context.Context) error {
	failOn, err := gate.ParseFailOn(c.FailOn)
	if err != nil {
		return err
	}
	policy, err := gate.Settings{Config: c.Config, Signers: c.Signer}.Policy()
	if err != nil {
		return err
	}
	reviewer, err := c.reviewer()
	if err != nil {
		return err
	}
	// The first signal lets requests finish, and a second ends the process.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return server.Run(ctx, server.Config{
		Listen: c.Listen, Token: os.Getenv(server.TokenVariable), Log: os.Stderr,
		Profile: policy.Profile, Reviewer: reviewer,
		Finish: func(root fs.FS, skill *report.Skill) { gate.Finish(policy, failOn, root, skill) },
	})
}
