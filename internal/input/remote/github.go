package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/system/web"
	"github.com/org/skillscan-action/scan"
)

// maxRefParts limits how many parts of a link we try as the ref. A ref can contain slashes, as in feature/x.
const maxRefParts = 6

// githubFolder is a link to a folder of a repository.
type githubFolder struct {
	owner, repo string
	// rest is the ref followed by the folder. The link does not show where the ref ends.
	rest []string
}

func githubPath(u *url.URL) []string {
	if strings.TrimPrefix(strings.ToLower(u.Host), "www.") != "github.com" {
		return nil
	}
	return strings.Split(strings.Trim(path.Clean("/"+u.Path), "/"), "/")
}

// Shorthand returns the GitHub link for owner/repo or owner/repo/folder, which people type
// to install skills. For owner/repo@skill it returns the whole repository. It returns "" if
// a local folder has the owner's name, because the user then probably meant a path.
func Shorthand(name string) string {
	if first, _, nested := strings.Cut(name, "/"); !nested || IsURL(name) {
		return ""
	} else if _, err := os.Lstat(first); !errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	found := regexp.MustCompile(`^(?:github\.com/|github:)?([A-Za-z0-9][A-Za-z0-9-]*/[\w.-]+)(?:(/[\w./-]+?)?/?|@[\w.-]+)$`).FindStringSubmatch(name)
	switch {
	case found == nil, strings.Contains(name, ".."):
		return ""
	case found[2] == "" || strings.HasPrefix(name, "github.com/"):
		return "https://github.com/" + found[1] + found[2]
	}
	return "https://github.com/" + found[1] + "/tree/HEAD" + found[2]
}

// parseGitHub parses the URL of a page on GitHub. A link to a SKILL.md means its whole
// folder, because the scripts next to it must be scanned too.
func parseGitHub(u *url.URL) (githubFolder, bool) {
	parts := githubPath(u)
	if len(parts) < 2 {
		return githubFolder{}, false
	}
	folder := githubFolder{owner: parts[0], repo: strings.TrimSuffix(parts[1], ".git")}
	switch rest := parts[2:]; {
	case len(rest) == 0:
		folder.rest = []string{"HEAD"}
	case len(rest) > 2 && (rest[0] == "blob" || rest[0] == "tree") && strings.EqualFold(rest[len(rest)-1], "SKILL.md"):
		folder.rest = rest[1 : len(rest)-1]
	case rest[0] == "tree", rest[0] == "commit":
		folder.rest = rest[1:]
	case len(rest) > 2 && rest[0] == "releases" && rest[1] == "tag":
		folder.rest = rest[2:]
	}
	return folder, len(folder.rest) > 0
}

// isGitHubPage reports whether a link is to a web page on GitHub. Downloading it would give
// us the page's HTML, and not the skill.
func isGitHubPage(u *url.URL) bool {
	parts := githubPath(u)
	isFile := len(parts) > 3 && (slices.Contains([]string{"blob", "raw", "archive", "files"}, parts[2]) || slices.Contains(parts[3:], "download") || parts[1] == "files")
	return parts != nil && !isFile
}

// rawFile turns a link to a file's page on GitHub into one to the file.
func rawFile(u *url.URL) *url.URL {
	parts := githubPath(u)
	if len(parts) < 5 || parts[2] != "blob" {
		return u
	}
	parts[2] = "raw"
	return githubURL(parts...)
}

func githubURL(parts ...string) *url.URL {
	return &url.URL{Scheme: "https", Host: "github.com", Path: "/" + path.Join(parts...)}
}

// fetchFolder tries longer and longer prefixes of the link as the ref, until it gets an
// archive that contains the folder.
func (f *Fetcher) fetchFolder(ctx context.Context, link githubFolder) (Download, error) {
	var noFolder error
	for n := 1; n <= min(len(link.rest), maxRefParts); n++ {
		ref, dir := path.Join(link.rest[:n]...), path.Join(link.rest[n:]...)
		data, err := f.get(ctx, githubURL(link.owner, link.repo, "archive", ref+".tar.gz"), documentLimit)
		if status := new(web.StatusError); errors.As(err, &status) && status.Code == http.StatusNotFound {
			continue
		}
		if err != nil {
			return Download{}, err
		}
		root, err := folderOf(data, dir)
		if errors.Is(err, fs.ErrNotExist) {
			noFolder = cmp.Or(noFolder, fmt.Errorf("there is no folder %q at %q", dir, ref))
			continue
		}
		if err == nil {
			err = f.checkWhole(ctx, link, ref, dir, root)
		}
		source := githubURL(slices.Concat([]string{link.owner, link.repo, "tree"}, link.rest)...)
		return Download{Root: root, Name: path.Base(path.Join(link.repo, dir)), Source: source.String()}, err
	}
	return Download{}, cmp.Or(noFolder, errors.New("GitHub has no such public repository or ref"))
}

// folderOf opens a folder in a repository's archive. GitHub puts all files under one top
// folder, which is named after the commit.
func folderOf(archive []byte, dir string) (fs.FS, error) {
	root, err := scan.Load("repository.tar.gz", archive)
	if err != nil {
		return nil, err
	}
	top, err := fs.ReadDir(root, ".")
	if err != nil || len(top) != 1 || !top[0].IsDir() {
		return nil, errors.New("the reply is not the archive of a repository")
	}
	dir = path.Join(top[0].Name(), dir)
	if info, err := fs.Stat(root, dir); err != nil || !info.IsDir() {
		return nil, fs.ErrNotExist
	}
	return fs.Sub(root, dir)
}
