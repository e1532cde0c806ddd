// Package render writes a report in the format that was asked for.
package render

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/internal/render/terminal"
	"github.com/org/skillscan-action/sarif"
	"github.com/org/skillscan-action/scan/report"
	"github.com/org/skillscan-action/summary"
)

// The formats.
const (
	Text     = "text"
	JSON     = "json"
	SARIF    = "sarif"
	Markdown = "markdown"
)

// Options describe the run. Each format takes what it needs, and the zero value will do.
type Options struct {
	// Version is skillscan's, Rules are all that could have reported, and Path,
	// the scanned folder, sets the category. They are for SARIF.
	Version string
	Rules   []report.Rule
	Path    string
	// Accept starts the command that accepts a finding: "skillscan baseline" and any
	// arguments, quoted, that it needs to find the same files. Empty shows no command.
	Accept string
	// Color is for text on a terminal.
	Color bool
	// Limit and FilesURL are those of summary.Options.
	Limit    int
	FilesURL string
}

// Write writes the report as text, json, sarif or markdown.
func Write(w io.Writer, format string, r *report.Report, o Options) error {
	buffer := bufio.NewWriter(w)
	var err error
	switch format {
	case Text:
		err = terminal.Write(buffer, r, terminal.Options{Color: o.Color, Accept: o.Accept})
	case JSON:
		err = writeJSON(buffer, r)
	case SARIF:
		err = sarif.Write(buffer, r, sarif.Options{Version: o.Version, Rules: o.Rules, Path: o.Path})
	case Markdown:
		err = summary.Write(buffer, r, summary.Options{Limit: o.Limit, Accept: o.Accept, FilesURL: o.FilesURL})
	default:
		err = fmt.Errorf("unknown format %q: the formats are text, json, sarif and markdown", format)
	}
	if err != nil {
		return err
	}
	return buffer.Flush()
}

// writeJSON encodes one skill at a time, to save memory. The writer keeps the first error for Flush.
func writeJSON(w *bufio.Writer, r *report.Report) error {
	// Indenting more than this would triple the time, for a file that only programs read.
	const mostIndented = 1000
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	frame := *r
	frame.Skills = []report.Skill{}
	if err := encoder.Encode(&frame); err != nil {
		return err
	}
	const opening = `"skills": [`
	head, tail, _ := bytes.Cut(bytes.Clone(escape.JSON(encoded.Bytes())), []byte(opening))
	fmt.Fprintf(w, "%s%s", head, opening)
	encoder.SetIndent("    ", "  ")
	if len(r.Skills) > mostIndented {
		encoder.SetIndent("", "")
	}
	for i := range r.Skills {
		encoded.Reset()
		if err := encoder.Encode(&r.Skills[i]); err != nil {
			return err
		}
		after := ","
		if i == len(r.Skills)-1 {
			after = "\n  "
		}
		fmt.Fprintf(w, "\n    %s%s", escape.JSON(bytes.TrimSpace(encoded.Bytes())), after)
	}
	_, err := w.Write(tail)
	return err
}
