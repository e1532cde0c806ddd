package github

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"

	api "github.com/google/go-github/v60/github"
)

// PullRequest holds the fields that we use of a pull request in an event or an API reply.
// go-github's own type decodes every field, and fails on a repository with a multi-select custom property.
type PullRequest struct {
	Number int       `json:"number"`
	Head   BranchTip `json:"head"`
	Base   BranchTip `json:"base"`
	User   struct {
		Login string `json:"login"`
	} `json:"user"`
	MergeCommitSHA string `json:"merge_commit_sha"`
}

// BranchTip is one side of a pull request. Repo.ID is 0 if the repository has been deleted.
type BranchTip struct {
	SHA  string `json:"sha"`
	Repo struct {
		ID int64 `json:"id"`
	} `json:"repo"`
}

// PullRequest looks a pull request up by number.
func (c *Client) PullRequest(ctx context.Context, number int) (*PullRequest, error) {
	pull, err := getPulls[PullRequest](ctx, c, "/"+strconv.Itoa(number))
	return &pull, err
}

// PullRequestsFrom lists the open pull requests from a branch of an owner's repository.
func (c *Client) PullRequestsFrom(ctx context.Context, owner, branch string) ([]*PullRequest, error) {
	return getPulls[[]*PullRequest](ctx, c, "?head="+url.QueryEscape(owner+":"+branch))
}

func getPulls[Reply any](ctx context.Context, c *Client, suffix string) (reply Reply, err error) {
	request, err := c.api.NewRequest(http.MethodGet, "repos/"+c.owner+"/"+c.repo+"/pulls"+suffix, nil)
	if err == nil {
		_, err = c.api.Do(ctx, request, &reply)
	}
	return reply, plain(err)
}

// Comment keeps one comment of ours on a pull request: the one that starts with marker.
func (c *Client) Comment(ctx context.Context, number int, marker, body string) error {
	existing, err := c.ownComment(ctx, number, marker)
	if err != nil {
		return plain(err)
	}
	comment := &api.IssueComment{Body: new(marker + body)}
	switch {
	case existing == nil:
		_, _, err = c.api.Issues.CreateComment(context.WithValue(ctx, notIdempotent{}, true), c.owner, c.repo, number, comment)
	case existing.GetBody() != comment.GetBody():
		_, _, err = c.api.Issues.EditComment(ctx, c.owner, c.repo, existing.GetID(), comment)
	}
	return plain(err)
}

// ownComment checks the author too, because anybody can type the marker.
func (c *Client) ownComment(ctx context.Context, number int, marker string) (*api.IssueComment, error) {
	// GitHub names the user behind a personal token, and refuses to name an app.
	login := sync.OnceValue(func() string {
		user, _, _ := c.api.Users.Get(ctx, "")
		return user.GetLogin()
	})
	isUs := func(author *api.User) bool {
		if author.GetLogin() == "github-actions[bot]" {
			return true
		}
		if login() == "" {
			return author.GetType() == "Bot"
		}
		return author.GetLogin() == login()
	}
	options := &api.IssueListCommentsOptions{ListOptions: api.ListOptions{PerPage: 100}}
	for {
		comments, response, err := c.api.Issues.ListComments(ctx, c.owner, c.repo, number, options)
		if err != nil {
			return nil, err
		}
		for _, comment := range comments {
			if strings.HasPrefix(comment.GetBody(), marker) && isUs(comment.GetUser()) {
				return comment, nil
			}
		}
		if response.NextPage <= options.Page {
			return nil, nil
		}
		options.Page = response.NextPage
	}
}
