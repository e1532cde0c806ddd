package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/lock"
	"github.com/org/skillscan-action/internal/render"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

type approveCommand struct {
	targetArguments
	Lock   string `required:"" placeholder:"FILE" help:"The lock file. It is created if it does not exist."`
	By     string `required:"" placeholder:"NAME" help:"Who approves."`
	Reason string `required:"" placeholder:"TEXT" help:"Why these versions may be used."`
	signerFlags
	scanFlags
}

func (c *approveCommand) Run(ctx context.Context) error {
	if c.Lock == "" || strings.TrimSpace(c.By) == "" || strings.TrimSpace(c.Reason) == "" {
		return errors.New("--lock, --by and --reason cannot be empty")
	}
	if c.Remote == "changed" {
		return errors.New("approve has no base to compare with: give --remote all")
	}
	targets, err := c.targets()
	if err != nil {
		return err
	}
	result, err := c.judge(ctx, targets)
	if err != nil {
		return err
	}
	if result.Gate == report.Fail {
		if err := (gateFlags{Format: render.Text}).deliver(result, render.Options{}); err != nil && !errors.Is(err, errGateFails) {
			return err
		}
		say("nothing was approved, because the gate fails. Fix the findings, or accept them in a baseline and give --baseline.")
		return errGateFails
	}
	for _, caution := range (&view.Run{Report: result.Report}).Cautions() {
		say("warning: %s", caution)
	}
	return c.record(slices.DeleteFunc(result.Skills, func(unit report.Skill) bool { return unit.StandsIn() }))
}

// judge scans the targets as scan does. For a folder of the user's own repository it
// also adds the digest that check would see, if that differs: check reads the files that a skill uses outside its folder.
func (c *approveCommand) judge(ctx context.Context, targets gate.Targets) (*gate.Result, error) {
	settings := c.settings()
	settings.Signers = c.Signer
	result, err := gate.Vet(ctx, targets, settings)
	if err != nil {
		return nil, err
	}
	var units []report.Skill
	// unstable are the skills that hold the lock file, so that writing it changes them. Only check leaves that file out of the digest.
	approved, scanned, unstable := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, unit := range result.Skills {
		folder := fullPath(unit.Identity.Source)
		if scanned[folder] = true; c.holdsLock(&unit) {
			unstable[folder] = true
		} else {
			units, approved[unit.Identity.Digest] = append(units, unit), true
		}
	}
	settings.Lock = c.Lock
	for _, name := range targets.Names {
		inRepository, err := unitsInRepository(ctx, name, settings)
		if err != nil {
			return nil, err
		}
		for _, unit := range inRepository {
			folder := fullPath(unit.Identity.Source)
			if delete(unstable, folder); scanned[folder] && !approved[unit.Identity.Digest] {
				units, approved[unit.Identity.Digest] = append(units, unit), true
			}
		}
	}
	if len(unstable) > 0 {
		return nil, fmt.Errorf("%s lies inside the skill, so writing it would change the skill: keep it in another folder", c.Lock)
	}
	result.Skills, result.Gate = units, report.New(units).Gate
	return result, nil
}

func (c *approveCommand) holdsLock(unit *report.Skill) bool {
	_, isInside := gate.Within(unit.Identity.Source, c.Lock)
	// A lone file has its folder as its Source, but holds nothing else from there.
	return isInside && unit.IsSkill() && slices.ContainsFunc(c.Targets, func(name string) bool {
		_, isInTarget := gate.Within(name, unit.Identity.Source)
		return isInTarget
	})
}

// unitsInRepository returns a folder's units as check reads them, if the folder is in the repository of the working directory.
func unitsInRepository(ctx context.Context, name string, settings gate.Settings) ([]report.Skill, error) {
	if !isFolder(name) {
		return nil, nil
	}
	root := pathArgument{name}.root()
	inner, isInside := gate.Within(root, name)
	if _, isOurs := gate.Within(root, "."); !isOurs || !isInside || inner == "." && !holds(root, "SKILL.md") {
		return nil, nil
	}
	repository, err := gate.Open(root, name, settings)
	if err != nil {
		return nil, nil //nolint:nilerr // the folder is a link that leaves the repository, so check would not read it either
	}
	defer repository.Close()
	units, err := repository.Units(ctx)
	relocate(&report.Report{Skills: units}, root)
	return units, err
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func fullPath(name string) string {
	full, _ := resolved(name) // a name that is no path gives "", which no folder has
	return full
}

func (c *approveCommand) record(units []report.Skill) error {
	if len(units) == 0 {
		return errors.New("there is nothing to approve")
	}
	approvals, now := make([]lock.Approval, len(units)), time.Now()
	for i := range units {
		approvals[i] = lock.NewApproval(&units[i], c.By, c.Reason, now)
	}
	added, err := lock.Approve(c.Lock, approvals)
	if err != nil {
		return err
	}
	for i := range units {
		if units[i].Gate == report.Warn {
			say("warning: %s has findings that need a look: `skillscan scan` shows them", units[i].Identity.Source)
		}
	}
	for _, a := range added {
		say("approved %s (%s)", a.Source, a.Digest)
	}
	say("%s: added %s, %s there already", c.Lock, view.Count(len(added), "approval", "approvals"), view.Count(len(approvals)-len(added), "was", "were"))
	return nil
}
