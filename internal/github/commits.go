package github

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"path"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/org/skillscan-action/internal/input/commit"
)

const (
	parallelRequests = 8
	// Past this many blobs, one archive costs less of the token's 1,000 requests an hour.
	manyBlobs = 100
	// maxBlob is the largest blob that the API serves.
	maxBlob = 100 << 20
)

// Parents returns a commit's parents, in order.
func (c *Client) Parents(ctx context.Context, id string) ([]string, error) {
	found, _, err := c.api.Git.GetCommit(ctx, c.owner, c.repo, id)
	if err != nil {
		return nil, plain(err)
	}
	var parents []string
	for _, parent := range found.Parents {
		parents = append(parents, parent.GetSHA())
	}
	return parents, nil
}

// Tree implements commit.Store.
func (c *Client) Tree(ctx context.Context, id string) ([]commit.Entry, error) {
	return c.list(ctx, id, "")
}

// list asks for a whole tree, and if that is too large, for each of its folders.
func (c *Client) list(ctx context.Context, id, dir string) ([]commit.Entry, error) {
	tree, _, err := c.api.Git.GetTree(ctx, c.owner, c.repo, id, true)
	byFolder := tree.GetTruncated()
	if byFolder && c.budget == nil {
		tree, _, err = c.api.Git.GetTree(ctx, c.owner, c.repo, id, false)
	}
	if err != nil {
		return nil, plain(err)
	}
	if tree.GetTruncated() {
		return nil, fmt.Errorf("the folder %q has more entries than GitHub lists", path.Clean(dir))
	}
	var entries []commit.Entry
	for _, entry := range tree.Entries {
		name := path.Join(dir, entry.GetPath())
		if entry.GetType() != "tree" {
			entries = append(entries, commit.Entry{Path: name, Mode: entry.GetMode(), ID: entry.GetSHA(), Size: int64(entry.GetSize())})
		} else if byFolder {
			below, err := c.list(ctx, entry.GetSHA(), name)
			if err != nil {
				return nil, err
			}
			entries = append(entries, below...)
		}
	}
	return entries, nil
}

// Blobs implements commit.Store.
func (c *Client) Blobs(ctx context.Context, commitID string, ids []string) (map[string][]byte, error) {
	blobs := map[string][]byte{}
	if len(ids) > manyBlobs || c.budget != nil && len(ids) > manyUpstreamBlobs {
		blobs = c.archived(ctx, commitID, ids)
	}
	var missing []string
	for _, id := range ids {
		if _, ok := blobs[id]; !ok {
			missing = append(missing, id)
		}
	}
	if err := c.budget.spend(len(missing), 0); err != nil {
		return nil, err
	}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for _, id := range missing {
		group.Go(func() error {
			blob, _, err := c.api.Git.GetBlob(ctx, c.owner, c.repo, id)
			if err != nil {
				return plain(err)
			}
			mu.Lock()
			defer mu.Unlock()
			blobs[id], err = base64.StdEncoding.DecodeString(blob.GetContent())
			return cmp.Or(err, c.budget.spend(0, len(blobs[id])))
		})
	}
	return blobs, group.Wait()
}

// archived returns those of the blobs that it finds in the commit's archive.
// An archive may omit or rewrite files, so they are recognised by content alone.
func (c *Client) archived(ctx context.Context, commitID string, ids []string) map[string][]byte {
	blobs, wanted := map[string][]byte{}, map[string]bool{}
	for _, id := range ids {
		wanted[id] = true
	}
	request, err := c.api.NewRequest(http.MethodGet, fmt.Sprintf("repos/%s/%s/tarball/%s", c.owner, c.repo, commitID), nil)
	if err != nil {
		return blobs
	}
	response, err := c.api.BareDo(ctx, request)
	if err != nil {
		return blobs
	}
	defer response.Body.Close()
	unzipped, err := gzip.NewReader(c.budget.limit(response.Body, largestArchive))
	if err != nil {
		return blobs
	}
	archive := tar.NewReader(c.budget.limit(unzipped, largestUnpacked))
	for len(blobs) < len(ids) {
		if _, err := archive.Next(); err != nil {
			break
		}
		data, _ := io.ReadAll(io.LimitReader(archive, maxBlob))
		if id := commit.BlobID(data, len(commitID)); wanted[id] {
			blobs[id] = data
		}
	}
	return blobs
}
