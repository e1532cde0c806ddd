package githubtest

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"

	api "github.com/google/go-github/v60/github"
)

// The repository that is served, and the token that it takes.
const (
	Repository = "acme/skills"
	Token      = "token-for-tests"
)

// Server answers on loopback under /api/v3, as GitHub Enterprise Server does.
// Set and read its fields only outside of Handle.
type Server struct {
	// URL is the root of the API.
	URL string
	// Intercept, if set, sees each request first, and reports whether it answered.
	Intercept func(w http.ResponseWriter, r *http.Request) bool
	// MaxTree, if set, is how many entries a recursive listing has before it is truncated.
	MaxTree int
	Pulls   []*api.PullRequest
	// Others are further repositories, by owner/name. One whose name ends in "private" is private.
	Others map[string]*Repo

	// Requests read "GET /git/trees/…", relative to the repository.
	Requests []string
	Uploads  []Upload
	Comments []*api.IssueComment

	mu   sync.Mutex
	repo *Repo
}

// Upload is a SARIF log that code scanning received.
type Upload struct{ Commit, Ref, SARIF string }

// Serve serves the repository until the test ends.
func (r *Repo) Serve() *Server {
	s := &Server{repo: r}
	mux := http.NewServeMux()
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /git/commits/{id}":         s.commit,
		"GET /git/trees/{id}":           s.tree,
		"GET /git/blobs/{id}":           s.blob,
		"GET /tarball/{id}":             s.tarball,
		"GET /pulls":                    func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, s.Pulls) },
		"GET /pulls/{number}":           func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, s.Pulls[0]) },
		"POST /code-scanning/sarifs":    s.upload,
		"GET /code-scanning/sarifs/1":   s.uploadStatus,
		"GET /issues/{number}/comments": s.listComments,
		"POST /issues/7/comments":       s.saveComment,
		"PATCH /issues/comments/{id}":   s.saveComment,
	} {
		mux.Handle(pattern, handler)
	}
	const prefix = "/api/v3/repos/" + Repository
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		request.URL.Path = strings.TrimPrefix(request.URL.Path, prefix)
		s.mu.Lock()
		s.Requests = append(s.Requests, request.Method+" "+request.URL.Path)
		intercept := s.Intercept
		s.mu.Unlock()
		if intercept != nil && intercept(w, request) {
			return
		}
		if request.Method != http.MethodGet && request.Header.Get("Authorization") != "Bearer "+Token {
			Refuse(w, http.StatusUnauthorized, "Requires authentication")
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if !s.serveOther(w, request) {
			mux.ServeHTTP(w, request)
		}
	}))
	r.t.Cleanup(server.Close)
	s.URL = server.URL + "/api/v3"
	return s
}

func (s *Server) serveOther(w http.ResponseWriter, request *http.Request) bool {
	for name, repo := range s.Others {
		prefix, other, mux := "GET /api/v3/repos/"+name, &Server{repo: repo}, http.NewServeMux()
		mux.HandleFunc(prefix, func(w http.ResponseWriter, _ *http.Request) {
			reply(w, http.StatusOK, api.Repository{Private: new(strings.HasSuffix(name, "private"))})
		})
		mux.HandleFunc(prefix+"/commits/{ref}", func(w http.ResponseWriter, r *http.Request) {
			if id, ok := other.git(w, "rev-parse", "--verify", r.PathValue("ref")); ok {
				_, _ = io.WriteString(w, strings.TrimSpace(id))
			}
		})
		mux.HandleFunc(prefix+"/git/trees/{id}", other.tree)
		mux.HandleFunc(prefix+"/git/blobs/{id}", other.blob)
		mux.HandleFunc(prefix+"/tarball/{id}", other.tarball)
		if _, pattern := mux.Handler(request); pattern != "" {
			mux.ServeHTTP(w, request)
			return true
		}
	}
	return false
}

// Handle runs a client in another process. Taking the lock around it orders
// the handlers' use of the fields with the test's, as the race detector needs.
func (s *Server) Handle(client func()) {
	s.Count("")
	client()
	s.Count("")
}

// Count is how many requests so far start with prefix.
func (s *Server) Count(prefix string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(s.Requests), func(r string) bool { return !strings.HasPrefix(r, prefix) }))
}

// Refuse answers with an error in GitHub's form.
func Refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, map[string]string{"message": message})
}

