// Package git reads a repository on disk. It runs the git program to read commits. For the few facts
// that the Action needs, it reads the files in .git directly, so the Action does not need git.
package git

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/org/skillscan-action/internal/input/commit"
)

// Repository is a commit.Store on disk.
type Repository struct {
	// Dir is the top of the working tree.
	Dir string
}

// Resolve returns the commit that a branch, tag or other revision names.
func (r Repository) Resolve(ctx context.Context, revision string) (string, error) {
	out, err := r.run(ctx, "", "rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
	return strings.TrimSpace(string(out)), err
}

// MergeBase returns the latest common ancestor of HEAD and another commit, or "" if git cannot find one.
func (r Repository) MergeBase(ctx context.Context, id string) string {
	out, _ := r.run(ctx, "", "merge-base", id, "HEAD")
	return strings.TrimSpace(string(out))
}

// Changed lists the files in which the working tree differs from a commit. It leaves out untracked files that git ignores.
func (r Repository) Changed(ctx context.Context, id string) ([]string, error) {
	var tracked, untracked []byte
	var group errgroup.Group
	group.Go(func() (err error) {
		tracked, err = r.run(ctx, "", "diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--ignore-submodules=none", id, "--")
		return err
	})
	group.Go(func() (err error) {
		untracked, err = r.run(ctx, "", "ls-files", "-z", "--others", "--exclude-standard")
		return err
	})
	err := group.Wait()
	names := strings.ReplaceAll(string(tracked)+string(untracked), "/\x00", "\x00") // a nested repository ends in a slash
	return strings.FieldsFunc(names, func(r rune) bool { return r == 0 }), err
}

// Tree implements commit.Store.
func (r Repository) Tree(ctx context.Context, id string) ([]commit.Entry, error) {
	out, err := r.run(ctx, "", "ls-tree", "-r", "-z", "--long", "--full-tree", id)
	if err != nil {
		return nil, err
	}
	var entries []commit.Entry
	for record := range strings.SplitSeq(string(out), "\x00") {
		about, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(about); len(fields) == 4 {
			size, _ := strconv.ParseInt(fields[3], 10, 64) // the size of a submodule is "-"
			entries = append(entries, commit.Entry{Path: name, Mode: fields[0], ID: fields[2], Size: size})
		}
	}
	return entries, nil
}

// Blobs implements commit.Store.
func (r Repository) Blobs(ctx context.Context, _ string, ids []string) (map[string][]byte, error) {
	out, err := r.run(ctx, strings.Join(ids, "\n")+"\n", "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	blobs := make(map[string][]byte, len(ids))
	for _, id := range ids {
		header, rest, _ := bytes.Cut(out, []byte("\n"))
		size, err := strconv.Atoi(string(header))
		if err != nil || size >= len(rest) {
			return nil, fmt.Errorf("git has no blob %s", id)
		}
		blobs[id], out = rest[:size], rest[size+1:]
	}
	return blobs, nil
}

func (r Repository) run(ctx context.Context, input string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	var complaint bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = r.Dir, strings.NewReader(input), &complaint
	out, err := cmd.Output()
	if err != nil && complaint.Len() > 0 {
		return nil, fmt.Errorf("git %s: %s", args[0], strings.Join(strings.Fields(complaint.String()), " "))
	}
	return out, err
}
