package upstream

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/input/commit"
	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/scan/report"
)

// Rules describes the findings on a marketplace's remote entries.
func Rules() []report.Rule { return []report.Rule{unpinned, unreadable, notFetched} }

var (
	unpinned = report.Rule{
		ID: "RM001", Name: "unpinned-entry", Category: "supply_chain", Severity: report.High, Confidence: report.Confident,
		Summary:     "A marketplace's entry follows a branch or a tag",
		Explanation: "The owner of that repository can change what users install, with no pull request here and so no scan.",
		Remediation: "Add the full commit to the entry's source, as sha.",
	}
	unreadable = report.Rule{
		ID: "RM002", Name: "unreadable-entry", Category: "incomplete", Severity: report.Medium, Confidence: 1,
		Summary:     "The plugin that an entry points to on GitHub could not be read",
		Explanation: "What was not read cannot be called safe. This does not mean that the plugin is malicious.",
		Remediation: "Point the entry to a commit of a public repository, or review the plugin yourself and accept this in the baseline.",
	}
	notFetched = report.Rule{
		ID: "RM003", Name: "unread-entry", Category: "supply_chain", Severity: report.High, Confidence: report.Confident,
		Summary:     "An entry points to a plugin that was not fetched",
		Explanation: "Users will install code that this run did not see. skillscan fetches only from GitHub, and only if remote is not off.",
		Remediation: "For a GitHub entry, run with --remote changed. For any other, download the plugin and give it to skillscan scan.",
	}
)

func atLine(file string, line int) report.Location {
	return report.Location{File: file, StartLine: line, StartColumn: 1, EndLine: line, EndColumn: 2}
}

// FlagUnpinned gives a marketplace a finding for each git entry that names no commit.
func FlagUnpinned(marketplace *report.Skill) {
	before := len(marketplace.Findings)
	for _, e := range marketplace.Remote {
		if isGit(&e) && !commit.IsID(e.SHA) {
			message := fmt.Sprintf("The entry %s follows %s of %s, and names no full commit", e.Name, cmp.Or(e.Ref, "the default branch"), e.Address)
			f := unpinned.Finding(message, atLine(e.File, e.Line))
			f.Fingerprint = report.Fingerprint(f.ID, e.File, e.Name, e.Address, e.Folder, e.Ref)
			marketplace.Findings = append(marketplace.Findings, f)
		}
	}
	if len(marketplace.Findings) > before {
		slices.SortStableFunc(marketplace.Findings, report.WorstFirst)
	}
}

// Version is equal for two entries that install the same thing.
func Version(e *report.RemoteEntry) string {
	return fmt.Sprintf("%q %q", []string{e.Kind, e.Address, e.Folder, cmp.Or(e.SHA, e.Ref)}, e.Paths)
}

// Unreadable returns a unit that stands for a plugin which could not be fetched. It fails the gate.
func Unreadable(source string, e *report.RemoteEntry, cause error) report.Skill {
	return standIn(source, e, unreadable, "could not be read: "+cause.Error(), report.TagIncomplete)
}

// NotFetched returns a unit that stands for a plugin which the run did not try to fetch. It warns.
func NotFetched(source string, e *report.RemoteEntry, why string) report.Skill {
	return standIn(source, e, notFetched, "was not read: "+why)
}

func standIn(source string, e *report.RemoteEntry, rule report.Rule, what string, tags ...string) report.Skill {
	f := rule.Finding(fmt.Sprintf("The plugin %s at %s %s", e.Name, e.Address, what), report.Location{})
	f.Tags, f.Fingerprint = append(f.Tags, tags...), report.Fingerprint(f.ID, "", Version(e))
	return report.Skill{
		Identity: report.Identity{Name: e.Name, Kind: report.KindPlugin, Source: source, Dir: "."},
		Findings: []report.Finding{f}, Capabilities: []report.Capability{}, Components: []report.Component{},
		Upstream: &report.Upstream{Address: e.Address}, Signature: report.Signature{Status: report.SignatureAbsent},
	}
}

// Anchor moves a remote unit's findings to its entry's line, the only place in this repository that can show them.
// The upstream file becomes the location's Member, with a link.
func Anchor(unit *report.Skill, e *report.RemoteEntry) {
	dir := unit.Identity.Dir
	// The unit's Source is the marketplace's file, a # and the entry's name, and then dir.
	up := strings.Repeat("../", strings.Count(path.Join("entry", dir), "/")+1)
	move := func(at *report.Location) {
		moved := atLine(up+path.Base(e.File), e.Line)
		if file := path.Join(dir, at.File); !unit.StandsIn() {
			moved.Member, moved.MemberLine, moved.Layers, moved.Snippet = file, cmp.Or(at.MemberLine, at.StartLine), at.Layers, at.Snippet
			moved.URL = fmt.Sprintf("%s/blob/%s/%s?plain=1#L%d", unit.Upstream.Address, unit.Upstream.Commit, escape.URLPath(file), at.StartLine)
			if at.Member != "" {
				moved.Member += "!" + at.Member
			}
		}
		*at = moved
	}
	for i := range unit.Findings {
		f := &unit.Findings[i]
		move(&f.Location)
		for k := range f.Steps {
			move(&f.Steps[k].Location)
		}
	}
}
