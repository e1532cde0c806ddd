package guard

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/gate/policy"
	"github.com/org/skillscan-action/internal/input/installed"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// installedCopy is one unit on disk: a skill, a plugin, or the single file of a command.
type installedCopy struct {
	// root is what `scan --installed` would open, so that the digest is the same. dir is the unit's folder in it.
	root, dir string
	inPlugin  bool
	// links are the symlinks through which agents reach root.
	links []string
}

func (c installedCopy) path() string { return filepath.Join(c.root, c.dir) }

func (c installedCopy) scan(ctx context.Context, rules *policy.Policy) (report.Skill, error) {
	options := scan.Options{Profile: func(dir string) (*scan.Profile, error) {
		if dir != c.dir {
			return nil, nil
		}
		return profileFor(rules, dir)
	}}
	options.Inspect = func(root fs.FS, unit *report.Skill) { gate.Finish(rules, "", root, unit) }
	if c.inPlugin {
		options.Plugin = "."
	}
	units, err := scan.Target(ctx, c.root, options)
	if err != nil || len(units) == 0 {
		return report.Skill{}, cmp.Or(err, fmt.Errorf("%s holds no skill that can be scanned", c.path()))
	}
	return units[0], nil
}

// locate finds the installed skills that a request loads. An event gives only
// a name, so every copy with that name counts: the agent may load any of them.
func locate(r *request) ([]installedCopy, error) {
	var all []installedCopy
	var searched []string
	// A project's skills stay available after the agent has changed to another folder.
	project := cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), os.Getenv("GEMINI_PROJECT_DIR"), r.Dir)
	for _, workDir := range slices.Compact([]string{realPath(r.Dir), realPath(project)}) {
		found, err := installed.Find(workDir, os.Getenv)
		if err != nil {
			return nil, fmt.Errorf("cannot look for installed skills: %w", err)
		}
		all, searched = append(all, skillsIn(found, workDir)...), append(searched, found.Searched...)
	}
	var copies []installedCopy
	if r.skill != "" {
		copies = named(r.skill, all, searched)
	} else {
		folders := map[string]bool{}
		for _, manifest := range r.manifests {
			folders[realPath(filepath.Dir(manifest))] = true
		}
		copies = slices.DeleteFunc(all, func(c installedCopy) bool { return !folders[c.path()] })
	}
	slices.SortStableFunc(copies, func(a, b installedCopy) int { return strings.Compare(a.path(), b.path()) })
	return slices.CompactFunc(copies, func(a, b installedCopy) bool { return a.path() == b.path() && slices.Equal(a.links, b.links) }), nil
}

// skillsIn lists the installed skills, and the plugins too.
func skillsIn(found installed.Found, workDir string) (all []installedCopy) {
	for _, target := range found.Targets {
		if target.Kind() == report.KindProject {
			continue
		}
		root, dirs := target.Path, []string{"."}
		if !filepath.IsAbs(root) {
			root = filepath.Join(workDir, root)
		}
		if fsys, closer, err := scan.OpenRoot(root); err == nil { // or else the scan reports the error
			inner, _ := scan.Discover(fsys, ".")
			dirs = append(dirs, slices.DeleteFunc(inner, func(dir string) bool { return dir == "." })...)
			closer.Close()
		}
		for _, dir := range dirs {
			all = append(all, installedCopy{root, dir, target.Kind() == report.KindPlugin, target.Links})
		}
	}
	return all
}

// named returns the skills and commands that answer to a name such as "deploy" or "my-plugin:deploy".
func named(fullName string, all []installedCopy, searched []string) []installedCopy {
	prefix, _, hasPrefix := strings.Cut(fullName, ":")
	name := fullName[strings.LastIndexByte(fullName, ':')+1:]
	if !fs.ValidPath(name) {
		return nil
	}
	var own, ofPlugins []installedCopy
	linked := map[string]bool{} // a link gives a skill another name
	for _, folder := range searched {
		linked[realPath(filepath.Join(folder, name))] = true
		for _, commands := range []string{".claude/commands", "commands"} {
			// "commands" counts only in the agent's own folder, which CLAUDE_CONFIG_DIR can move.
			file := filepath.Join(folder, commands, strings.ReplaceAll(fullName, ":", "/")+".md")
			if exists(file) && (commands != "commands" || folder == realPath(os.Getenv("CLAUDE_CONFIG_DIR"))) {
				own = append(own, installedCopy{root: realPath(file), dir: "."})
			}
		}
	}
	for _, c := range all {
		isCommand := c.inPlugin && c.dir == "." && exists(filepath.Join(c.root, "commands", name+".md"))
		switch {
		case !isCommand && !linked[c.path()] && !answersTo(c.path(), name):
		case c.inPlugin:
			ofPlugins = append(ofPlugins, c)
		default:
			own = append(own, c)
		}
	}
	ofThatPlugin := slices.DeleteFunc(slices.Clone(ofPlugins), func(c installedCopy) bool {
		return !slices.Contains(strings.Split(filepath.ToSlash(c.root), "/"), prefix)
	})
	switch {
	case hasPrefix && len(ofThatPlugin) > 0:
		return ofThatPlugin
	case !hasPrefix && len(own) > 0:
		return own
	}
	return append(own, ofPlugins...)
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// answersTo reports whether a folder holds a skill with a name, as the folder's own or in the frontmatter.
func answersTo(folder, name string) bool {
	entries, err := os.ReadDir(folder)
	i := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), "SKILL.md") })
	if strings.EqualFold(filepath.Base(folder), name) {
		return i >= 0 || err != nil // the scan reports a folder that cannot be read
	}
	if i < 0 {
		return false
	}
	text, _ := readText(filepath.Join(folder, entries[i].Name())) // at worst the skill is not found, and the guard says so
	frontmatter, _, _ := strings.Cut(text, "\n---")
	for line := range strings.Lines(frontmatter) {
		if value, isName := strings.CutPrefix(line, "name:"); isName {
			return strings.EqualFold(strings.Trim(value, "\"' \t\n"), name)
		}
	}
	return false
}
