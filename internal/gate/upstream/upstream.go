// Package upstream reads the plugins that a marketplace only points to.
package upstream

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/org/skillscan-action/internal/input/commit"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// Host opens public repositories on GitHub.
type Host interface {
	// Upstream returns the repository named owner/name, and the commit that a revision names there.
	Upstream(ctx context.Context, repository, revision string) (commit.Store, string, error)
}

// largestPlugin is the most bytes in a plugin's folder, as for any archive that is scanned.
const largestPlugin = 512 << 20

var (
	githubAddress = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?i:(?:https?|git|ssh)://(?:git@|www\.)?github\.com/|git@github\.com:)?(\w[\w-]*/[\w.-]+?)(?:\.git)?/?$`)
	})
	plainRef = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[\w./+@-]*$`) })
)

// Repository returns the owner/name of an entry that points to GitHub, and "" for any other.
func Repository(entry *report.RemoteEntry) string {
	found := githubAddress().FindStringSubmatch(entry.Address)
	if found == nil || strings.HasSuffix(found[1], ".") || !isGit(entry) {
		return ""
	}
	return found[1]
}

// IsGitHub reports whether an entry points to GitHub, even if its address is malformed.
func IsGitHub(entry *report.RemoteEntry) bool {
	return entry.Kind == "github" || Repository(entry) != ""
}

func isGit(entry *report.RemoteEntry) bool {
	return slices.Contains([]string{"github", "url", "git", "git-subdir"}, entry.Kind)
}

// Plugin is one version of an entry's plugin.
type Plugin struct {
	// Units are the plugin and its skills. Each Dir starts at the top of Files.
	Units []report.Skill
	Files *commit.Snapshot
}

// Differing returns the files of the other version's units that this version lacks, or has with other content.
// The other version is the one that was given to Read.
func (p *Plugin) Differing(others []report.Skill) map[string]bool {
	differing := map[string]bool{}
	for i := range others {
		for _, file := range others[i].Components {
			if name := path.Join(others[i].Identity.Dir, file.File); !p.Files.SameContent(name) {
				differing[name] = true
			}
		}
	}
	return differing
}

// Read fetches and scans the plugin of a GitHub entry. Files that other, if given, holds too are not fetched again.
func Read(ctx context.Context, host Host, entry *report.RemoteEntry, other *Plugin, options scan.Options) (*Plugin, error) {
	repository, revision := Repository(entry), cmp.Or(entry.SHA, entry.Ref, "HEAD")
	folder := path.Clean(strings.TrimLeft(entry.Folder, "/"))
	if repository == "" || !plainRef().MatchString(revision) || strings.Contains(revision, "..") || !fs.ValidPath(folder) {
		return nil, errors.New("its repository, ref or path is malformed")
	}
	store, id, err := host.Upstream(ctx, repository, revision)
	if err != nil {
		return nil, err
	}
	var known fs.FS = embed.FS{} // an empty file system
	if other != nil {
		known = other.Files
	}
	files, err := commit.OpenAlone(ctx, store, id, known)
	if err != nil {
		return nil, err
	}
	if err := fetch(files, folder); err != nil {
		return nil, err
	}
	dirs, err := scan.Discover(files, folder)
	if err != nil {
		return nil, cmp.Or(files.Err(), err)
	}
	// Installing a plugin does not load the CLAUDE.md of some folder in it.
	kindOf := scan.Kinds(files)
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return dir == folder || kindOf(dir) == report.KindProject })
	options.Plugin, options.PluginPaths = folder, entry.Paths
	units, err := scan.Skills(ctx, files, append([]string{folder}, dirs...), options)
	for i := range units {
		units[i].Upstream, units[i].Remote = &report.Upstream{Address: "https://github.com/" + repository, Commit: id}, nil
		if units[i].Identity.Dir == folder && !units[i].IsSkill() {
			units[i].Identity.Name = entry.Name
		}
	}
	return &Plugin{units, files}, cmp.Or(files.Err(), err)
}

// fetch downloads a plugin's folder in one go, if it is not too large.
func fetch(files *commit.Snapshot, folder string) error {
	if info, err := files.Lstat(folder); err != nil || !info.IsDir() {
		return fmt.Errorf("the commit has no folder %q", folder)
	}
	if files.Size(folder) > largestPlugin {
		return fmt.Errorf("it is larger than %d MiB", largestPlugin>>20)
	}
	return files.Prefetch([]string{folder})
}
