package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/org/skillscan-action/internal/guard"
)

type guardCommand struct {
	Config        string `placeholder:"FILE" help:"The policy file."`
	Lock          string `placeholder:"FILE" help:"Deny loading a skill whose digest is not in this lock file."`
	Log           string `placeholder:"FILE" help:"Append one JSON line for each call."`
	Agent         string `enum:"claude,codex,gemini" default:"claude" help:"Whose hook this is: claude, codex or gemini."`
	PrintSettings bool   `help:"Print the settings that install the hook with these flags, and change nothing."`
}

func (c *guardCommand) Run(ctx context.Context) error {
	g := guard.Guard{Agent: guard.Agents()[c.Agent], Config: c.Config, Lock: c.Lock, Log: c.Log}
	if c.PrintSettings {
		return c.printSettings(&g)
	}
	reply, err := g.Run(ctx, os.Stdin)
	if err == nil && reply != nil {
		_, err = os.Stdout.Write(reply)
	}
	return err
}

// printSettings uses absolute paths, because the agent runs the hook in whatever folder it works in.
func (c *guardCommand) printSettings(g *guard.Guard) error {
	if err := g.Check(); err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	args := []string{program, "guard"}
	if c.Agent != "claude" {
		args = append(args, "--agent", c.Agent)
	}
	for _, flag := range [][2]string{{"--config", c.Config}, {"--lock", c.Lock}, {"--log", c.Log}} {
		if flag[1] == "" {
			continue
		}
		file, err := filepath.Abs(flag[1])
		if err != nil {
			return err
		}
		args = append(args, flag[0], file)
	}
	say("add these settings to %s", g.Agent.SettingsFile)
	_, err = os.Stdout.Write(g.Agent.Settings(args))
	return err
}
