package main

import (
	"context"
	"errors"
	"net/url"

	"github.com/org/skillscan-action/baseline"
	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan"
)

type baselineCommand struct {
	pathArgument
	Reason      string   `placeholder:"TEXT" help:"Why the findings are acceptable. Without it, entries are only pruned."`
	Skill       []string `placeholder:"DIR" sep:"none" help:"Accept only findings of this skill. Repeatable."`
	Rule        []string `placeholder:"ID" help:"Accept only findings of this rule. Repeatable."`
	Fingerprint []string `placeholder:"FP" help:"Accept only this finding. Repeatable."`
	Expires     string   `placeholder:"YYYY-MM-DD" help:"The last day on which the new entries hold."`
	scanFlags
}

func (c *baselineCommand) Run(ctx context.Context) error {
	root := c.root()
	var request *baseline.Request
	if c.Reason != "" {
		request = &baseline.Request{Skills: c.sources(root), Rules: c.Rule, Fingerprints: c.Fingerprint, Reason: c.Reason, Expires: c.Expires}
	} else if len(c.Skill)+len(c.Rule)+len(c.Fingerprint) > 0 || c.Expires != "" {
		return errors.New("accepting a finding needs --reason")
	}
	repository, err := gate.Open(root, c.Path, c.settings())
	if err != nil {
		return err
	}
	defer repository.Close()
	change, err := repository.Accept(ctx, request)
	if err != nil {
		return err
	}
	for _, notice := range change.Notices {
		say("warning: %s", notice.Text)
	}
	say("%s: accepted %s, pruned %s", change.File,
		view.Count(len(change.Accepted), "entry", "entries"), view.Count(len(change.Pruned), "entry", "entries"))
	return nil
}

// sources takes each --skill from the working directory if a skill is there,
// and otherwise from the top of the repository.
func (c *baselineCommand) sources(root string) []string {
	sources := make([]string, len(c.Skill))
	for i, given := range c.Skill {
		sources[i] = given
		decoded, _ := url.PathUnescape(given) // reports print folders percent-encoded
		for _, dir := range []string{decoded, given} {
			if source, ok := gate.Within(root, dir); ok && isUnit(root, source) {
				sources[i] = source
			}
		}
	}
	return sources
}

func isUnit(root, dir string) bool {
	fsys, closer, err := scan.OpenRoot(root)
	if err != nil {
		return false
	}
	defer closer.Close()
	return scan.Kinds(fsys)(dir) != ""
}
