package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/org/skillscan-action/internal/input/commit"
)

// Limits on one commit of a stranger's repository.
const (
	largestArchive  = 100 << 20
	largestUnpacked = 512 << 20
	// mostBlobs may be fetched one by one, when the archive is too large or leaves them out.
	mostBlobs = 100
	// Past this many blobs, the archive is tried first. A run may read many repositories with one token.
	manyUpstreamBlobs = 4
)

// Upstream opens another repository, named as owner/name, and returns the commit that a revision names there.
// It refuses a repository that is not public: a fork chooses the name, and the token may be able to read more than the fork can.
func (c *Client) Upstream(ctx context.Context, repository, revision string) (commit.Store, string, error) {
	other := &Client{api: c.api, budget: &budget{}}
	other.owner, other.repo, _ = strings.Cut(repository, "/")
	about, response, err := c.api.Repositories.Get(ctx, other.owner, other.repo)
	// A private repository gets the same words as a missing one, so that a fork cannot learn which exist.
	if response != nil && response.StatusCode == http.StatusNotFound ||
		err == nil && (about.GetPrivate() || about.Visibility != nil && about.GetVisibility() != "public") {
		return nil, "", errors.New("GitHub has no such public repository")
	}
	if err == nil && !commit.IsID(revision) {
		if revision, _, err = c.api.Repositories.GetCommitSHA1(ctx, other.owner, other.repo, revision, ""); err == nil && !commit.IsID(revision) {
			err = errors.New("GitHub did not answer with a commit")
		}
	}
	return other, revision, plain(err)
}

// budget counts what has been fetched from a stranger's repository. A nil budget has no limits.
type budget struct{ blobs, bytes atomic.Int64 }

func (b *budget) spend(blobs, bytes int) error {
	if b != nil && (b.blobs.Add(int64(blobs)) > mostBlobs || b.bytes.Add(int64(bytes)) > largestUnpacked) {
		return fmt.Errorf("its archive is missing or larger than %d MB, and it is too large to fetch file by file", largestArchive>>20)
	}
	return nil
}

func (b *budget) limit(r io.Reader, most int64) io.Reader {
	if b == nil {
		return r
	}
	return io.LimitReader(r, most)
}
