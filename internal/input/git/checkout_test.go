package git

import (
	"path/filepath"
	"testing"

	"github.com/org/skillscan-action/internal/github/githubtest"
)

func TestHeadAgreesWithGit(t *testing.T) {
	repo := githubtest.NewRepo(t)
	id := repo.Commit(githubtest.Files{"a": "1"})
	check := func(dir, wantID, wantBranch string) {
		t.Helper()
		if gotID, gotBranch := Head(dir); gotID != wantID || gotBranch != wantBranch {
			t.Errorf("got %q on %q, want %q on %q", gotID, gotBranch, wantID, wantBranch)
		}
	}
	check(repo.Dir, id, "refs/heads/main")
	repo.Git("pack-refs", "--all")
	check(repo.Dir, id, "refs/heads/main")
	linked := filepath.Join(t.TempDir(), "linked")
	repo.Git("worktree", "add", "-b", "other", linked)
	check(linked, id, "refs/heads/other")
	repo.Git("checkout", "--detach")
	check(repo.Dir, id, "")
	check(t.TempDir(), "", "")
}
