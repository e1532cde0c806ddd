// Measure reports the share of skills in each folder that is blocked and flagged:
// by the rules alone, or with -review after a model review. It is a developer's tool.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"text/tabwriter"

	"github.com/org/skillscan-action/internal/review"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

func main() {
	if err := run(context.Background(), os.Args[1:], os.Getenv, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func run(ctx context.Context, args []string, getenv func(string) string, out io.Writer) error {
	var settings review.Settings
	flags := flag.NewFlagSet("measure", flag.ContinueOnError)
	ask := flags.Bool("review", false, "send the skills to a model, which costs money")
	flags.StringVar(&settings.Providers.Models, "model", "", "provider/model entries")
	flags.StringVar(&settings.TokenBudget, "review-budget", "", "tokens for each folder")
	flags.DurationVar(&settings.Timeout, "timeout", 0, "time for each folder")
	if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
		return errors.New("usage: measure [flags] FOLDER")
	}
	if *ask {
		settings.Mode = review.Asked
	}
	reviewer, err := review.New(settings, getenv)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "folder\tskills\tblocked\tflagged\treviewed\tfailed\ttokens")
	var total tally
	for _, folder := range flags.Args() {
		var own tally
		if err := measure(ctx, folder, reviewer, &own, &total); err != nil {
			return err
		}
		own.print(table, folder)
	}
	total.print(table, "all")
	return table.Flush()
}

func measure(ctx context.Context, folder string, reviewer *review.Reviewer, tallies ...*tally) error {
	root, closer, err := scan.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer closer.Close()
	skills, err := scan.Root(ctx, root, scan.Options{Prefix: folder})
	if err != nil {
		return err
	}
	rep := report.New(skills)
	err = reviewer.Run(ctx, rep, review.Input{Root: func(*report.Skill) fs.FS { return root }})
	for _, t := range tallies {
		t.add(rep)
	}
	return err
}

type tally struct{ skills, blocked, flagged, reviewed, failed, tokens int }

func (t *tally) add(rep *report.Report) {
	t.skills += len(rep.Skills)
	for i := range rep.Skills {
		t.blocked += count(rep.Skills[i].Gate == report.Fail)
		t.flagged += count(rep.Skills[i].Gate != report.Pass)
	}
	if run := rep.Review; run != nil {
		t.reviewed, t.failed, t.tokens = t.reviewed+run.Reviewed, t.failed+run.Failed+run.Unfinished, t.tokens+run.Usage.Tokens()
	}
}

func (t *tally) print(w io.Writer, name string) {
	share := func(n int) float64 { return 100 * float64(n) / float64(t.skills) }
	fmt.Fprintf(w, "%s\t%d\t%.1f%%\t%.1f%%\t%d\t%d\t%d\n", name, t.skills, share(t.blocked), share(t.flagged), t.reviewed, t.failed, t.tokens)
}

func count(counts bool) int {
	if counts {
		return 1
	}
	return 0
}
