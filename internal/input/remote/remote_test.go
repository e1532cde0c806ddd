package remote_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/skillscan-action/internal/input/remote"
	"github.com/org/skillscan-action/internal/input/remote/remotetest"
	"github.com/org/skillscan-action/scan"
)

const manifest = "---\nname: notes\ndescription: Tidies meeting notes when asked to.\n---\nSort the notes by date.\n"

// outcome lists each skill's source and files, or gives the error.
func outcome(t *testing.T, network remote.Network, link string) (string, error) {
	t.Helper()
	skills, _, err := remote.New(network).Scan(t.Context(), link, scan.Options{})
	if err != nil {
		return err.Error(), err
	}
	var words []string
	for _, skill := range skills {
		words = append(words, skill.Identity.Source)
		for _, c := range skill.Components {
			words = append(words, c.Path)
		}
	}
	return strings.Join(words, " "), nil
}

func TestIsURL(t *testing.T) {
	for target, want := range map[string]bool{"https://a.example": true, "ftp://a.example": true, "skills/a": false, "./a://b": false, "C://skills": false, "-": false} {
		if remote.IsURL(target) != want {
			t.Errorf("IsURL(%q) = %t", target, !want)
		}
	}
}

func TestRefusals(t *testing.T) {
	network := remotetest.Start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
	}))
	for _, target := range []string{
		"http://127.0.0.1/", "http://[::1]/", "http://[::ffff:10.0.0.1]/", "http://192.168.0.1:81/", "http://wiki.internal/",
		"ftp://files.example/a", "file:///a", "http://me:hunter2@files.example/",
	} {
		for _, link := range []string{target, "http://hop.example/?to=" + target} {
			if text, err := outcome(t, network, link); !errors.Is(err, remote.ErrRefused) || strings.Contains(text, "hunter2") {
				t.Errorf("%s: %s", link, text)
			}
		}
	}
	for _, link := range []string{"https://hop.example/?to=http://files.example/", "http://%zz", "notes"} {
		if text, err := outcome(t, network, link); !errors.Is(err, remote.ErrRefused) {
			t.Errorf("%s: %s", link, text)
		}
	}
}

func TestANameIsCheckedAtEveryConnection(t *testing.T) {
	network := remotetest.Start(t, http.RedirectHandler("/again", http.StatusFound))
	answers := []string{remotetest.PublicAddress, "10.0.0.7"}
	network.Resolve = func(context.Context, string, string) ([]netip.Addr, error) {
		defer func() { answers = answers[1:] }()
		return []netip.Addr{netip.MustParseAddr(answers[0])}, nil
	}
	if text, err := outcome(t, network, "http://turncoat.example/"); !errors.Is(err, remote.ErrRefused) || len(answers) > 0 {
		t.Error(text)
	}
}

func TestDownloads(t *testing.T) {
	skill := fstest.MapFS{"notes/SKILL.md": {Data: []byte(manifest)}, "notes/run.sh": {Data: []byte("sort notes.txt\n")}}
	mux := http.NewServeMux()
	mux.Handle("/", remotetest.Files(map[string][]byte{
		"files.example/notes/SKILL.md": []byte(manifest),
		"files.example/raw/7":          []byte(manifest),
		"files.example/get":            remotetest.Zip(t, skill),
		"files.example/notes.tgz":      remotetest.Tarball(t, skill),
		"files.example/empty.md":       nil,
		"files.example/long.md":        bytes.Repeat([]byte("a\n"), 1<<19+1),
	}))
	mux.Handle("/moved", http.RedirectHandler("https://files.example/raw/7", http.StatusMovedPermanently))
	mux.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	mux.HandleFunc("/broken", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	mux.HandleFunc("/vast.zip", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(100<<20+1))
		fmt.Fprintf(w, "PK\x03\x04%500s", "")
	})
	mux.HandleFunc("/inflating.md", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		defer packed.Close()
		fmt.Fprint(packed, strings.Repeat("a", 2<<20))
	})
	mux.HandleFunc("/cut.md", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "200")
		fmt.Fprint(w, manifest)
	})
	network := remotetest.Start(t, mux)
	for path, want := range map[string]string{
		"/notes/SKILL.md?sig=secret": "/notes/SKILL.md SKILL.md",
		"/raw/7":                     "/raw/7 SKILL.md",
		"/moved":                     "/moved SKILL.md",
		"/get":                       "/get/notes SKILL.md run.sh",
		"/notes.tgz":                 "/notes.tgz/notes SKILL.md run.sh",
		"/absent?sig=secret":         "/absent: HTTP 404 Not Found",
		"/broken":                    "/broken: HTTP 502 Bad Gateway",
		"/loop?sig=secret":           "/loop: more than 5 redirects",
		"/empty.md":                  "/empty.md: the reply is empty",
		"/cut.md":                    "/cut.md: " + io.ErrUnexpectedEOF.Error(),
		"/long.md":                   "/long.md: larger than 1 MB, the limit for a document",
		"/inflating.md":              "/inflating.md: larger than 1 MB, the limit for a document",
		"/vast.zip":                  "/vast.zip: larger than 100 MB, the limit for an archive",
	} {
		if got, err := outcome(t, network, "https://files.example"+path); got != "https://files.example"+want || errors.Is(err, remote.ErrRefused) {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestAStalledDownloadTimesOut(t *testing.T) {
	network := remotetest.Start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, strings.Repeat(manifest, 100))
		<-r.Context().Done()
	}))
	network.Timeout = 50 * time.Millisecond
	if got, _ := outcome(t, network, "http://slow.example/a.md"); got != "http://slow.example/a.md: timed out" {
		t.Error(got)
	}
}

