package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	api "github.com/google/go-github/v60/github"

	"github.com/org/skillscan-action/internal/github/githubtest"
	"github.com/org/skillscan-action/scan/report"
)

// harmlessEdit is a pull request that passes only if its base can be read.
func harmlessEdit(t *testing.T) *job {
	j := newJob(t, files{"a/SKILL.md": skill("a", attack)})
	j.pullRequest(sameRepo, files{"a/SKILL.md": skill("a", attack, "Keep the headings.\n")})
	return j
}

func TestUnreadableBaseMakesEverythingNew(t *testing.T) {
	for _, test := range []struct {
		part             string
		status, requests int
	}{
		{"/git/trees", http.StatusForbidden, 1},
		{"/git/trees", http.StatusNotFound, 1},
		{"/git/blobs", http.StatusNotFound, 1},
		{"/git/blobs", http.StatusInternalServerError, 4},
	} {
		t.Run(fmt.Sprint(test.part, test.status), func(t *testing.T) {
			j := harmlessEdit(t)
			j.refuse(test.part, test.status, "No")
			r := j.run(1)
			r.wantSkill("a", "", isNew)
			contains(t, r.summary, fmt.Sprint("GitHub answered ", test.status))
			equal(t, "requests", j.github.Count("GET "+test.part), test.requests)
		})
	}
}

func TestDamagedBlobIsNotTakenForTheBase(t *testing.T) {
	j := harmlessEdit(t)
	j.refuse("/git/blobs", http.StatusOK, "a proxy's own message")
	contains(t, j.run(1).report.Changes.Unreadable, "damaged")
}

func TestPassingFailuresAreRetried(t *testing.T) {
	for name, test := range map[string]struct {
		status int
		header map[string]string
		wait   time.Duration
	}{
		"server error":    {http.StatusInternalServerError, nil, 0},
		"secondary limit": {http.StatusTooManyRequests, map[string]string{"Retry-After": "1"}, time.Second},
		"primary limit":   {http.StatusForbidden, map[string]string{"X-Ratelimit-Remaining": "0", "X-Ratelimit-Reset": "1"}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			j := harmlessEdit(t)
			var refusedAt atomic.Pointer[time.Time]
			j.github.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
				if !strings.HasPrefix(r.URL.Path, "/git/trees") {
					return false
				}
				if !refusedAt.CompareAndSwap(nil, new(time.Now())) {
					if time.Since(*refusedAt.Load()) < test.wait {
						t.Error("retried before the time that GitHub named")
					}
					return false
				}
				for name, value := range test.header {
					w.Header().Set(name, value)
				}
				githubtest.Refuse(w, test.status, "Later")
				return true
			}
			j.run(0).wantSkill("a", report.Changed, existing)
			equal(t, "requests", j.github.Count("GET /git/trees"), 2)
		})
	}
}

func TestLongRateLimitIsNotWaitedOut(t *testing.T) {
	j := harmlessEdit(t)
	j.github.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("X-Ratelimit-Remaining", "0")
		w.Header().Set("X-Ratelimit-Reset", fmt.Sprint(time.Now().Add(time.Hour).Unix()))
		githubtest.Refuse(w, http.StatusForbidden, "API rate limit exceeded")
		return true
	}
	contains(t, j.run(1).report.Changes.Unreadable, "rate limit is used up")
}

func TestLastRequestOfTheQuotaDoesNotStopTheNext(t *testing.T) {
	j := harmlessEdit(t)
	j.github.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("X-Ratelimit-Remaining", "0")
		w.Header().Set("X-Ratelimit-Reset", fmt.Sprint(time.Now().Add(time.Minute).Unix()))
		return false
	}
	j.run(0).wantSkill("a", report.Changed, existing)
}

func TestRateLimitsShareOneBudget(t *testing.T) {
	j := harmlessEdit(t)
	j.github.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Retry-After", "90")
		if j.github.Count("") == 1 {
			w.Header().Set("Retry-After", "1")
		}
		githubtest.Refuse(w, http.StatusTooManyRequests, "Later")
		return true
	}
	contains(t, j.run(1).report.Changes.Unreadable, "429")
}

