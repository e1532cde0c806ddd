package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/render"
	"github.com/org/skillscan-action/internal/render/terminal"
	"github.com/org/skillscan-action/scan/report"
)

type rulesCommand struct {
	ID     string `arg:"" optional:"" help:"A rule's ID or name."`
	Format string `short:"f" enum:"text,json,markdown" default:"text" help:"The format: text, json or markdown."`
	Output string `short:"o" placeholder:"FILE" help:"Write to a file."`
	Config string `placeholder:"FILE" help:"Include this policy's custom rules."`
}

func (c *rulesCommand) Run(context.Context) error {
	policy, err := gate.Settings{Config: c.Config}.Policy()
	if err != nil {
		return err
	}
	rules := gate.Rules(policy)
	if c.ID != "" {
		rules = slices.DeleteFunc(rules, func(r report.Rule) bool { return !strings.EqualFold(r.ID, c.ID) && !strings.EqualFold(r.Name, c.ID) })
		if len(rules) == 0 {
			return fmt.Errorf("there is no rule %q; `skillscan rules` lists them", c.ID)
		}
	}
	options := terminal.Options{Color: !toFile(c.Output) && colorful()}
	return writeTo(c.Output, func(w io.Writer) error {
		switch {
		case c.Format == render.JSON:
			encoder := json.NewEncoder(w)
			encoder.SetIndent("", "  ")
			return encoder.Encode(rules)
		case c.Format == render.Markdown:
			return terminal.RulePage(w, rules)
		case c.ID != "":
			return terminal.ExplainRule(w, rules[0], options)
		}
		return terminal.ListRules(w, rules, options)
	})
}
