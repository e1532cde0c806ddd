// Package installed finds the skills, plugins and agent files that are installed on this
// machine, for `skillscan scan --installed`.
package installed

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// Found is the result of a search.
type Found struct {
	// Targets may be empty. The caller should then tell the user that nothing was found.
	Targets []Target
	// Searched lists the existing folders that Find searched.
	Searched []string
}

type search struct {
	Found
	errs []error
}

// Find searches the agent folders of the user, of the system, and of the project around workDir.
// Several symbolic links may point to one skill, so Find returns each target once, by its real
// path. The path is relative to workDir if the target is inside it, and absolute otherwise.
func Find(workDir string, getenv func(string) string) (Found, error) {
	workDir, err := realPath(workDir)
	if err != nil {
		return Found{}, err
	}
	var s search
	var homes []string
	for _, variable := range []string{"HOME", "USERPROFILE"} {
		if home, err := realPath(getenv(variable)); err == nil && getenv(variable) != "" && !slices.Contains(homes, home) {
			homes = append(homes, home)
			s.home(home, cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")))
		}
	}
	for _, moved := range movedFolders {
		s.agentFolder(getenv(moved.variable), moved.name, homes)
	}
	for _, system := range systemFolders {
		if filepath.IsAbs(system.path) { // false for the paths of other operating systems
			s.agentFolder(system.path, system.name, homes)
		}
	}
	if cache := getenv("CLAUDE_CODE_PLUGIN_CACHE_DIR"); cache != "" {
		s.plugins(filepath.Join(cache, "cache"), cacheDepth)
	}
	s.project(workDir, homes)

	s.Targets = merged(s.Targets)
	for i, target := range s.Targets {
		if relative, err := filepath.Rel(workDir, target.Path); err == nil && filepath.IsLocal(relative) {
			s.Targets[i].Path = relative
		}
	}
	slices.Sort(s.Searched)
	s.Searched = slices.Compact(s.Searched)
	return s.Found, errors.Join(s.errs...)
}

// merged sorts targets, and joins those that are the same folder.
func merged(targets []Target) (distinct []Target) {
	slices.SortStableFunc(targets, func(a, b Target) int { return strings.Compare(a.Path, b.Path) })
	for _, target := range targets {
		if last := len(distinct) - 1; last >= 0 && distinct[last].Path == target.Path && distinct[last].kind == target.kind {
			distinct[last].Links = append(distinct[last].Links, target.Links...)
		} else {
			distinct = append(distinct, target)
		}
	}
	return distinct
}

// foundAt returns the target whose real path is dir, and which was found at name.
func foundAt(name, dir string, kind report.Kind) Target {
	if name == dir {
		return Target{Path: dir, kind: kind}
	}
	return Target{Path: dir, Links: []string{name}, kind: kind}
}

// Most agents keep skills in .NAME/skills or .config/NAME/skills. These patterns cover them, and add the exceptions.
const (
	homeSkills = ".*/skills .*/agent/skills .gemini/*/skills .openclaw/workspace*/skills .codeium/*/skills " +
		".astrbot/data/skills .posit/assistant/skills .snowflake/cortex/skills"
	configSkills  = "*/skills kimchi/harness/skills"
	projectSkills = ".*/skills .*/agent/skills .posit/assistant/skills"
	// cacheDepth is the depth of a plugin in a cache folder: marketplace/plugin/version.
	cacheDepth = 3
)

// pluginFolders are where agents install plugins, within their own folder.
var pluginFolders = [...]struct {
	agent, path string
	depth       int
}{
	{".claude", "plugins/cache", cacheDepth}, {".codex", "plugins/cache", cacheDepth}, {".copilot", "installed-plugins", 2},
	{".cursor", "plugins/cache", cacheDepth}, {".cursor", "plugins/local", 1}, {".gemini", "extensions", 1},
}

// movedFolders lists the environment variables that set another location for an agent's folder.
var movedFolders = [...]struct{ variable, name string }{
	{"CLAUDE_CONFIG_DIR", ".claude"}, {"CODEX_HOME", ".codex"}, {"COPILOT_HOME", ".copilot"},
	{"CODEWHALE_HOME", ""}, {"VIBE_HOME", ""}, {"HERMES_HOME", ""}, {"AUTOHAND_HOME", ""}, {"GROK_HOME", ""},
}

// systemFolders are where an administrator sets agents up for every user.
var systemFolders = [...]struct{ path, name string }{
	{"/etc/claude-code", ".claude"}, {"/Library/Application Support/ClaudeCode", ".claude"}, {`C:\Program Files\ClaudeCode`, ".claude"},
	{"/etc/codex", ".codex"}, {"/etc/gemini-cli", ".gemini"},
}

func (s *search) home(home, config string) {
	s.add(Target{Path: home, kind: report.KindProject, dirs: []string{"."}})
	s.skills(home, homeSkills, true)
	s.skills(config, configSkills, true)
	s.agentFolder(filepath.Join(config, "opencode"), ".opencode", nil)
	for _, p := range pluginFolders {
		s.plugins(filepath.Join(home, p.agent, p.path), p.depth)
	}
}

// agentFolder searches an agent's own folder, such as ~/.claude. The folder may have another location and name.
func (s *search) agentFolder(dir, name string, homes []string) {
	resolved, err := realPath(dir)
	if dir == "" || err != nil {
		return
	}
	s.skills(resolved, "skills .claude/skills", true)
	if name != "" && !slices.ContainsFunc(homes, func(home string) bool { return resolved == filepath.Join(home, name) }) {
		s.add(Target{Path: resolved, kind: report.KindProject, dirs: []string{"."}, name: name})
	}
	for _, p := range pluginFolders {
		if p.agent == name {
			s.plugins(filepath.Join(resolved, p.path), p.depth)
		}
	}
}

// project searches workDir and the rest of the repository that contains it, because agents do that too.
func (s *search) project(workDir string, homes []string) {
	top := workDir
	for !isCheckout(top) && top != filepath.Dir(top) {
		top = filepath.Dir(top)
	}
	folders := []string{"."}
	if !isCheckout(top) || slices.Contains(homes, top) { // a home folder is too large to walk
		top = workDir
	} else {
		folders = agentFoldersIn(top)
	}
	for _, dir := range folders {
		s.skills(filepath.Join(top, dir), projectSkills, false)
	}
	s.add(Target{Path: top, kind: report.KindProject, dirs: folders})
}

func isCheckout(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// agentFoldersIn returns the folders of a repository that hold a hidden folder or a file that agents may load.
func agentFoldersIn(top string) []string {
	folders := []string{"."}
	// Ignore errors: if we cannot read a folder, an agent cannot read it either.
	_ = fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, _ error) error {
		if name == "." {
			return nil
		}
		isHidden := strings.HasPrefix(entry.Name(), ".")
		if isHidden && !entry.Type().IsRegular() || scan.MayLoad(entry.Name()) {
			folders = append(folders, path.Dir(name))
		}
		if entry.IsDir() && (isHidden || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return nil
	})
	slices.Sort(folders)
	return slices.Compact(folders)
}

func (s *search) add(target Target) {
	s.Targets, s.Searched = append(s.Targets, target), append(s.Searched, target.Path)
}

// skills adds the skills in the folders under root that match the patterns.
func (s *search) skills(root, patterns string, own bool) {
	for pattern := range strings.FieldsSeq(patterns) {
		matches, _ := fs.Glob(os.DirFS(root), pattern) // the patterns are valid
		for _, match := range matches {
			dir := filepath.Join(root, match)
			skills, err := within(dir, own)
			s.errs, s.Searched = append(s.errs, err), append(s.Searched, dir)
			s.Targets = append(s.Targets, skills...)
		}
	}
}

// plugins adds the plugins that lie at most depth folders below one of the user's own.
func (s *search) plugins(dir string, depth int) {
	if _, err := os.Stat(dir); err == nil {
		s.Searched = append(s.Searched, dir)
		s.pluginsBelow(dir, depth)
	}
}

func (s *search) pluginsBelow(parent string, depth int) {
	entries, err := os.ReadDir(parent)
	s.errs = append(s.errs, err)
	for _, entry := range entries {
		dir, err := realPath(filepath.Join(parent, entry.Name()))
		if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() || entry.Name() == ".git" {
			continue
		}
		if kind := scan.Kinds(os.DirFS(dir))("."); depth == 1 || kind != "" {
			s.Targets = append(s.Targets, foundAt(filepath.Join(parent, entry.Name()), dir, report.KindPlugin))
		} else {
			s.pluginsBelow(dir, depth-1)
		}
	}
}

// within returns the subfolders that contain skills. If a subfolder is a symbolic link, its target
// must have its own SKILL.md. Otherwise a project's author could add a link that makes us scan any
// folder on the machine, and send it to a model. If own is true, home itself may be behind a link.
func within(home string, own bool) (skills []Target, err error) {
	entries, err := os.ReadDir(home)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	for _, entry := range entries {
		name := filepath.Join(home, entry.Name())
		dir, err := realPath(name)
		if err == nil && holdsSkill(dir, dir == name || own && entry.IsDir()) {
			skills = append(skills, foundAt(name, dir, report.KindSkill))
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
