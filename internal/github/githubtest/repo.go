// Package githubtest is a stand-in for GitHub in tests: a real git repository,
// served through the few REST endpoints that the Action uses.
package githubtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Files maps paths to content. Gone deletes a path, and Link makes it a symbolic link.
type Files map[string]string

// Gone is the content of a path that is to be deleted.
const Gone = "\x00gone"

const linkPrefix = "\x00link:"

// Link is the content of a symbolic link.
func Link(target string) string { return linkPrefix + target }

// Repo is a git repository in a temporary folder.
type Repo struct {
	Dir string
	t   testing.TB
}

// NewRepo starts an empty repository on the branch main, or without git, skips the test.
func NewRepo(t testing.TB) *Repo {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("this test needs git")
	}
	r := &Repo{t.TempDir(), t}
	r.Git("init", "--quiet", "--initial-branch=main")
	return r
}

// Git runs git and returns what it printed, trimmed.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	out, err := r.git(args...)
	if err != nil {
		r.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (r *Repo) git(args ...string) ([]byte, error) {
	cmd := exec.Command("git", append([]string{"-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir = r.Dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	return cmd.CombinedOutput()
}

// Write changes the working tree.
func (r *Repo) Write(files Files) {
	r.t.Helper()
	for name, content := range files {
		if err := write(filepath.Join(r.Dir, name), content); err != nil {
			r.t.Fatal(err)
		}
	}
}

func write(name, content string) error {
	if err := os.RemoveAll(name); err != nil || content == Gone {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	if target, ok := strings.CutPrefix(content, linkPrefix); ok {
		return os.Symlink(target, name)
	}
	return os.WriteFile(name, []byte(content), 0o644)
}

// Commit writes the files, commits the whole working tree, and returns the commit.
func (r *Repo) Commit(files Files) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message=change")
	return r.Git("rev-parse", "HEAD")
}

// Pull is the commits of a pull request.
type Pull struct{ Base, Head, Merge string }

// Propose makes a pull request against main, and checks out its merge commit as the runner does.
func (r *Repo) Propose(files Files) Pull {
	r.t.Helper()
	r.Git("checkout", "--quiet", "--detach", "main")
	pull := Pull{Base: r.Git("rev-parse", "HEAD"), Head: r.Commit(files)}
	pull.Merge = r.Git("commit-tree", "-p", pull.Base, "-p", pull.Head, "-m", "merge", pull.Head+"^{tree}")
	r.Git("checkout", "--quiet", "--detach", pull.Merge)
	return pull
}
