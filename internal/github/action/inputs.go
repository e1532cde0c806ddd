package action

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/github/runner"
	"github.com/org/skillscan-action/internal/review"
	"github.com/org/skillscan-action/internal/review/model"
	"github.com/org/skillscan-action/internal/review/osv"
)

// inputs are those of action.yml, checked, with their defaults filled in.
type inputs struct {
	path, sarifFile, reportFile string
	// upload is auto, true or false.
	upload string
	// changed is auto, true or false.
	changed string
	comment bool
	token   string
	timeout time.Duration
	gate    gate.Settings
	review  review.Settings
}

func readInputs(r *runner.Runner) (inputs, error) {
	var problems []error
	check := func(err error) { problems = append(problems, err) }
	// oneOf takes the first value as the default.
	oneOf := func(name string, values ...string) string {
		value := cmp.Or(strings.ToLower(r.Input(name)), values[0])
		if !slices.Contains(values, value) {
			check(fmt.Errorf("%s is %q: use %s", name, r.Input(name), strings.Join(values, " or ")))
		}
		return value
	}
	isOn := func(name string) bool { return oneOf(name, "false", "true") == "true" }
	secret := func(name string) string {
		r.Mask(r.Input(name))
		return r.Input(name)
	}

	in := inputs{
		path:       cmp.Or(r.Input("path"), "."),
		sarifFile:  cmp.Or(r.Input("sarif-file"), gate.SARIFFile),
		reportFile: cmp.Or(r.Input("report-file"), gate.ReportFile),
		upload:     oneOf("upload-sarif", "auto", "true", "false"),
		changed:    oneOf("changed", "auto", "true", "false"),
		comment:    isOn("comment"),
		token:      secret("github-token"),
		gate:       gate.Settings{Config: r.Input("config"), Baseline: r.Input("baseline"), Lock: r.Input("lock"), Exclude: splitGlobs(r.Input("exclude"))},
		review: review.Settings{
			All:         isOn("review-all"),
			TokenBudget: r.Input("review-budget"),
			Providers: model.Settings{
				Models:       r.Input("model"),
				AnthropicKey: secret("anthropic-api-key"), AnthropicURL: r.Input("anthropic-base-url"),
				AnthropicWorkspace: r.Input("anthropic-workspace-id"),
				OpenAIKey:          secret("openai-api-key"), OpenAIURL: r.Input("openai-base-url"),
			},
		},
	}
	in.gate.Remote = gate.RemoteMode(oneOf("remote", "changed", "all", "off"))
	in.gate.Reports = []string{in.sarifFile, in.reportFile}
	if isOn("osv") {
		in.gate.OSV = osv.New(r.Getenv)
	}
	var err error
	in.gate.FailOn, err = gate.ParseFailOn(strings.ToLower(r.Input("fail-on")))
	check(err)
	in.review.Mode, err = review.ParseMode(strings.ToLower(r.Input("review")))
	check(err)
	timeout := cmp.Or(r.Input("github-timeout"), "15s")
	if in.timeout, err = time.ParseDuration(timeout); err != nil || in.timeout <= 0 {
		check(fmt.Errorf("github-timeout is %q: give a duration such as 30s", timeout))
	}
	if err := cmp.Or(problems...); err != nil {
		return in, fmt.Errorf("input %w", err)
	}
	return in, nil
}

// splitGlobs splits a list at line ends, and at commas outside a glob's braces.
func splitGlobs(list string) (globs []string) {
	for line := range strings.Lines(list) {
		depth, start := 0, 0
		for i, c := range line + "," {
			switch {
			case c == '{':
				depth++
			case c == '}':
				depth--
			case i == len(line), c == ',' && depth <= 0:
				globs, start = append(globs, strings.TrimSpace(line[start:i])), i+1
			}
		}
	}
	return slices.DeleteFunc(globs, func(glob string) bool { return glob == "" })
}
