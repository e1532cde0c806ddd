package github

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	api "github.com/google/go-github/v60/github"
)

const (
	maxGzippedSARIF = 10_000_000
	// The status is asked for at once, then after 1, 2, 4… seconds, up to this wait.
	longestPoll = 16 * time.Second
	// An upload can be unknown for a moment, and for good to a token that may not read it.
	longestUnknown = 2 * time.Second
)

// UploadSARIF sends a log to code scanning as the analysis of a commit on a
// ref, and reports whether GitHub was seen to finish processing it.
func (c *Client) UploadSARIF(ctx context.Context, commitID, ref string, log []byte) (processed bool, err error) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, err = zipper.Write(log)
	if err := errors.Join(err, zipper.Close()); err != nil {
		return false, err
	}
	if packed.Len() > maxGzippedSARIF {
		return false, errors.New("it is over GitHub's limit of 10 MB compressed; split the scan by path")
	}
	receipt, _, err := c.api.CodeScanning.UploadSarif(ctx, c.owner, c.repo, &api.SarifAnalysis{
		CommitSHA: &commitID, Ref: &ref, ToolName: new("skillscan"),
		Sarif: new(base64.StdEncoding.EncodeToString(packed.Bytes())),
	})
	if err != nil || receipt.GetID() == "" {
		return false, plain(err)
	}
	return c.awaitProcessing(ctx, receipt.GetID())
}

func (c *Client) awaitProcessing(ctx context.Context, id string) (processed bool, err error) {
	request, err := c.api.NewRequest(http.MethodGet, fmt.Sprintf("repos/%s/%s/code-scanning/sarifs/%s", c.owner, c.repo, url.PathEscape(id)), nil)
	if err != nil {
		return false, err
	}
	for wait := time.Second; ; wait *= 2 {
		// The library's own type for this reply leaves out the errors.
		var status struct {
			Processing string   `json:"processing_status"`
			Errors     []string `json:"errors"`
		}
		response, _ := c.api.Do(ctx, request, &status)
		pending := status.Processing == "pending" || response != nil && response.StatusCode == http.StatusNotFound && wait <= longestUnknown
		if status.Processing == "failed" {
			return false, errors.New("GitHub could not process it: " + strings.Join(status.Errors, "; "))
		}
		if !pending || wait > longestPoll {
			return status.Processing == "complete", nil
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}
