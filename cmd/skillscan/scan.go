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

// targetArguments name what someone else has written.
type targetArguments struct {
	Targets   []string `arg:"" optional:"" name:"target" help:"A folder, file, archive, URL, GitHub link or owner/repo, or - for standard input."`
	Installed bool     `help:"Scan the skills, plugins and settings that agents load for this user and this project."`
}

func (a targetArguments) targets() (targets gate.Targets, err error) {
	if len(a.Targets) == 0 && !a.Installed {
		return targets, errors.New("name something to scan, or give --installed")
	}
	targets.Input = os.Stdin
	for _, name := range a.Targets {
		targets.Names = append(targets.Names, expandShorthand(name))
	}
	if a.Installed {
		here, err := os.Getwd()
		if err != nil {
			return targets, err
		}
		targets.Installed, err = installed.Find(here, os.Getenv)
		return targets, err
	}
	return targets, nil
}

// expandShorthand turns owner/repo into a GitHub link, and leaves any other name as it is.
func expandShorthand(name string) string {
	link := remote.Shorthand(name)
	if link == "" {
		return name
	}
	say("there is no such path as %s, so this scans %s", name, link)
	return link
}

type scanCommand struct {
	targetArguments
	Against string `placeholder:"OLD" help:"Compare the target with this earlier version, and count only what is new."`
	gateFlags
}

func (c *scanCommand) Run(ctx context.Context) error {
	if c.Remote == "changed" && c.Against == "" {
		return errors.New("scan has no base to compare with: give --remote all")
	}
	settings, err := c.settings()
	if err != nil {
		return err
	}
	if existing, err := os.Stat(c.Output); err == nil && slices.ContainsFunc(append([]string{c.Against}, c.Targets...), func(target string) bool {
		info, err := os.Stat(target)
		return err == nil && os.SameFile(info, existing)
	}) {
		return fmt.Errorf("%s cannot take the report: it is a target", c.Output)
	}
	targets, err := c.targets()
	if err != nil {
		return err
	}
	targets.Against = expandShorthand(c.Against)
	result, err := gate.Vet(ctx, targets, settings)
	if err != nil {
		return err
	}
	return c.deliver(result, render.Options{})
}
