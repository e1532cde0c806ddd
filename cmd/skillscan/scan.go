package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/input/installed"
	"github.com/org/skillscan-action/internal/input/remote"
	"github.com/org/skillscan-action/internal/render"
)

type scanCommand struct {
	Targets   []string `arg:"" optional:"" name:"target" help:"A folder, file, archive, URL, GitHub link or owner/repo, or - for standard input."`
	Installed bool     `help:"Scan the skills, plugins and settings that agents load for this user and this project."`
	gateFlags
}

func (c *scanCommand) Run(ctx context.Context) error {
	if len(c.Targets) == 0 && !c.Installed {
		return errors.New("name something to scan, or give --installed")
	}
	if c.Remote == "changed" {
		return errors.New("scan has no base to compare with: give --remote all")
	}
	settings, err := c.settings()
	if err != nil {
		return err
	}
	if existing, err := os.Stat(c.Output); err == nil && slices.ContainsFunc(c.Targets, func(target string) bool {
		info, err := os.Stat(target)
		return err == nil && os.SameFile(info, existing)
	}) {
		return fmt.Errorf("%s cannot take the report: it is a target", c.Output)
	}
	targets := gate.Targets{Input: os.Stdin}
	for _, name := range c.Targets {
		if link := remote.Shorthand(name); link != "" {
			say("there is no such path as %s, so this scans %s", name, link)
			name = link
		}
		targets.Names = append(targets.Names, name)
	}
	if c.Installed {
		here, err := os.Getwd()
		if err != nil {
			return err
		}
		if targets.Installed, err = installed.Find(here, os.Getenv); err != nil {
			return err
		}
	}
	result, err := gate.Vet(ctx, targets, settings)
	if err != nil {
		return err
	}
	return c.deliver(result, render.Options{})
}
