package git

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Head returns the commit and the branch ("refs/heads/…") that a working tree has checked
// out, without starting git. A value that it cannot find is empty.
func Head(workingTree string) (id, branch string) {
	dir := gitDir(workingTree)
	head := firstLine(filepath.Join(dir, "HEAD"))
	branch, symbolic := strings.CutPrefix(head, "ref: ")
	if !symbolic {
		return head, ""
	}
	if common := firstLine(filepath.Join(dir, "commondir")); common != "" {
		dir = from(dir, common)
	}
	if id := firstLine(filepath.Join(dir, branch)); id != "" {
		return id, branch
	}
	packed, _ := os.ReadFile(filepath.Join(dir, "packed-refs"))
	for line := range strings.Lines(string(packed)) {
		if id, ok := strings.CutSuffix(strings.TrimSpace(line), " "+branch); ok {
			return id, branch
		}
	}
	return "", branch
}

// MayTrack reports whether git's index may list a file. It can be wrongly true, because any
// tracked path that ends in this one counts.
func MayTrack(workingTree, name string) bool {
	index, _ := os.ReadFile(filepath.Join(gitDir(workingTree), "index"))
	return bytes.Contains(index, []byte(name+"\x00"))
}

// InAbsentSubmodule reports whether a path is inside a submodule that is not checked out.
// Such a submodule is an empty folder that the index lists. The index lists no other folders.
func InAbsentSubmodule(workingTree, name string) bool {
	for ; name != path.Dir(name); name = path.Dir(name) {
		if entries, err := os.ReadDir(filepath.Join(workingTree, name)); err == nil {
			return len(entries) == 0 && MayTrack(workingTree, name)
		}
	}
	return false
}

// IsWorkingTree reports whether dir is the top of a checkout.
func IsWorkingTree(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// IsSubmodule reports whether dir is the top of another checkout's submodule.
func IsSubmodule(dir string) bool {
	return strings.Contains(firstLine(filepath.Join(dir, ".git")), "/modules/")
}

func gitDir(workingTree string) string {
	dir := filepath.Join(workingTree, ".git")
	if elsewhere, ok := strings.CutPrefix(firstLine(dir), "gitdir: "); ok {
		return from(workingTree, elsewhere)
	}
	return dir
}

func from(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

func firstLine(name string) string {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := os.ReadFile(name)
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(line)
}
