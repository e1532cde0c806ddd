package git

import (
	"context"
	"strings"
)

// Untracked lists the files that are not in the index, ignored ones included.
// A folder that holds only such files is listed in their place.
func (r Repository) Untracked(ctx context.Context) (paths []string, err error) {
	out, err := r.run(ctx, "", "ls-files", "-z", "--others", "--directory")
	for name := range strings.FieldsFuncSeq(string(out), func(r rune) bool { return r == 0 }) {
		paths = append(paths, strings.TrimSuffix(name, "/"))
	}
	return paths, err
}

// HasStagedChanges reports whether the index differs from HEAD.
func (r Repository) HasStagedChanges(ctx context.Context) bool {
	_, err := r.run(ctx, "", "diff-index", "--cached", "--quiet", "HEAD", "--")
	return err != nil
}
