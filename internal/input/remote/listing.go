package remote

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"github.com/org/skillscan-action/scan"
)

// checkWhole returns an error if the archive lacks a file of a unit that a clone would have. An
// author can hide any file from GitHub's archives with export-ignore in .gitattributes, and can
// hide .gitattributes too. So we compare the archive with the file list from GitHub's API. That
// API allows few anonymous requests; if it gives no list, we accept the archive unchecked.
func (f *Fetcher) checkWhole(ctx context.Context, link githubFolder, ref, dir string, root fs.FS) error {
	const listingLimit = 16 << 20
	api := &url.URL{Scheme: "https", Host: "api.github.com", Path: path.Join("/repos", link.owner, link.repo, "git/trees", ref), RawQuery: "recursive=1"}
	var listing struct{ Tree []struct{ Path, Type string } }
	if data, err := f.get(ctx, api, listingLimit); err == nil {
		_ = json.Unmarshal(data, &listing) // treat an invalid listing like a missing one
	}

	var files []string
	skills := map[string]bool{}
	for _, entry := range listing.Tree {
		name, inside := strings.CutPrefix(entry.Path, dir+"/")
		if entry.Type == "tree" || !inside && dir != "" {
			continue
		}
		if files = append(files, name); strings.EqualFold(path.Base(name), "SKILL.md") {
			skills[path.Dir(name)] = true
		}
	}
	for _, name := range files {
		if info, err := fs.Lstat(root, name); (err != nil || info.IsDir()) && (inSkill(name, skills) || scan.MayLoad(name)) {
			return fmt.Errorf("GitHub's archive leaves out %q, a submodule or a file marked export-ignore: clone the repository and scan that", name)
		}
	}
	return nil
}

// inSkill reports whether a file is inside one of the folders. If there are no folders, the root is the skill.
func inSkill(name string, folders map[string]bool) bool {
	for dir := path.Dir(name); !folders[dir]; dir = path.Dir(dir) {
		if dir == path.Dir(dir) {
			return len(folders) == 0
		}
	}
	return true
}
