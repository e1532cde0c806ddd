package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/input/git"
)

// pathArgument is a folder of the user's own repository.
type pathArgument struct {
	Path string `arg:"" optional:"" default:"." help:"The repository, or a folder of it."`
}

// root finds the top of the repository that Path lies in, as reached from the
// working directory. A skill below it must never pass for the top, or its own
// policy would judge it.
func (a pathArgument) root() string {
	full, err := filepath.Abs(a.Path)
	if err != nil {
		return a.Path
	}
	for dir := full; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		_, weAreInside := gate.Within(dir, ".")
		if git.IsWorkingTree(dir) && (weAreInside || !git.IsSubmodule(dir)) {
			if filepath.IsAbs(a.Path) && !weAreInside {
				return dir
			}
			return relativeToHere(dir)
		}
	}
	if _, below := gate.Within(".", a.Path); below && (holds(".", gate.PolicyFile, gate.BaselineFile) || holds(a.Path, "SKILL.md")) {
		return "."
	}
	return filepath.Clean(a.Path)
}

// holds reports whether a folder has a file of one of these names, in any letter case.
func holds(dir string, names ...string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, entry.Name()) })
	})
}

// fromHere returns a path of the repository at root as reached from the working directory.
func fromHere(root, name string) string {
	joined := filepath.Join(root, name)
	if strings.HasPrefix(joined, "..") {
		full, _ := filepath.Abs(joined)
		joined = relativeToHere(full)
	}
	return filepath.ToSlash(joined)
}

func relativeToHere(full string) string {
	here, _ := os.Getwd()
	if relative, err := filepath.Rel(here, full); err == nil {
		return relative
	}
	return full
}
