package server

import (
	"bytes"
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
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/org/skillscan-action/internal/input/remote"
	"github.com/org/skillscan-action/scan"
)

//go:embed openapi.json
var openAPI string

// What the requests under way may hold between them. Others wait their turn.
const (
	bodyBytes = 4 * maxBody
	// leastBody is what any request counts as, which bounds their number.
	leastBody = bodyBytes / 512
	// Each download may unpack to 512 MiB.
	downloads = 2
	queueWait = 30 * time.Second
)

type handler struct {
	config  Config
	profile *scan.Profile
	fetcher *remote.Fetcher
	log     *log.Logger

	bodies, downloads, scans *semaphore.Weighted
}

// NewHandler returns the service without a listener.
func NewHandler(config Config) (http.Handler, error) {
	config.Token = strings.TrimSpace(config.Token)
	h := &handler{
		config: config, fetcher: remote.New(config.Network), log: config.logger(),
		bodies: semaphore.NewWeighted(bodyBytes), downloads: semaphore.NewWeighted(downloads),
		scans: semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))),
	}
	// One profile serves all: a caller chooses the names, and so must not choose the policy.
	var err error
	if config.Profile == nil {
		h.profile, err = scan.NewProfile(scan.RuleConfig{}, scan.Limits{})
	} else if h.profile, err = config.Profile("."); err == nil && h.profile == nil {
		err = errors.New("the policy excludes every skill")
	}
	if err != nil {
		return nil, err
	}

	mux := http.NewServeMux()
	mux.HandleFunc("GET /health", document(`{"status":"ok"}`+"\n"))
	mux.HandleFunc("GET /openapi.json", document(openAPI))
	mux.HandleFunc("POST /v1/scan", h.scanning(config.Reviewer != nil && config.Reviewer.Active()))
	mux.HandleFunc("POST /v1/scan/static", h.scanning(false))
	return mux, nil
}

func document(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, text)
	}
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
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if err := h.serve(ctx, w, r, withReview); err != nil {
			h.fail(ctx, w, err)
		}
	}
}

func (h *handler) serve(ctx context.Context, w http.ResponseWriter, r *http.Request, withReview bool) error {
	if err := h.authorize(r); err != nil {
		return err
	}
	if r.ContentLength > maxBody {
		return invalid(errTooLarge)
	}
	size := max(r.ContentLength, leastBody)
	if r.ContentLength < 0 {
		size = maxBody
	}
	if err := takeTurn(ctx, h.bodies, size); err != nil {
		return err
	}
	defer func() { h.bodies.Release(size) }()
	body := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	switch _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxBody)); {
	case errors.As(err, new(*http.MaxBytesError)):
		return invalid(errTooLarge)
	case err != nil:
		return invalid(errors.New("the body did not arrive whole, or in time"))
	}
	held := max(int64(body.Len()), leastBody) // a chunked body's size is known only now
	h.bodies.Release(size - held)
	size = held

	req, err := decodeRequest(body.Bytes())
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

// authorize asks for the token. Without one, the only guard is that callers
// are on this machine, so web pages that a browser here has open are kept out.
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

// takeTurn waits for a share of something bounded.
func takeTurn(ctx context.Context, of *semaphore.Weighted, share int64) error {
	if of.TryAcquire(share) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, queueWait)
	defer cancel()
	if of.Acquire(ctx, share) != nil {
		return &problem{http.StatusServiceUnavailable, "the server is busy"}
	}
	return nil
}
