package main

import (
	"context"
	"fmt"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/input/git"
)

// prepareCommit limits the check to the files that git tracks, for --tracked.
//
// It drops --base HEAD, and so checks everything, in two cases. Before the first commit there
// is no HEAD. And with nothing staged, as in `pre-commit run --all-files`, --changed would check nothing.
func (c *checkCommand) prepareCommit(ctx context.Context, repository *gate.Repository, root string) error {
	store := git.Repository{Dir: root}
	untracked, err := store.Untracked(ctx)
	if err != nil {
		return fmt.Errorf("--tracked needs a git repository: %w", err)
	}
	repository.Hide(untracked)
	if c.Base == "HEAD" {
		if _, err := store.Resolve(ctx, c.Base); err != nil || c.Changed && !store.HasStagedChanges(ctx) {
			c.Base = ""
		}
	}
	return nil
}
