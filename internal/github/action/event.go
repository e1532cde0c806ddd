package action

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/github"
)

// event is what started the workflow: the runner's variables and the parts of the payload that we use.
type event struct {
	Name, SHA, Ref, Actor string `json:"-"`

	Repository  repository          `json:"repository"`
	PullRequest *github.PullRequest `json:"pull_request"`
	Run         *triggeringRun      `json:"workflow_run"`
	MergeGroup  *struct {
		BaseSHA string `json:"base_sha"`
	} `json:"merge_group"`
	Issue struct {
		Number      int       `json:"number"`
		PullRequest *struct{} `json:"pull_request"`
	} `json:"issue"`
	// Before is the branch's tip before a push.
	Before string `json:"before"`
}

type repository struct {
	ID    int64   `json:"id"`
	Owner account `json:"owner"`
}

type account struct {
	Login string `json:"login"`
}

type triggeringRun struct {
	Event          string                `json:"event"`
	HeadSHA        string                `json:"head_sha"`
	HeadBranch     string                `json:"head_branch"`
	HeadRepository repository            `json:"head_repository"`
	Actor          account               `json:"actor"`
	PullRequests   []*github.PullRequest `json:"pull_requests"`
}

func readEvent(getenv func(string) string) (*event, error) {
	e := &event{Name: getenv("GITHUB_EVENT_NAME"), SHA: getenv("GITHUB_SHA"), Ref: getenv("GITHUB_REF"), Actor: getenv("GITHUB_ACTOR")}
	if name := getenv("GITHUB_EVENT_PATH"); name != "" {
		payload, err := os.ReadFile(name)
		if err == nil {
			err = json.Unmarshal(payload, e)
		}
		if err != nil {
			return nil, fmt.Errorf("the event's payload cannot be read: %w", err)
		}
	}
	// Without these fields, we would treat the event as a trusted one, like a push.
	if strings.HasPrefix(e.Name, "pull_request") && e.PullRequest == nil || e.Name == "workflow_run" && e.Run == nil {
		return nil, fmt.Errorf("the payload of this %s event does not say what it is about", e.Name)
	}
	if e.Run != nil && e.Run.Event == "pull_request_target" && !e.runIsOnPullRequest() {
		return nil, fmt.Errorf("this workflow_run follows a pull_request_target run on %.7s, and does not say which pull request "+
			"that was about: run skillscan on the pull_request event instead", e.Run.HeadSHA)
	}
	return e, nil
}

// runIsOnPullRequest reports whether the triggering run's head commit is that of a pull request.
// After pull_request_target it can be the base branch's, and we would compare that branch with itself.
func (e *event) runIsOnPullRequest() bool {
	run := e.Run
	isListed := slices.ContainsFunc(run.PullRequests, func(pull *github.PullRequest) bool {
		return pull.Head.SHA == run.HeadSHA && pull.Base.Repo.ID == e.Repository.ID
	})
	// The payload never lists a fork's pull request.
	return run.HeadSHA != e.SHA && (isListed || run.HeadRepository.ID != e.Repository.ID)
}

// untrusted reports whether a change comes from a fork or from Dependabot.
// A missing id, as of a deleted fork, counts as a fork.
func (e *event) untrusted(headRepository int64, author string) bool {
	return headRepository == 0 || headRepository != e.Repository.ID ||
		slices.Contains([]string{author, e.Actor}, "dependabot[bot]")
}

// privileged reports whether GITHUB_SHA is the default branch's tip, and not the change.
func (e *event) privileged() bool {
	return e.Name == "pull_request_target" || !strings.HasPrefix(e.Name, "pull_request")
}
