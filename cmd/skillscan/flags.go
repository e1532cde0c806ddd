package main

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/github"
	"github.com/org/skillscan-action/internal/review"
	"github.com/org/skillscan-action/internal/review/model"
	"github.com/org/skillscan-action/internal/review/osv"
)

// scanFlags say what is scanned, and by which rules.
type scanFlags struct {
	Config   string   `placeholder:"FILE" help:"The policy file."`
	Baseline string   `placeholder:"FILE" help:"The file of accepted findings."`
	Exclude  []string `placeholder:"GLOB" sep:"none" help:"Leave out the skills, plugins and projects whose folder matches. Repeatable."`
	OSV      bool     `name:"osv" help:"Look up declared dependencies in OSV. This sends their names to that service."`
	Remote   string   `enum:"off,changed,all" default:"off" help:"Which remote entries of a marketplace to fetch from GitHub: off, changed or all."`
}

func (f scanFlags) settings() gate.Settings {
	settings := gate.Settings{Config: f.Config, Baseline: f.Baseline, Exclude: f.Exclude, Progress: progress()}
	if f.OSV {
		settings.OSV = osv.New(os.Getenv)
	}
	if settings.Remote = gate.RemoteMode(f.Remote); settings.Remote != gate.RemoteOff {
		settings.Upstream = github.New(github.Config{
			URL: cmp.Or(os.Getenv("GITHUB_API_URL"), "https://api.github.com"), Token: os.Getenv("GITHUB_TOKEN"),
			Timeout: 15 * time.Second, OnlyUpstream: true,
		})
	}
	return settings
}

type signerFlags struct {
	Signer []string `placeholder:"FILE" sep:"none" help:"A trusted root certificate or public key, in PEM. A skill that no trusted signer has signed fails. Repeatable."`
}

// reviewFlags have no keys among them: other users can read a command line.
type reviewFlags struct {
	Review           bool     `group:"Model review" help:"Send skills to a model. The key comes from ANTHROPIC_API_KEY, OPENAI_API_KEY or the like."`
	RequireReview    bool     `group:"Model review" help:"As --review, and exit 2 if a review fails."`
	ReviewAll        bool     `group:"Model review" help:"With --base, also review the skills that did not change."`
	ReviewBudget     string   `group:"Model review" placeholder:"TOKENS" help:"The most tokens that a run may use."`
	Model            []string `group:"Model review" placeholder:"PROVIDER/MODEL" help:"The model to ask. If you name three, they vote."`
	AnthropicBaseURL string   `group:"Model review" name:"anthropic-base-url" placeholder:"URL" help:"Where Anthropic's API is."`
	OpenAIBaseURL    string   `group:"Model review" name:"openai-base-url" placeholder:"URL" help:"Where an OpenAI-compatible API is."`
}

func (f reviewFlags) reviewer() (*review.Reviewer, error) {
	settings := review.Settings{
		Mode: review.Off, All: f.ReviewAll, TokenBudget: f.ReviewBudget,
		Providers: model.Settings{Models: strings.Join(f.Model, ","), AnthropicURL: f.AnthropicBaseURL, OpenAIURL: f.OpenAIBaseURL},
	}
	switch {
	case f.RequireReview:
		settings.Mode = review.Required
	case f.Review:
		settings.Mode = review.Asked
	case f.ReviewAll || len(f.Model) > 0:
		return nil, errors.New("nothing is sent to a model without --review")
	}
	return review.New(settings, os.Getenv)
}

// gateFlags are those of the commands that end in a report and a decision.
type gateFlags struct {
	Format string `short:"f" enum:"text,json,sarif,markdown,cyclonedx" default:"text" help:"The report's format: text, json, sarif, markdown or cyclonedx."`
	Output string `short:"o" placeholder:"FILE" help:"Write the report to a file."`
	FailOn string `placeholder:"LEVEL" help:"What fails: block, caution, any or never. The default is the policy's, else block."`
	Lock   string `placeholder:"FILE" help:"The lock file. A skill, plugin or project that is not approved in it fails."`
	signerFlags
	scanFlags
	reviewFlags
}

func (f gateFlags) settings() (settings gate.Settings, err error) {
	settings = f.scanFlags.settings()
	settings.Lock, settings.Signers = f.Lock, f.Signer
	if toFile(f.Output) {
		settings.Reports = []string{f.Output}
	}
	if settings.FailOn, err = gate.ParseFailOn(f.FailOn); err != nil {
		return settings, err
	}
	settings.Reviewer, err = f.reviewer()
	return settings, err
}
