// Skillscan-action is the GitHub Action. Outside a runner it gates the current
// folder with the defaults.
package main

import (
	"context"
	"os"

	"github.com/org/skillscan-action/internal/github/action"
	"github.com/org/skillscan-action/internal/github/runner"
	"github.com/org/skillscan-action/internal/system/process"
)

func main() {
	process.PaceCollector()
	os.Exit(action.Run(context.Background(), &runner.Runner{Getenv: os.Getenv, Log: os.Stdout}))
}
