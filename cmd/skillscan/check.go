package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/input/git"
	"github.com/org/skillscan-action/internal/render"
	"github.com/org/skillscan-action/scan/report"
)

type checkCommand struct {
	pathArgument
	Base      string `placeholder:"REF" help:"Count only what is new since this commit, and take the policy, baseline and lock file from it."`
	TrustHead bool   `help:"With --base, take the policy, baseline and lock file from the working tree."`
	Changed   bool   `help:"With --base, scan and report only the units that the change touches."`
	Tracked   bool   `help:"Leave out the files that git does not track, as a commit does."`
	gateFlags
}

func (c *checkCommand) Run(ctx context.Context) error {
	if c.TrustHead && c.Base == "" {
		return errors.New("--trust-head needs --base")
	}
	if c.Changed && c.Base == "" {
		return errors.New("--changed needs --base")
	}
	if c.Remote == "changed" && c.Base == "" {
		return errors.New("--remote changed needs --base; to read every entry, give --remote all")
	}
	settings, err := c.settings()
	if err != nil {
		return err
	}
	root := c.root()
	repository, err := gate.Open(root, c.Path, settings)
	if err != nil {
		return err
	}
	defer repository.Close()
	if c.Tracked {
		if err := c.prepareCommit(ctx, repository, root); err != nil {
			return err
		}
	}
	base, err := c.base(ctx, root)
	if err != nil {
		return err
	}
	result, err := repository.Check(ctx, base)
	if err != nil {
		return err
	}
	// SARIF and Markdown are read beside the repository, not in this shell.
	options := render.Options{Path: repository.Path, Accept: repository.AcceptCommand()}
	if c.Format == render.Text || c.Format == render.JSON {
		relocate(result.Report, root)
		options.Accept = settings.AcceptCommand(c.Path)
	}
	return c.deliver(result, options)
}

func (c *checkCommand) base(ctx context.Context, root string) (*gate.Base, error) {
	if c.Base == "" {
		return nil, nil
	}
	if !git.IsWorkingTree(root) {
		return nil, fmt.Errorf("--base needs a git repository, and %s is in none", c.Path)
	}
	store := git.Repository{Dir: root}
	commit, err := store.Resolve(ctx, c.Base)
	if err != nil {
		return nil, fmt.Errorf("--base %s names no commit here; a shallow clone must fetch it first (%w)", c.Base, err)
	}
	return &gate.Base{Store: store, Commit: commit, Start: store.MergeBase(ctx, commit), Head: "HEAD", Governs: !c.TrustHead, OnlyChanged: c.Changed}, nil
}

// relocate turns sources that start at the repository's root into ones that start at the working directory.
func relocate(r *report.Report, root string) {
	if root == "." {
		return
	}
	move := func(source *string) {
		if *source != "" {
			*source = fromHere(root, *source)
		}
	}
	for i := range r.Skills {
		skill := &r.Skills[i]
		move(&skill.Identity.Source)
		if skill.Change != nil {
			move(&skill.Change.From)
		}
	}
	if r.Changes != nil {
		for i := range r.Changes.Removed {
			move(&r.Changes.Removed[i])
		}
	}
}
