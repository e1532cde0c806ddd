package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/input/installed"
	"github.com/org/skillscan-action/internal/render"
)

type scanCommand struct {
	Targets   []string `arg:"" optional:"" name:"target" help:"A folder, file, archive, URL or GitHub link, or - for standard input."`
	Installed bool     `help:"Scan the skills in this user's and this project's agent folders."`
	gateFlags
}

func (c *scanCommand) Run(ctx context.Context) error {
	if len(c.Targets) == 0 && !c.Installed {
		return errors.New("name something to scan, or give --installed")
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
	if c.Installed {
		here, err := os.Getwd()
		if err != nil {
			return err
		}
		found, err := installed.Skills(here, os.Getenv)
		if err != nil {
			return err
		}
		c.Targets = append(c.Targets, found...)
	}
	result, err := gate.Vet(ctx, gate.Targets{Names: c.Targets, Input: os.Stdin}, settings)
	if err != nil {
		return err
	}
	return c.deliver(result, render.Options{})
}
