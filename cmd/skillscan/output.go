package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/render"
	"github.com/org/skillscan-action/internal/render/inventory"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/internal/system/process"
	"github.com/org/skillscan-action/internal/system/safefile"
)

// deliver writes the report, and then turns the decision into the command's error.
func (f gateFlags) deliver(result *gate.Result, options render.Options) error {
	options.Version, options.Color = process.Version(), !toFile(f.Output) && colorful()
	if f.Format == render.SARIF {
		options.Rules = result.Rules()
	}
	write := func(w io.Writer) error { return render.Write(w, f.Format, result.Report, options) }
	if f.Format == inventory.Format {
		write = func(w io.Writer) error { return inventory.Write(w, result.Report, options.Version) }
	}
	if err := writeTo(f.Output, write); err != nil {
		return err
	}
	// Unless a person sees the report, its warnings would go unseen.
	if toFile(f.Output) || f.Format != render.Text {
		for _, caution := range (&view.Run{Report: result.Report}).Cautions() {
			say("warning: %s", caution)
		}
	}
	if toFile(f.Output) {
		say("%s. The report is in %s.", view.Arrange(result.Report).Tally(), f.Output)
	}
	if result.Unmet == nil && result.ExitCode() == gate.ExitFail {
		return errGateFails
	}
	return result.Unmet
}

func toFile(output string) bool { return output != "" && output != "-" }

func writeTo(output string, write func(io.Writer) error) error {
	if toFile(output) {
		return safefile.Write(output, write)
	}
	buffer := bufio.NewWriterSize(os.Stdout, 64<<10)
	return cmp.Or(write(buffer), buffer.Flush())
}

func isTerminal(file *os.File) bool {
	return os.Getenv("TERM") != "dumb" && term.IsTerminal(int(file.Fd()))
}

func colorful() bool { return os.Getenv("NO_COLOR") == "" && isTerminal(os.Stdout) }

// progress counts skills on a terminal, once a scan has lasted long enough to wonder.
func progress() func(done, total int) {
	if !isTerminal(os.Stderr) {
		return nil
	}
	const eraseLine, interval = "\r\x1b[K", 200 * time.Millisecond
	shown := time.Now()
	return func(done, total int) {
		if done == total {
			fmt.Fprint(os.Stderr, eraseLine)
		} else if time.Since(shown) > interval {
			shown = time.Now()
			fmt.Fprintf(os.Stderr, "%sScanned %s of %s\r", eraseLine, view.Number(done), view.Number(total))
		}
	}
}
