// Package github is the Action's use of GitHub's REST API: commits, pull
// requests, code scanning and comments.
package github

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	api "github.com/google/go-github/v60/github"
	"github.com/hashicorp/go-retryablehttp"
)

const (
	retries = 3
	// longestWait is how long rate limits may hold a run up, all together.
	longestWait = 90 * time.Second
	// A whole reply may take this many times as long as its first byte.
	bodyPatience = 4
)

// Config says which repository to reach, and how.
type Config struct {
	// URL is the root of the API; on GitHub Enterprise Server it ends in /api/v3.
	URL string
	// Repository reads "owner/name".
	Repository string
	// OnlyUpstream says that there is no Repository, because the client is only used for Upstream.
	OnlyUpstream bool
	Token        string
	// Timeout is how long to wait for a reply to begin.
	Timeout time.Duration
}

// Client reaches one repository.
type Client struct {
	api         *api.Client
	owner, repo string
	timeouts    atomic.Int32
	// budget is set if the repository is a stranger's.
	budget *budget

	mu sync.Mutex
	// waited is the time given to rate limits, up to resume.
	waited time.Duration
	resume time.Time
}

// New sends nothing. A run may never need the API, so a faulty configuration
// fails each request instead.
func New(config Config) *Client {
	c := &Client{}
	c.owner, c.repo, _ = strings.Cut(config.Repository, "/")
	root, err := url.Parse(strings.TrimRight(config.URL, "/") + "/")
	if err != nil || root.Host == "" || c.repo == "" && !config.OnlyUpstream {
		c.api = api.NewClient(&http.Client{Transport: unconfigured{}})
		return c
	}

	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DialContext = (&net.Dialer{Timeout: config.Timeout}).DialContext
	transport.ResponseHeaderTimeout = config.Timeout
	transport.MaxIdleConnsPerHost = parallelRequests
	retrying := &retryablehttp.Client{
		HTTPClient:   &http.Client{Transport: signer{root, config.Token, transport}, Timeout: bodyPatience * config.Timeout},
		RetryMax:     retries,
		RetryWaitMin: 250 * time.Millisecond,
		RetryWaitMax: 4 * time.Second,
		CheckRetry:   c.shouldRetry,
		Backoff:      backoff,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	c.api = api.NewClient(&http.Client{Transport: quotaHider{&retryablehttp.RoundTripper{Client: retrying}}})
	c.api.BaseURL, c.api.UserAgent = root, "skillscan"
	return c
}

type unconfigured struct{}

func (unconfigured) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("GITHUB_API_URL or GITHUB_REPOSITORY is unset or malformed")
}

// signer adds the token to requests for the API's host, and to no redirect elsewhere.
type signer struct {
	root  *url.URL
	token string
	next  http.RoundTripper
}

func (s signer) RoundTrip(request *http.Request) (*http.Response, error) {
	if s.token != "" && request.URL.Scheme == s.root.Scheme && request.URL.Host == s.root.Host {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	return s.next.RoundTrip(request)
}

// quotaHider keeps the API library from seeing that a reply took the last of
// the quota. It would fail the next request at once, however soon the reset.
type quotaHider struct{ next http.RoundTripper }

func (q quotaHider) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := q.next.RoundTrip(request)
	if err == nil && response.StatusCode != http.StatusForbidden {
		response.Header.Del("X-Ratelimit-Reset")
	}
	return response, err
}

// notIdempotent marks a request's context: it is repeated only if it was certainly refused.
type notIdempotent struct{}

func (c *Client) shouldRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if wait, limited := rateLimit(response); limited {
		return c.affords(wait), nil
	}
	// One time-out in a run may be chance. After that, the server is not worth the wait.
	if ctx.Value(notIdempotent{}) != nil || isTimeout(err) && c.timeouts.Add(1) > 1 {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

// affords reports whether the run can wait this long. Requests that wait side by side count once.
func (c *Client) affords(wait time.Duration) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	extra := wait - max(time.Until(c.resume), 0)
	if c.waited+extra > longestWait {
		return false
	}
	if extra > 0 {
		c.waited, c.resume = c.waited+extra, time.Now().Add(wait)
	}
	return true
}

func backoff(shortest, longest time.Duration, attempt int, response *http.Response) time.Duration {
	if wait, limited := rateLimit(response); limited {
		return wait
	}
	return min(retryablehttp.DefaultBackoff(shortest, longest, attempt, response), longestWait)
}

// rateLimit reports whether a reply is a rate limit, and how long GitHub asks us to wait.
func rateLimit(response *http.Response) (time.Duration, bool) {
	if response == nil || response.StatusCode != http.StatusForbidden && response.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	reset, err := strconv.ParseInt(response.Header.Get("X-Ratelimit-Reset"), 10, 64)
	if err == nil && response.Header.Get("X-Ratelimit-Remaining") == "0" {
		return max(time.Until(time.Unix(reset, 0)), 0), true
	}
	return time.Minute, response.StatusCode == http.StatusTooManyRequests || bytes.Contains(peek(response), []byte("rate limit"))
}

// peek returns the start of a reply's body, and leaves it to be read again.
func peek(response *http.Response) []byte {
	start, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(start))
	return start
}

func isTimeout(err error) bool {
	timeout, ok := errors.AsType[net.Error](err)
	return ok && timeout.Timeout()
}

// plain words an error of the API library for a person.
func plain(err error) error {
	if refused, ok := errors.AsType[*api.ErrorResponse](err); ok {
		status := refused.Response.StatusCode
		return fmt.Errorf("GitHub answered %d: %s", status, cmp.Or(refused.Message, http.StatusText(status)))
	}
	if limit, ok := errors.AsType[*api.RateLimitError](err); ok {
		return fmt.Errorf("the token's rate limit is used up until %s", limit.Rate.Reset.UTC().Format("15:04 MST"))
	}
	if limit, ok := errors.AsType[*api.AbuseRateLimitError](err); ok {
		return errors.New("GitHub's secondary rate limit was reached: " + limit.Message)
	}
	if isTimeout(err) {
		return errors.New("GitHub did not answer in time")
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("GitHub could not be reached: %w", failed.Err)
	}
	return err
}
