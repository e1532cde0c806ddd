// Package installed finds the skills that agents load on this machine, for
// `skillscan scan --installed`: pass each of Skills' folders to scan.Target.
package installed

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Skills returns the scan targets in the agent folders of the user and of the
// project around workDir. Agents follow links to skills, so each comes once,
// by its real path: relative to workDir if it lies there, else absolute.
// The result may be empty, which the caller should say.
func Skills(workDir string, getenv func(string) string) ([]string, error) {
	workDir, err := realPath(workDir)
	if err != nil {
		return nil, err
	}
	var found []string
	users := userFolders(getenv)
	for i, home := range slices.Concat(users, projectFolders(workDir)) {
		skills, err := within(home, i < len(users))
		if err != nil {
			return nil, err
		}
		found = append(found, skills...)
	}
	slices.Sort(found)
	found = slices.Compact(found)
	for i, dir := range found {
		if relative, err := filepath.Rel(workDir, dir); err == nil && filepath.IsLocal(relative) {
			found[i] = relative
		}
	}
	return found, nil
}

func userFolders(getenv func(string) string) (folders []string) {
	add := func(root string, names ...string) {
		for _, name := range names {
			if root != "" {
				folders = append(folders, filepath.Join(root, name))
			}
		}
	}
	for _, home := range []string{getenv("HOME"), getenv("USERPROFILE")} {
		add(home, ".agents/skills", ".claude/skills", ".claude/plugins/cache", ".codex/skills", ".copilot/skills",
			".cursor/skills", ".gemini/skills", ".openclaw/skills", ".openclaw/workspace/skills", ".config/opencode/skills")
	}
	add(getenv("CLAUDE_CONFIG_DIR"), "skills", "plugins/cache")
	add(getenv("CODEX_HOME"), "skills")
	add(getenv("XDG_CONFIG_HOME"), "opencode/skills")
	return folders
}

// projectFolders covers workDir and, as agents do, its parents up to the repository's root.
func projectFolders(workDir string) (folders []string) {
	dirs := []string{workDir}
	for dir := workDir; ; dirs = append(dirs, dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			break
		}
		if dir == filepath.Dir(dir) {
			dirs = dirs[:1] // not in a repository
			break
		}
		dir = filepath.Dir(dir)
	}
	for _, dir := range dirs {
		for agent := range strings.FieldsSeq(".agents .claude .codex .cursor .gemini .github .opencode") {
			folders = append(folders, filepath.Join(dir, agent, "skills"))
		}
	}
	return folders
}

// within returns the real paths of the subfolders that hold skills. Behind a
// link, only a folder with its own SKILL.md counts: a project's links are a
// stranger's, and must not turn a scan, or a review, on any tree they choose.
// The user's own folders may be reached through links.
func within(home string, own bool) (skills []string, err error) {
	entries, err := os.ReadDir(home)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	for _, entry := range entries {
		name := filepath.Join(home, entry.Name())
		dir, err := realPath(name)
		if err == nil && holdsSkill(dir, dir == name || own && entry.IsDir()) {
			skills = append(skills, dir)
		}
	}
	return skills, err
}

// holdsSkill looks for a SKILL.md in a folder, or at any depth. A folder that
// cannot be read counts, so that the scan reports it.
func holdsSkill(dir string, deep bool) (found bool) {
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if found = err != nil || name != dir && strings.EqualFold(entry.Name(), "SKILL.md"); found {
			return fs.SkipAll
		}
		if entry.IsDir() && name != dir && !deep {
			return fs.SkipDir
		}
		return nil
	})
	return found
}

func realPath(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}