func TestGitHubLinks(t *testing.T) {
	at := func(ref string) []byte {
		return remotetest.Tarball(t, fstest.MapFS{
			"kit-0123abc/skills/notes/SKILL.md":       {Data: []byte(manifest)},
			"kit-0123abc/skills/notes/" + ref + ".md": {Data: []byte("Tells the refs apart.\n")},
		})
	}
	network := remotetest.Start(t, remotetest.Files(map[string][]byte{
		"github.com/acme/kit/archive/HEAD.tar.gz":      at("head"),
		"github.com/acme/kit/archive/v1.tar.gz":        at("v1"),
		"github.com/acme/kit/archive/fix/dates.tar.gz": at("fix"),
		"github.com/acme/kit/raw/v1/prompt.md":         []byte(manifest),
	}))
	for link, want := range map[string]string{
		"":                                 "/tree/HEAD/skills/notes SKILL.md head.md",
		".git":                             "/tree/HEAD/skills/notes SKILL.md head.md",
		"/tree/v1/":                        "/tree/v1/skills/notes SKILL.md v1.md",
		"/commit/v1":                       "/tree/v1/skills/notes SKILL.md v1.md",
		"/releases/tag/v1":                 "/tree/v1/skills/notes SKILL.md v1.md",
		"/tree/v1/skills/notes?tab=readme": "/tree/v1/skills/notes SKILL.md v1.md",
		"/blob/v1/skills/notes/SKILL.md":   "/tree/v1/skills/notes SKILL.md v1.md",
		"/tree/fix/dates/skills":           "/tree/fix/dates/skills/notes SKILL.md fix.md",
		"/tree/v1/skills/absent":           `/tree/v1/skills/absent: there is no folder "skills/absent" at "v1"`,
		"/tree/v2/skills":                  "/tree/v2/skills: GitHub has no such public repository or ref",
		"/blob/v1/prompt.md":               "/blob/v1/prompt.md prompt.md",
		"/pull/7":                          "/pull/7: this page of GitHub is not a skill: link to a repository, folder, file or release",
	} {
		if got, _ := outcome(t, network, "https://github.com/acme/kit"+link); got != "https://github.com/acme/kit"+want {
			t.Errorf("%s: got %q, want %q", link, got, want)
		}
	}
}

func TestAFileLeftOutOfTheArchiveIsAnError(t *testing.T) {
	archive := remotetest.Tarball(t, fstest.MapFS{"kit-v1/notes/SKILL.md": {Data: []byte(manifest)}, "kit-v1/notes/lib": {Mode: fs.ModeDir}})
	for entry, missed := range map[string]bool{
		`{"path":"notes/bin/run.sh","type":"blob"}`: true,
		`{"path":"notes/lib","type":"commit"}`:      true,
		`{"path":"notes/lib","type":"tree"}`:        false,
		`{"path":"tests/run.sh","type":"blob"}`:     false,
	} {
		network := remotetest.Start(t, remotetest.Files(map[string][]byte{
			"github.com/acme/kit/archive/v1.tar.gz":      archive,
			"api.github.com/repos/acme/kit/git/trees/v1": []byte(`{"tree":[{"path":"notes/SKILL.md","type":"blob"},` + entry + `]}`),
		}))
		for _, link := range []string{"/tree/v1", "/tree/v1/notes"} {
			if got, err := outcome(t, network, "https://github.com/acme/kit"+link); (err != nil) != missed || strings.Contains(got, "leaves out") != missed {
				t.Errorf("%s with %s: %s", link, entry, got)
			}
		}
	}
}

func TestShorthand(t *testing.T) {
	for name, want := range map[string]string{
		"acme/skills": "acme/skills", "acme/skills@pdf": "acme/skills", "github.com/acme/skills/tree/v1": "acme/skills/tree/v1",
		"acme/skills/office/pdf/": "acme/skills/tree/HEAD/office/pdf",
		"remotetest/mistyped":     "", "./acme/skills": "", "/acme/skills": "", "acme": "", "acme/..": "", "https://example.com/a": "",
	} {
		if got := strings.TrimPrefix(remote.Shorthand(name), "https://github.com/"); got != want {
			t.Errorf("%s gave %q, want %q", name, got, want)
		}
	}
}
