package github

import (
	"context"
	"strings"
	"sync"

	api "github.com/google/go-github/v60/github"
)

// PullRequest is a pull request as events and the API describe it.
type PullRequest = api.PullRequest

// PullRequest looks a pull request up by number.
func (c *Client) PullRequest(ctx context.Context, number int) (*PullRequest, error) {
	pull, _, err := c.api.PullRequests.Get(ctx, c.owner, c.repo, number)
	return pull, plain(err)
}

// PullRequestsFrom lists the open pull requests from a branch of an owner's repository.
func (c *Client) PullRequestsFrom(ctx context.Context, owner, branch string) ([]*PullRequest, error) {
	pulls, _, err := c.api.PullRequests.List(ctx, c.owner, c.repo, &api.PullRequestListOptions{Head: owner + ":" + branch})
	return pulls, plain(err)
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
