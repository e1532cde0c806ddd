// Package web is the HTTP behaviour that every client shares: time-outs,
// retries, bounded replies, and no redirect unless it is asked for.
package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// Options adapt a client.
type Options struct {
	// Timeout bounds one attempt, the reply's body included.
	Timeout time.Duration
	// Wait is the pause before the first retry, which then doubles. Zero means a second.
	Wait time.Duration
	// Transport is nil for the standard one, which obeys HTTPS_PROXY.
	Transport http.RoundTripper
}

const (
	retries = 2
	// longestWait bounds what a Retry-After header can ask for.
	longestWait = time.Minute
)

// Errors that callers tell apart.
var (
	// ErrRefused marks a request that we decline to make. It is never retried.
	ErrRefused = errors.New("refused")
	// ErrTooLarge marks a reply past its limit.
	ErrTooLarge = errors.New("too large")
)

// NewClient returns a client that retries broken connections, rate limits and
// server errors, but not time-outs. It follows no redirect, since that could
// carry a key to another host, until its CheckRedirect is replaced.
func NewClient(opts Options) *http.Client {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	retrying := &retryablehttp.Client{
		HTTPClient:   &http.Client{Timeout: opts.Timeout, Transport: opts.Transport, CheckRedirect: stay},
		RetryMax:     retries,
		RetryWaitMin: cmp.Or(opts.Wait, time.Second),
		RetryWaitMax: longestWait,
		CheckRetry:   worthRetrying,
		ErrorHandler: lastOutcome,
		Backoff: func(shortest, longest time.Duration, attempt int, resp *http.Response) time.Duration {
			return min(retryablehttp.DefaultBackoff(shortest, longest, attempt, resp), longest)
		},
	}
	return &http.Client{Transport: &retryablehttp.RoundTripper{Client: retrying}, CheckRedirect: stay}
}

func worthRetrying(ctx context.Context, resp *http.Response, err error) (bool, error) {
	var unknownHost *net.DNSError
	switch {
	case errors.Is(err, ErrRefused), timedOut(err), errors.As(err, &unknownHost) && unknownHost.IsNotFound:
		return false, nil
	case err == nil && resp.StatusCode == http.StatusRequestTimeout:
		return true, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, resp, err)
}

// lastOutcome gives the caller the last attempt's reply or an error, never both.
func lastOutcome(resp *http.Response, err error, _ int) (*http.Response, error) {
	if err != nil && resp != nil {
		resp.Body.Close()
		return nil, err
	}
	return resp, err
}

func timedOut(err error) bool {
	var timeout net.Error
	return errors.As(err, &timeout) && timeout.Timeout()
}

// Cause returns a client's error in a form for a person to read. It leaves out the URL, whose query may hold a secret.
func Cause(err error) error {
	var request *url.Error
	switch {
	case timedOut(err):
		return errors.New("timed out")
	case errors.As(err, &request):
		return request.Err
	}
	return err
}

// Read returns all of a body, or ErrTooLarge if it is longer than limit.
func Read(body io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, limit+1))
	if int64(len(data)) > limit {
		return nil, ErrTooLarge
	}
	return data, Cause(err)
}

// StatusError is a reply other than 200.
type StatusError struct {
	Code int
	// Body is the server's own text, and so is left out of Error.
	Body []byte
}

func (e *StatusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.Code, http.StatusText(e.Code)))
}

// PostJSON sends a request as JSON and decodes the reply.
func PostJSON[Request, Reply any](ctx context.Context, client *http.Client, address string, header http.Header, request Request, reply *Reply) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return Cause(err)
	}
	maps.Copy(req.Header, header)
	req.Header.Set("Content-Type", "application/json")
	return receiveJSON(client, req, reply)
}

// GetJSON fetches an address and decodes the reply.
func GetJSON[Reply any](ctx context.Context, client *http.Client, address string, reply *Reply) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return Cause(err)
	}
	return receiveJSON(client, req, reply)
}

func receiveJSON[Reply any](client *http.Client, req *http.Request, reply *Reply) error {
	const replyLimit = 16 << 20
	req.Header.Set("User-Agent", "skillscan")
	resp, err := client.Do(req)
	if err != nil {
		return Cause(err)
	}
	defer resp.Body.Close()
	data, err := Read(resp.Body, replyLimit)
	if resp.StatusCode != http.StatusOK {
		return &StatusError{resp.StatusCode, data}
	}
	if err == nil {
		err = json.Unmarshal(data, reply)
	}
	if err != nil {
		return fmt.Errorf("unreadable reply: %w", err)
	}
	return nil
}
