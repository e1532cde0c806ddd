package git

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// LeftOut returns a function that reports whether a sparse checkout leaves a file, or any file in a folder,
// out of the working tree. If git cannot list those files, the function returns true for every path.
func (r Repository) LeftOut(ctx context.Context) func(name string) bool {
	if _, err := os.Stat(filepath.Join(gitDir(r.Dir), "info", "sparse-checkout")); err != nil {
		return func(string) bool { return false }
	}
	out, err := r.run(ctx, "", "ls-files", "-z", "-t")
	paths := map[string]bool{}
	for record := range strings.SplitSeq(string(out), "\x00") {
		if name, skipped := strings.CutPrefix(record, "S "); skipped {
			for ; !paths[name]; name = path.Dir(name) {
				paths[name] = true
			}
		}
	}
	return func(name string) bool { return err != nil || paths[name] }
}
