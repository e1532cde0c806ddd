package action

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/github"
	"github.com/org/skillscan-action/internal/input/git"
)

// subject is the change that a run judges, as the event and the workspace together tell it.
type subject struct {
	// root is the checkout's folder in the workspace, and head the commit in it.
	root, head string
	// foreign says that head is not what the event is about.
	foreign bool
	// base is the commit to compare with, if any; before, the one that a push replaced.
	base, before string
	fork         bool
	pullNumber   int
	// ref is where the results belong in code scanning. If it is empty, noRef says why.
	ref, noRef string
}

// locator works out the subject.
type locator struct {
	*event
	client *github.Client
	// checkedOut and branch are empty if the checkout has no .git.
	checkedOut, branch string
}

// locate finds the subject in the workspace itself, or else in a checkout on
// the way down to folder. Some other repository's checkout is never the root,
// or its own policy would judge it.
func locate(ctx context.Context, e *event, client *github.Client, folder string) (subject, error) {
	in := func(root string) (subject, error) {
		l := locator{event: e, client: client}
		l.checkedOut, l.branch = git.Head(root)
		s, err := l.subject(ctx)
		s.root = root
		return s, err
	}
	top, err := in(".")
	if err == nil && !top.foreign && git.IsWorkingTree(".") {
		return top, nil
	}
	for dir, _ := gate.Within(".", folder); dir != "" && dir != "."; dir = path.Dir(dir) {
		if id, _ := git.Head(dir); id != "" && e.SHA != "" {
			if below, err := in(dir); err == nil && !below.foreign {
				return below, nil
			}
		}
	}
	return top, err
}

func (l locator) subject(ctx context.Context) (subject, error) {
	switch {
	case l.PullRequest != nil:
		return l.ofPullRequest(ctx, l.PullRequest)
	case l.Run != nil:
		return l.ofRun(ctx)
	case l.Issue.PullRequest != nil:
		return l.ofComment(ctx)
	}
	s := subject{head: cmp.Or(l.checkedOut, l.SHA)}
	s.foreign = s.head != l.SHA
	if l.MergeGroup != nil {
		s.base = l.MergeGroup.BaseSHA
		if parents := l.parents(ctx, l.SHA); len(parents) == 2 {
			s.base = parents[0]
		}
	}
	if l.Name == "push" && strings.Trim(l.Before, "0") != "" {
		s.before = l.Before
	}
	switch {
	case l.MergeGroup != nil, strings.HasPrefix(l.Ref, "refs/heads/gh-readonly-queue/"):
		s.noRef = "a merge queue's ref is gone before GitHub can process the upload"
	case l.SHA == "" || l.Ref == "":
		s.noRef = "GITHUB_SHA or GITHUB_REF is not set"
	case s.head != l.SHA && l.branch != l.Ref:
		s.noRef = fmt.Sprintf("the workspace holds %.7s, which is not %s", s.head, l.Ref)
	default:
		s.head, s.ref = l.SHA, l.Ref
	}
	return s, nil
}

func (l locator) ofPullRequest(ctx context.Context, pull *github.PullRequest) (subject, error) {
	tip := pull.Head.SHA
	s := subject{
		head: l.checkedOut, base: pull.Base.SHA, pullNumber: pull.Number,
		fork: l.untrusted(pull.Head.Repo.ID, pull.User.Login),
	}
	// Only a merge that GitHub made may name the base, and with it the policy:
	// a fork can push a merge whose first parent is its own.
	githubsMerge := pull.MergeCommitSHA
	if !l.privileged() {
		s.head, githubsMerge = cmp.Or(l.checkedOut, l.SHA), l.SHA
	}
	if s.base == "" {
		return s, fmt.Errorf("the payload of this %s event names no base commit", l.Name)
	}
	if s.head != "" && s.head == tip {
		s.ref = fmt.Sprintf("refs/pull/%d/head", s.pullNumber)
		return s, nil
	}

	parents := l.parents(ctx, s.head)
	isMerge := len(parents) == 2
	if isMerge && s.head == githubsMerge {
		s.base = parents[0]
	}
	switch {
	case !l.privileged() && s.head == l.SHA && l.Ref != "":
		s.ref = l.Ref
	case isMerge && parents[1] == tip, len(parents) == 0 && s.head != "" && s.head == githubsMerge:
		s.ref = fmt.Sprintf("refs/pull/%d/merge", s.pullNumber)
	case l.privileged():
		return s, l.wrongCheckout(tip)
	default:
		s.foreign, s.noRef = true, fmt.Sprintf("the workspace holds %.7s, which is not the pull request", s.head)
	}
	return s, nil
}

func (l locator) ofComment(ctx context.Context) (subject, error) {
	pull, err := l.client.PullRequest(ctx, l.Issue.Number)
	if err != nil {
		return subject{}, fmt.Errorf("pull request %d cannot be read: %w", l.Issue.Number, err)
	}
	return l.ofPullRequest(ctx, pull)
}

func (l locator) ofRun(ctx context.Context) (subject, error) {
	run := l.Run
	fork := l.untrusted(run.HeadRepository.ID, run.Actor.Login)
	ofPull := fork || strings.HasPrefix(run.Event, "pull_request")
	if pull := l.pullOfRun(ctx, ofPull); pull != nil {
		s, err := l.ofPullRequest(ctx, pull)
		s.fork = s.fork || fork
		return s, err
	}
	s := subject{head: l.checkedOut, fork: fork, noRef: "the triggering run belongs to no open pull request"}
	if s.head == "" || s.head != run.HeadSHA {
		if parents := l.parents(ctx, s.head); len(parents) != 2 || parents[1] != run.HeadSHA {
			return s, l.wrongCheckout(run.HeadSHA)
		}
	}
	if ofPull {
		s.base = l.SHA
	} else if s.head == l.SHA {
		s.ref = l.Ref
	}
	if fork && s.base == "" {
		return s, fmt.Errorf("GITHUB_SHA is not set, so this %s event has no base commit", l.Name)
	}
	return s, nil
}

// pullOfRun finds the run's pull request. The payload lists none for a fork,
// and may list other repositories' own.
func (l locator) pullOfRun(ctx context.Context, search bool) *github.PullRequest {
	find := func(pulls []*github.PullRequest) *github.PullRequest {
		i := slices.IndexFunc(pulls, func(pull *github.PullRequest) bool {
			return pull.Head.SHA == l.Run.HeadSHA && pull.Base.Repo.ID == l.Repository.ID
		})
		if i < 0 {
			return nil
		}
		return pulls[i]
	}
	if pull := find(l.Run.PullRequests); pull != nil || !search {
		return pull
	}
	pulls, _ := l.client.PullRequestsFrom(ctx, l.Run.HeadRepository.Owner.Login, l.Run.HeadBranch)
	return find(pulls)
}

// parents is empty if GitHub cannot say; every caller has a safe answer for that.
func (l locator) parents(ctx context.Context, id string) []string {
	if id == "" {
		return nil
	}
	parents, _ := l.client.Parents(ctx, id)
	return parents
}

func (l locator) wrongCheckout(tip string) error {
	holds := "has no .git that says what it holds"
	if l.checkedOut != "" {
		holds = fmt.Sprintf("holds %.7s", l.checkedOut)
	}
	return fmt.Errorf("on %s the workspace must hold the pull request (%.7s), but it %s: "+
		"check out that commit, or use the pull_request event", l.Name, tip, holds)
}
