// Package action is the GitHub Action: it turns inputs and an event into a run
// of the gate, and the result into reports, annotations and outputs.
package action

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/github"
	"github.com/org/skillscan-action/internal/github/runner"
	"github.com/org/skillscan-action/internal/render"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/internal/review"
	"github.com/org/skillscan-action/internal/system/process"
	"github.com/org/skillscan-action/scan/report"
)

// step is one run of the Action.
type step struct {
	*runner.Runner
	inputs
	subject
	client  *github.Client
	result  *gate.Result
	options render.Options
}

// Run does the Action's work in the workspace, and returns the exit code.
func Run(ctx context.Context, r *runner.Runner) int {
	s := &step{Runner: r}
	if err := s.judge(ctx); err != nil {
		r.Say(runner.Error, err.Error())
		return gate.ExitError
	}
	code, run := s.result.ExitCode(), view.Arrange(s.result.Report)
	for _, err := range s.publish(ctx, run) {
		r.Say(runner.Error, err.Error())
		code = gate.ExitError
	}
	// Findings come last, and take the annotations that are left.
	annotate(r, run)
	return code
}

func (s *step) judge(ctx context.Context) (err error) {
	if s.inputs, err = readInputs(s.Runner); err != nil {
		return err
	}
	if err := os.Chdir(cmp.Or(s.Getenv("GITHUB_WORKSPACE"), ".")); err != nil {
		return fmt.Errorf("GITHUB_WORKSPACE: %w", err)
	}
	e, err := readEvent(s.Getenv)
	if err != nil {
		return err
	}
	s.client = github.New(github.Config{URL: s.Getenv("GITHUB_API_URL"), Repository: s.Getenv("GITHUB_REPOSITORY"), Token: s.token, Timeout: s.timeout})
	if s.subject, err = locate(ctx, e, s.client, s.path); err != nil {
		return err
	}

	s.gate.Upstream, s.review.Fork = s.client, s.fork
	// Outside a runner, a key that lies in the shell must send nothing.
	if !s.Present() && s.Input("review") == "" {
		s.review.Mode = review.Off
	}
	if s.gate.Reviewer, err = review.New(s.review, s.Getenv); err != nil {
		return err
	}
	repository, err := gate.Open(s.root, s.path, s.gate)
	if err != nil {
		return err
	}
	defer repository.Close()
	if s.result, err = repository.Check(ctx, s.comparedWith(e)); err != nil {
		return err
	}
	s.result.Commit = cmp.Or(s.result.Commit, s.head)
	if s.foreign && s.pullNumber != 0 {
		s.result.Notices = append(s.result.Notices, report.Notice{Warning: true, Text: "This run does not judge the pull request as GitHub has it: " + s.noRef + "."})
	}

	s.options = render.Options{Version: process.Version(), Rules: s.result.Rules(), Path: repository.Path, Accept: repository.AcceptCommand()}
	if server := s.Getenv("GITHUB_SERVER_URL"); server != "" && s.head != "" {
		s.options.FilesURL = server + "/" + s.Getenv("GITHUB_REPOSITORY") + "/blob/" + s.head
	}
	return nil
}

func (s *step) comparedWith(e *event) *gate.Base {
	switch {
	case s.base != "":
		return &gate.Base{
			Store: s.client, Commit: s.base, Head: s.head,
			Fork: s.fork, Governs: s.fork, RunsItsWorkflows: e.privileged() && e.MergeGroup == nil,
			// With no ref to upload under, as in a merge queue, nobody needs SARIF for the unchanged units.
			OnlyChanged: s.changed == "true" || s.changed == "auto" && s.ref == "",
		}
	case s.before != "" && s.gate.Reviewer.Active():
		return &gate.Base{Store: s.client, Commit: s.before, Head: s.head, OnlyForReview: true}
	}
	return nil
}