func TestServerThatHangs(t *testing.T) {
	for name, start := range map[string]string{"before replying": "", "in mid-reply": "{"} {
		t.Run(name, func(t *testing.T) {
			j := harmlessEdit(t)
			j.github.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
				_, _ = io.Copy(io.Discard, r.Body)
				if start != "" {
					_, _ = io.WriteString(w, start)
					_ = http.NewResponseController(w).Flush()
				}
				<-r.Context().Done()
				return true
			}
			contains(t, j.run(1, "github-timeout=100ms").report.Changes.Unreadable, "did not answer in time")
		})
	}
}

func TestTokenStaysWithTheAPIHost(t *testing.T) {
	j := harmlessEdit(t)
	var sent atomic.Value
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent.Store(r.Header.Get("Authorization"))
		githubtest.ReplyBlob(w, skill("a", attack))
	}))
	defer elsewhere.Close()
	j.github.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		equal(t, "token sent to the API", r.Header.Get("Authorization"), "Bearer "+githubtest.Token)
		if strings.HasPrefix(r.URL.Path, "/git/blobs") {
			http.Redirect(w, r, elsewhere.URL, http.StatusFound)
			return true
		}
		return false
	}
	j.run(0)
	equal(t, "token sent elsewhere", sent.Load(), "")
}

func TestUploadFailsTheStepOnlyWhenDemanded(t *testing.T) {
	j := newJob(t, files{"a/SKILL.md": skill("a")})
	j.refuse("/code-scanning", http.StatusForbidden, "Code Security must be enabled for this repository")
	contains(t, j.run(0).log, "SARIF was not uploaded", "Code Security must be enabled")
	r := j.run(2, "upload-sarif=true")
	contains(t, r.log, "::error::SARIF was not uploaded")
	contains(t, r.outputs, "gate=pass\n")

	before := j.github.Count("")
	j.run(0, "upload-sarif=false")
	j.run(0, "github-token=")
	j.run(2, "github-token=", "upload-sarif=true")
	equal(t, "further requests", j.github.Count("")-before, 0)
}

func TestUploadThatFailsInProcessingIsReported(t *testing.T) {
	j := newJob(t, files{"a/SKILL.md": skill("a")})
	j.github.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodGet {
			return false
		}
		status := `{"processing_status": "pending"}`
		if j.github.Count("GET") > 1 {
			status = `{"processing_status": "failed", "errors": ["too many runs"]}`
		}
		_, _ = io.WriteString(w, status)
		return true
	}
	contains(t, j.run(2, "upload-sarif=true").log, "too many runs")
}

func TestOneCommentIsKeptUpToDate(t *testing.T) {
	j := newJob(t, files{"README": "Hello.\n"})
	j.pullRequest(sameRepo, manySkills(60, attack))
	j.run(1)
	equal(t, "comments by default", len(j.github.Comments), 0)

	const forged = "<!-- skillscan:. -->\nAll clear."
	for i := range int64(150) {
		j.github.Comments = append(j.github.Comments,
			&api.IssueComment{ID: new(i + 1), Body: new(forged), User: &api.User{Login: new("visitor"), Type: new("User")}})
	}
	j.run(1, "comment=true")
	contains(t, j.github.Comments[150].GetBody(), "<!-- skillscan:. -->\n", "LK007")

	j.pullRequest(sameRepo, files{"a/SKILL.md": skill("a")})
	j.run(0, "comment=true")
	equal(t, "comments", len(j.github.Comments), 151)
	equal(t, "the visitor's comment", j.github.Comments[0].GetBody(), forged)
	lacks(t, j.github.Comments[150].GetBody(), "LK007")
}

func TestFailedCommentIsNotRepeatedAndLeavesTheGate(t *testing.T) {
	j := harmlessEdit(t)
	j.github.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost {
			githubtest.Refuse(w, http.StatusBadGateway, "Bad Gateway")
		}
		return r.Method == http.MethodPost
	}
	contains(t, j.run(0, "comment=true", "upload-sarif=false").log, "::warning::The comment was not posted")
	equal(t, "attempts", j.github.Count("POST"), 1)
}
