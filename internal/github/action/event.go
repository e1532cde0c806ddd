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
	// Without its subject, such an event would be taken for a trusted one.
	if strings.HasPrefix(e.Name, "pull_request") && e.PullRequest == nil || e.Name == "workflow_run" && e.Run == nil {
		return nil, fmt.Errorf("the payload of this %s event does not say what it is about", e.Name)
	}
	return e, nil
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
