// Package remote scans a skill that is given by URL: a document, an archive, or
// a link to a GitHub repository or folder. It connects to public addresses
// only, sends no credentials, and starts no process.
//
//	if remote.IsURL(target) {
//		skills, root, err := remote.New(remote.Network{}).Scan(ctx, target, opts)
//	}
package remote

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/org/skillscan-action/internal/system/web"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

const (
	documentLimit = 1 << 20
	archiveLimit  = 100 << 20
	maxRedirects  = 5
)

// ErrRefused is the error for a URL that we refuse to fetch: it is not http or https,
// contains a password, or leads to an address that is not public.
var ErrRefused = web.ErrRefused

// IsURL reports whether a scan target is a URL, of any scheme, and not a path.
func IsURL(target string) bool {
	scheme, _, found := strings.Cut(target, "://")
	return found && len(scheme) > 1 && !strings.ContainsAny(scheme, `/\.`)
}

// Fetcher downloads skills. It is safe for concurrent use.
type Fetcher struct {
	client  *http.Client
	timeout time.Duration
}

// New returns a fetcher that uses the given network.
func New(network Network) *Fetcher {
	client := web.NewClient(web.Options{Transport: network.transport(), Wait: network.RetryWait})
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		next.Header.Del("Referer") // the first URL's query may be a secret
		switch {
		case len(via) > maxRedirects:
			return fmt.Errorf("more than %d redirects", maxRedirects)
		case via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme == "http":
			return fmt.Errorf("%w: a redirect from https to http", ErrRefused)
		}
		return checkURL(next.URL)
	}
	return &Fetcher{client, cmp.Or(network.Timeout, 2*time.Minute)}
}

func checkURL(u *url.URL) error {
	switch {
	case u.Scheme != "http" && u.Scheme != "https", u.Hostname() == "":
		return fmt.Errorf("%w: not an http or https URL", ErrRefused)
	case u.User != nil:
		return fmt.Errorf("%w: the URL holds a user name or password", ErrRefused)
	}
	return nil
}

// Download is the content of a URL.
type Download struct {
	Root fs.FS
	// Name is the name that the root would have on disk. Use it as scan.Options.Prefix.
	Name string
	// Source is the URL without its query, which may hold a secret.
	Source string
}

// Scan downloads a URL and scans it as scan.Root does. It also returns the files, which a model review needs.
func (f *Fetcher) Scan(ctx context.Context, link string, opts scan.Options) ([]report.Skill, fs.FS, error) {
	d, err := f.Fetch(ctx, link)
	if err != nil {
		return nil, nil, err
	}
	opts.Prefix = d.Name
	skills, err := scan.Root(ctx, d.Root, opts)
	for i := range skills {
		d.Attribute(&skills[i])
	}
	return skills, d.Root, err
}

// Attribute sets a skill's source to the URL. The skill must have been scanned with Name as its prefix.
func (d Download) Attribute(skill *report.Skill) {
	skill.Identity.Source = d.Source + strings.TrimPrefix(skill.Identity.Source, d.Name)
}

// Fetch downloads a URL into memory.
func (f *Fetcher) Fetch(ctx context.Context, link string) (Download, error) {
	u, err := url.Parse(link)
	if err != nil {
		return Download{}, fmt.Errorf("%w: not a valid URL", ErrRefused)
	}
	source := strings.TrimRight((&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String(), "/")
	if err := checkURL(u); err != nil {
		return Download{}, fmt.Errorf("%s: %w", source, err)
	}
	ctx, cancel := context.WithTimeout(ctx, f.timeout)
	defer cancel()
	var d Download
	switch folder, isFolder := parseGitHub(u); {
	case isFolder:
		d, err = f.fetchFolder(ctx, folder)
	case isGitHubPage(u):
		err = errors.New("this page of GitHub is not a skill: link to a repository, folder, file or release")
	default:
		d, err = f.fetchFile(ctx, rawFile(u))
	}
	if err != nil {
		return Download{}, fmt.Errorf("%s: %w", source, err)
	}
	d.Source = cmp.Or(d.Source, source)
	return d, nil
}

func (f *Fetcher) fetchFile(ctx context.Context, u *url.URL) (Download, error) {
	data, err := f.get(ctx, u, documentLimit)
	if err != nil {
		return Download{}, err
	}
	whole := path.Join(u.Hostname(), path.Clean("/"+u.Path))
	file, name := path.Base(whole), path.Base(whole)
	switch {
	case isArchive(data):
	case strings.EqualFold(file, "SKILL.md"):
		name = path.Base(path.Dir(whole))
	case path.Ext(path.Clean("/"+u.Path)) == "":
		file = "SKILL.md" // the URL gives no usable file name, as for a paste or an API's reply
	}
	root, err := scan.Load(file, data)
	return Download{Root: root, Name: name}, err
}

// get downloads a URL, up to a size limit. If the first bytes show an archive, it uses the limit for archives.
func (f *Fetcher) get(ctx context.Context, u *url.URL, limit int64) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), http.NoBody)
	if err != nil {
		return nil, web.Cause(err)
	}
	req.Header.Set("User-Agent", "skillscan")
	resp, err := f.client.Do(req)
	if err != nil {
		return nil, web.Cause(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, &web.StatusError{Code: resp.StatusCode}
	}
	body := bufio.NewReader(resp.Body)
	start, err := body.Peek(tarMagicAt + len(tarMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, web.Cause(err)
	}
	kind := "a document"
	if isArchive(start) {
		kind, limit = "an archive", archiveLimit
	}
	tooLarge := fmt.Errorf("larger than %d MB, the limit for %s", limit>>20, kind)
	if resp.ContentLength > limit {
		return nil, tooLarge
	}
	data, err := web.Read(body, limit)
	switch {
	case errors.Is(err, web.ErrTooLarge):
		return nil, tooLarge
	case err == nil && len(data) == 0:
		return nil, errors.New("the reply is empty")
	}
	return data, err
}

const tarMagic, tarMagicAt = "ustar", 257

func isArchive(start []byte) bool {
	return bytes.HasPrefix(start, []byte("PK\x03\x04")) || bytes.HasPrefix(start, []byte("\x1f\x8b")) ||
		len(start) > tarMagicAt && bytes.HasPrefix(start[tarMagicAt:], []byte(tarMagic))
}