func reply[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

// git returns git's output, or answers 404 if it fails.
func (s *Server) git(w http.ResponseWriter, args ...string) (string, bool) {
	out, err := s.repo.git(args...)
	if err != nil {
		Refuse(w, http.StatusNotFound, "Not Found")
	}
	return string(out), err == nil
}

func (s *Server) commit(w http.ResponseWriter, r *http.Request) {
	if parents, ok := s.git(w, "log", "-1", "--format=%P", r.PathValue("id"), "--"); ok {
		var commit api.Commit
		for parent := range strings.FieldsSeq(parents) {
			commit.Parents = append(commit.Parents, &api.Commit{SHA: &parent})
		}
		reply(w, http.StatusOK, commit)
	}
}

func (s *Server) tree(w http.ResponseWriter, r *http.Request) {
	type entry struct {
		Path string `json:"path"`
		Mode string `json:"mode"`
		Type string `json:"type"`
		SHA  string `json:"sha"`
		Size int    `json:"size,omitempty"`
	}
	var tree struct {
		Entries   []entry `json:"tree"`
		Truncated bool    `json:"truncated"`
	}
	flags, recursive := "-lzt", r.URL.Query().Has("recursive")
	if recursive {
		flags += "r"
	}
	listing, ok := s.git(w, "ls-tree", flags, r.PathValue("id"))
	if !ok {
		return
	}
	for record := range strings.SplitSeq(listing, "\x00") {
		if about, name, ok := strings.Cut(record, "\t"); ok {
			fields := strings.Fields(about)
			size, _ := strconv.Atoi(fields[3])
			tree.Entries = append(tree.Entries, entry{name, fields[0], fields[1], fields[2], size})
		}
	}
	if recursive && s.MaxTree > 0 && len(tree.Entries) > s.MaxTree {
		tree.Entries, tree.Truncated = tree.Entries[:s.MaxTree], true
	}
	reply(w, http.StatusOK, tree)
}

func (s *Server) blob(w http.ResponseWriter, r *http.Request) {
	if content, ok := s.git(w, "cat-file", "blob", r.PathValue("id")); ok {
		ReplyBlob(w, content)
	}
}

// ReplyBlob answers with a blob in GitHub's form.
func ReplyBlob(w http.ResponseWriter, content string) {
	reply(w, http.StatusOK, api.Blob{Encoding: new("base64"), Content: new(base64.StdEncoding.EncodeToString([]byte(content)) + "\n")})
}

func (s *Server) tarball(w http.ResponseWriter, r *http.Request) {
	if archive, ok := s.git(w, "archive", "--format=tar.gz", "--prefix=acme-skills/", r.PathValue("id")); ok {
		_, _ = io.WriteString(w, archive)
	}
}

func (s *Server) upload(w http.ResponseWriter, r *http.Request) {
	var analysis api.SarifAnalysis
	var log bytes.Buffer
	_ = json.NewDecoder(r.Body).Decode(&analysis)
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(analysis.GetSarif())))
	if err == nil {
		_, err = log.ReadFrom(unzipped)
	}
	if err != nil {
		Refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	s.Uploads = append(s.Uploads, Upload{analysis.GetCommitSHA(), analysis.GetRef(), log.String()})
	reply(w, http.StatusAccepted, api.SarifID{ID: new("1")})
}

func (s *Server) uploadStatus(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, api.SARIFUpload{ProcessingStatus: new("complete")})
}

func (s *Server) listComments(w http.ResponseWriter, r *http.Request) {
	const perPage = 100
	page, _ := strconv.Atoi(r.URL.Query().Get("page"))
	page = max(page, 1)
	comments := s.Comments[(page-1)*perPage:]
	if len(comments) > perPage {
		comments = comments[:perPage]
		w.Header().Set("Link", fmt.Sprintf(`<%s?page=%d>; rel="next"`, s.URL, page+1))
	}
	reply(w, http.StatusOK, comments)
}

// saveComment numbers comments by their place in Comments, from 1.
func (s *Server) saveComment(w http.ResponseWriter, r *http.Request) {
	comment := &api.IssueComment{User: &api.User{Login: new("github-actions[bot]"), Type: new("Bot")}}
	if err := json.NewDecoder(r.Body).Decode(comment); err != nil || len([]rune(comment.GetBody())) > 65536 {
		Refuse(w, http.StatusUnprocessableEntity, "Validation Failed")
		return
	}
	if id, err := strconv.Atoi(r.PathValue("id")); err == nil {
		s.Comments[id-1].Body = comment.Body
	} else {
		comment.ID = new(int64(len(s.Comments) + 1))
		s.Comments = append(s.Comments, comment)
	}
	reply(w, http.StatusOK, comment)
}
