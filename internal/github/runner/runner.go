// Package runner implements the protocol of the GitHub Actions runner: inputs, outputs, the job summary
// and workflow commands. No other package uses that protocol, so a library could replace this one.
package runner

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/org/skillscan-action/internal/render/escape"
)

// Runner is one step's connection to the runner. Outside GitHub Actions, it prints commands
// as plain log lines, and discards outputs and the summary.
type Runner struct {
	Getenv func(name string) string
	// Log is the step's standard output, where the runner looks for commands.
	Log io.Writer

	annotated map[Level]int
}

// Present reports whether a runner started this process.
func (r *Runner) Present() bool {
	return r.Getenv("GITHUB_ACTIONS") == "true" || r.Getenv("GITHUB_OUTPUT") != ""
}

// Input returns an input of action.yml, without surrounding white space. It returns "" if the input is not set.
func (r *Runner) Input(name string) string {
	return strings.TrimSpace(r.Getenv("INPUT_" + strings.ToUpper(name)))
}

// HostPath returns a path of this step as the job's other steps see it. The runner
// mounts its temporary folder in our container at /github/runner_temp and rewrites
// our inputs to match, but it does not rewrite our outputs back.
func (r *Runner) HostPath(name string) string {
	// RUNNER_WORKSPACE is not mounted, so it is still the host's path. The folder _temp lies beside it.
	temp, workspace := r.Getenv("RUNNER_TEMP"), r.Getenv("RUNNER_WORKSPACE")
	rest, inTemp := strings.CutPrefix(path.Clean(name), temp+"/")
	if !inTemp || path.Base(temp) != "runner_temp" || workspace == "" {
		return name
	}
	return path.Join(path.Dir(workspace), "_temp", rest)
}

// Mask keeps a secret out of the job's log from now on.
func (r *Runner) Mask(secret string) {
	if secret != "" && r.Present() {
		fmt.Fprintf(r.Log, "::add-mask::%s\n", escapeData(secret))
	}
}

// Print logs one line. It escapes the text, so that the runner cannot read it as a workflow command.
func (r *Runner) Print(text string) { fmt.Fprintln(r.Log, escape.Line(text)) }

// Output is a value that later steps can read.
type Output struct{ Name, Value string }

// SetOutputs hands values to later steps.
func (r *Runner) SetOutputs(outputs []Output) error {
	return r.appendTo("GITHUB_OUTPUT", func(w io.Writer) error {
		var text strings.Builder
		for _, output := range outputs {
			if strings.ContainsAny(output.Value, "\r\n") {
				// The delimiter is random, so that a value cannot contain it and add outputs of its own.
				fmt.Fprintf(&text, "%s<<%s\n%s\n%[2]s\n", output.Name, rand.Text(), output.Value)
			} else {
				fmt.Fprintf(&text, "%s=%s\n", output.Name, output.Value)
			}
		}
		_, err := io.WriteString(w, text.String())
		return err
	})
}

// AddSummary adds Markdown to the job summary. The runner discards a summary that is larger than 1 MiB.
func (r *Runner) AddSummary(write func(io.Writer) error) error {
	return r.appendTo("GITHUB_STEP_SUMMARY", write)
}

func (r *Runner) appendTo(variable string, write func(io.Writer) error) error {
	name := r.Getenv(variable)
	if name == "" {
		return nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	defer file.Close()
	if err := write(file); err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	return file.Close()
}
