package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/org/skillscan-action/baseline"
	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/internal/system/textfile"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

type baselineCommand struct {
	pathArgument
	Reason      string   `placeholder:"TEXT" help:"Why the findings are acceptable. Without it, entries are only pruned."`
	Skill       []string `placeholder:"DIR" sep:"none" help:"Accept only findings of this skill. Repeatable."`
	Rule        []string `placeholder:"ID" help:"Accept only findings of this rule. Repeatable."`
	Fingerprint []string `placeholder:"FP" help:"Accept only this finding. Repeatable."`
	Expires     string   `placeholder:"YYYY-MM-DD" help:"The last day on which the new entries apply."`
	FromReport  string   `xor:"findings" placeholder:"FILE" help:"Take the findings from a JSON report, such as a pull request's, instead of scanning."`
	NoScan      bool     `xor:"findings" help:"Accept the finding that --skill, --rule and --fingerprint name, without looking for it."`
	scanFlags
}

func (c *baselineCommand) Run(ctx context.Context) error {
	root := c.root()
	repository, err := gate.Open(root, c.Path, c.settings())
	if err != nil {
		return err
	}
	defer repository.Close()
	change, err := c.update(ctx, repository, root)
	if err != nil {
		return err
	}
	for _, notice := range change.Notices {
		say("warning: %s", notice.Text)
	}
	if c.FromReport != "" || c.NoScan {
		sayEntries("accepted", change.Accepted)
	}
	sayEntries("moved to its plugin:", change.Moved)
	sayEntries("pruned", change.Pruned)
	count := func(entries []baseline.Entry) string { return view.Count(len(entries), "entry", "entries") }
	done := fmt.Sprintf("%s: accepted %s, pruned %s", change.File, count(change.Accepted), count(change.Pruned))
	if len(change.Moved) > 0 {
		done += ", replaced the entries under a plugin's skills with " + count(change.Moved) + " for the plugin"
	}
	if len(change.Unchecked) > 0 {
		done += ", kept " + count(change.Unchecked) + " of skills that are not checked out or could not be read in full"
	}
	say("%s", done)
	return nil
}

func sayEntries(verb string, entries []baseline.Entry) {
	for _, e := range entries {
		say("%s %s in %s (%s)", verb, e.Rule, path.Join(e.Skill, e.File), e.Fingerprint)
	}
}

// update changes the baseline, with the findings of a scan, of a report or of the flags.
func (c *baselineCommand) update(ctx context.Context, repository *gate.Repository, root string) (*gate.BaselineChange, error) {
	request := baseline.Request{Skills: c.Skill, Rules: c.Rule, Fingerprints: c.Fingerprint, Reason: c.Reason, Expires: c.Expires}
	chooses := len(c.Skill)+len(c.Rule)+len(c.Fingerprint) > 0
	var units []report.Skill
	var err error
	switch {
	case c.Reason == "" && (chooses || c.Expires != "" || c.FromReport != "" || c.NoScan):
		err = errors.New("accepting a finding needs --reason")
	case c.Reason == "":
		return repository.Accept(ctx, nil)
	case c.FromReport != "" && !chooses:
		// A pull request can influence its own report, so a person must say what to take from it.
		err = errors.New("--from-report needs --skill, --rule or --fingerprint, to say which findings to accept")
	case c.FromReport != "":
		units, err = newFindingsIn(c.FromReport)
	case c.NoScan:
		units, err = c.namedFindings(repository)
		request.Skills, request.Rules = nil, nil
	default:
		request.Skills = c.sources(root)
		return repository.Accept(ctx, &request)
	}
	if err != nil {
		return nil, err
	}
	return repository.AcceptReported(units, request)
}

// newFindingsIn returns the units of a JSON report, with only their new findings.
func newFindingsIn(name string) ([]report.Skill, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("--from-report: %w", err)
	}
	var r report.Report
	if err := json.Unmarshal([]byte(textfile.Decode(data)), &r); err != nil || r.Version != report.Version || r.Skills == nil {
		return nil, fmt.Errorf("%s is not a JSON report of skillscan, version %d: give the file that the Action writes as %s", name, report.Version, gate.ReportFile)
	}
	for i := range r.Skills {
		r.Skills[i].Findings = slices.DeleteFunc(r.Skills[i].Findings, func(f report.Finding) bool { return f.Status != report.StatusNew })
	}
	return r.Skills, nil
}

// namedFindings returns a unit with the findings that the flags describe.
func (c *baselineCommand) namedFindings(repository *gate.Repository) ([]report.Skill, error) {
	if len(c.Skill) != 1 || len(c.Rule) != 1 || len(c.Fingerprint) == 0 {
		return nil, errors.New("--no-scan needs one --skill, one --rule and a --fingerprint")
	}
	id, err := repository.RuleID(c.Rule[0])
	if err != nil {
		return nil, err
	}
	source := path.Clean(filepath.ToSlash(c.Skill[0]))
	if decoded, err := url.PathUnescape(source); err == nil {
		source = decoded
	}
	if !fs.ValidPath(source) {
		return nil, fmt.Errorf("with --no-scan, give --skill from the top of the repository, not as %q", c.Skill[0])
	}
	unit := report.Skill{Identity: report.Identity{Source: source}}
	for _, fingerprint := range c.Fingerprint {
		unit.Findings = append(unit.Findings, report.Finding{ID: id, Fingerprint: fingerprint})
	}
	return []report.Skill{unit}, nil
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
