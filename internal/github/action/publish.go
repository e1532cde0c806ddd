package action

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/github/runner"
	"github.com/org/skillscan-action/internal/render"
	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/internal/system/safefile"
	"github.com/org/skillscan-action/scan/report"
	"github.com/org/skillscan-action/summary"
)

// publish puts the result wherever it belongs, and returns each failure that fails the step.
func (s *step) publish(ctx context.Context, run *view.Run) []error {
	var sarif bytes.Buffer
	sarifErr := safefile.Write(s.sarifFile, func(w io.Writer) error { return s.writer(render.SARIF)(io.MultiWriter(w, &sarif)) })
	reportErr := safefile.Write(s.reportFile, s.writer(render.JSON))
	// An output names only a file that this run wrote.
	if sarifErr != nil {
		s.sarifFile = ""
	}
	if reportErr != nil {
		s.reportFile = ""
	}
	failures := []error{
		sarifErr, reportErr,
		s.writer(render.Text)(s.Log),
		s.AddSummary(s.writer(render.Markdown)),
		s.SetOutputs(s.outputs(run)),
		s.result.Unmet,
	}
	if s.Present() {
		for _, caution := range run.Cautions() {
			s.Say(runner.Warning, caution)
		}
	}
	if sarifErr == nil {
		failures = append(failures, s.uploadSARIF(ctx, sarif.Bytes()))
	}
	if s.comment && s.pullNumber != 0 {
		if err := s.postComment(ctx); err != nil {
			s.Say(runner.Warning, fmt.Sprintf("The comment was not posted: %v. It needs `pull-requests: write`, which forks do not get.", err))
		}
	}
	return slices.DeleteFunc(failures, func(err error) bool { return err == nil })
}

func (s *step) writer(format string) func(io.Writer) error {
	return func(w io.Writer) error { return render.Write(w, format, s.result.Report, s.options) }
}

func (s *step) outputs(run *view.Run) []runner.Output {
	verdict, mode := report.Safe, "static"
	for i := range run.Skills {
		if run.Skills[i].Verdict.Rank() > verdict.Rank() {
			verdict = run.Skills[i].Verdict
		}
		if run.Skills[i].Assessment != nil {
			mode = "review"
		}
	}
	return []runner.Output{
		{Name: "gate", Value: string(run.Gate)},
		{Name: "verdict", Value: string(verdict)},
		{Name: "mode", Value: mode},
		{Name: "skills", Value: strconv.Itoa(run.CountOf(report.KindSkill))},
		{Name: "findings", Value: strconv.Itoa(run.New + run.Existing + run.Accepted)},
		{Name: "new-findings", Value: strconv.Itoa(run.New)},
		{Name: "sarif-file", Value: s.HostPath(gate.From(".", s.sarifFile))},
		{Name: "report-file", Value: s.HostPath(gate.From(".", s.reportFile))},
	}
}

// uploadSARIF returns an error only if upload-sarif is true.
func (s *step) uploadSARIF(ctx context.Context, sarif []byte) (err error) {
	processed := false
	switch {
	case s.upload == "false", s.upload == "auto" && s.token == "":
		return nil
	case s.token == "":
		err = errors.New("github-token is empty")
	case s.ref == "":
		err = errors.New(s.noRef)
	default:
		processed, err = s.client.UploadSARIF(ctx, s.head, s.ref, sarif)
	}
	switch {
	case processed:
		s.Print("Uploaded SARIF to code scanning for " + s.ref + ".")
	case err == nil:
		s.Print("Uploaded SARIF to code scanning for " + s.ref + "; GitHub has not yet confirmed that it was processed.")
	case s.upload == "true":
		return fmt.Errorf("SARIF was not uploaded: %w", err)
	default:
		s.Say(runner.Notice, "SARIF was not uploaded, which does not affect the gate: "+strings.TrimSuffix(err.Error(), ".")+".")
	}
	return nil
}

// postComment keeps a comment for each scanned path, so that the jobs of a matrix do not overwrite each other.
func (s *step) postComment(ctx context.Context) error {
	marker := "<!-- skillscan:" + escape.Argument(s.options.Path) + " -->\n"
	options := s.options
	options.Limit = summary.CommentLimit - len(marker)
	var body strings.Builder
	if err := render.Write(&body, render.Markdown, s.result.Report, options); err != nil {
		return err
	}
	return s.client.Comment(ctx, s.pullNumber, marker, body.String())
}
