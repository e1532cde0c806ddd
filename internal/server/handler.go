package server

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	_ "embed" // for the OpenAPI document
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/org/skillscan-action/internal/input/remote"
	"github.com/org/skillscan-action/scan"
)

//go:embed openapi.json
var openAPI string

// Limits on the requests that run at once. Others wait for at most queueWait.
const (
	maxRequests = 512
	// maxDownloads is low because each download may unpack to 512 MiB.
	maxDownloads = 2
	queueWait    = 30 * time.Second
)

type handler struct {
	config  Config
	profile *scan.Profile
	fetcher *remote.Fetcher
	log     *log.Logger

	endpoints                  map[string]endpoint
	bodies                     bodyMemory
	requests, downloads, scans *semaphore.Weighted
}

// NewHandler returns the service without a listener.
func NewHandler(config Config) (http.Handler, error) {
	config.Token = strings.TrimSpace(config.Token)
	h := &handler{
		config: config, fetcher: remote.New(config.Network), log: config.logger(),
		bodies: newBodyMemory(), requests: semaphore.NewWeighted(maxRequests), downloads: semaphore.NewWeighted(maxDownloads),
		scans: semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))),
	}
	// All requests get the same profile. A caller chooses the file names, so names must not select the policy.
	var err error
	if config.Profile == nil {
		h.profile, err = scan.NewProfile(scan.RuleConfig{}, scan.Limits{})
	} else if h.profile, err = config.Profile("."); err == nil && h.profile == nil {
		err = errors.New("the policy excludes every skill")
	}
	if err != nil {
		return nil, err
	}

	reading, posting := []string{http.MethodGet, http.MethodHead}, []string{http.MethodPost}
	h.endpoints = map[string]endpoint{
		"/health":         {reading, document(`{"status":"ok"}` + "\n")},
		"/openapi.json":   {reading, document(openAPI)},
		"/v1/scan":        {posting, h.scanning(config.Reviewer != nil && config.Reviewer.Active())},
		"/v1/scan/static": {posting, h.scanning(false)},
	}
	return h, nil
}

type endpoint struct {
	methods []string
	serve   http.HandlerFunc
}

// ServeHTTP finds the endpoint itself, because http.ServeMux writes its errors as plain text.
func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	switch e, found := h.endpoints[r.URL.Path]; {
	case !found:
		h.fail(r.Context(), w, &problem{http.StatusNotFound, "there is no such endpoint: GET /openapi.json lists them"})
	case !slices.Contains(e.methods, r.Method):
		w.Header().Set("Allow", strings.Join(e.methods, ", "))
		h.fail(r.Context(), w, &problem{http.StatusMethodNotAllowed, "this endpoint needs the method " + e.methods[0]})
	default:
		e.serve(w, r)
	}
}

func document(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
}

// problem is a failure that the client is told about.
type problem struct {
	status  int
	Message string `json:"error"`
}

func (p *problem) Error() string { return p.Message }

func invalid(err error) error { return &problem{http.StatusUnprocessableEntity, err.Error()} }

func (h *handler) scanning(withReview bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		if err := h.serve(ctx, w, r, withReview); err != nil {
			h.fail(ctx, w, err)
		}
	}
}

func (h *handler) serve(ctx context.Context, w http.ResponseWriter, r *http.Request, withReview bool) error {
	if err := h.authorize(r); err != nil {
		return err
	}
	body, release, err := h.bodies.read(ctx, w, r)
	defer release()
	if err != nil {
		return err
	}
	if err := takeTurn(ctx, h.requests); err != nil {
		return err
	}
	defer h.requests.Release(1)
	req, err := decodeRequest(body)
	if err != nil {
		return invalid(err)
	}
	skill, err := h.judge(ctx, req, withReview)
	if err != nil {
		return err
	}
	_ = json.NewEncoder(w).Encode(skill) // only a client that has left makes it fail
	return nil
}

func (h *handler) fail(ctx context.Context, w http.ResponseWriter, err error) {
	var p *problem
	switch {
	case errors.As(err, &p):
	case ctx.Err() != nil:
		p = &problem{http.StatusServiceUnavailable, "the scan timed out"}
	default:
		h.log.Printf("a scan failed: %q", err)
		p = &problem{http.StatusInternalServerError, "the scan failed"}
	}
	switch p.status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "5")
	}
	w.WriteHeader(p.status)
	_ = json.NewEncoder(w).Encode(p) // only a client that has left makes it fail
}

// authorize checks the token. A server without one trusts the programs on this
// machine, so it must refuse web pages that run in a browser on this machine.
func (h *handler) authorize(r *http.Request) error {
	if h.config.Token == "" {
		if !isLoopback((&url.URL{Host: r.Host}).Hostname()) || new(http.CrossOriginProtection).Check(r) != nil {
			return &problem{http.StatusForbidden, "without " + TokenVariable + ", the server answers only programs that call it by a loopback address"}
		}
		return nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given, wanted := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(h.config.Token))
	if subtle.ConstantTimeCompare(given[:], wanted[:]) != 1 || !strings.EqualFold(scheme, "Bearer") {
		return &problem{http.StatusUnauthorized, "the bearer token is missing or wrong"}
	}
	return nil
}

// takeTurn acquires a semaphore, or tells the client that the server is busy.
func takeTurn(ctx context.Context, of *semaphore.Weighted) error {
	if of.TryAcquire(1) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, queueWait)
	defer cancel()
	if of.Acquire(ctx, 1) != nil {
		return &problem{http.StatusServiceUnavailable, "the server is busy"}
	}
	return nil
}
