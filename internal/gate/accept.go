package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/org/skillscan-action/baseline"
	"github.com/org/skillscan-action/internal/input/git"
	"github.com/org/skillscan-action/internal/system/safefile"
	"github.com/org/skillscan-action/scan/report"
)

// BaselineChange is what a command did to the baseline file.
type BaselineChange struct {
	File             string
	Accepted, Pruned []baseline.Entry
	// Moved are the entries that now belong to a plugin, in place of entries under its skills.
	Moved []baseline.Entry
	// Unchecked are the entries that stay because their unit could not be read in full.
	Unchecked []baseline.Entry
	// Notices are the warnings of the scan.
	Notices []report.Notice
}

// Accept scans the working tree, adds the requested findings to the baseline, and
// prunes the entries whose finding is gone. Without a request it only prunes.
func (r *Repository) Accept(ctx context.Context, request *baseline.Request) (*BaselineChange, error) {
	j, head, err := r.surveyAlone(ctx)
	if err != nil {
		return nil, err
	}
	if request == nil && len(j.accepted.Entries) == 0 {
		return nil, errors.New("there is no baseline entry to prune; to accept findings, give --reason")
	}
	var chosen []string
	if request != nil {
		chosen = request.Skills
	}
	var remote entries
	for i := range head.skills {
		remote = append(remote, entriesOf(&head.skills[i], head.skills[i].Identity.Dir)...)
	}
	if len(chosen) > 0 { // fetch no more than is asked about
		remote = slices.DeleteFunc(remote, func(e *entry) bool { return !slices.ContainsFunc(chosen, e.holds) })
	}
	head.skills = append(head.skills, j.readRemote(ctx, remote)...)

	change := &BaselineChange{
		File:    r.baselineFile(),
		Notices: slices.DeleteFunc(j.notices, func(n report.Notice) bool { return !n.Warning }),
	}
	// Only an entry that was there before the scan can be dead. Another run may add one meanwhile.
	dead, unchecked := head.deadEntries(j.accepted, chosen)
	change.Unchecked = unchecked
	return change, updateBaseline(change.File, func(file *baseline.File) (err error) {
		change.Moved = file.MoveToPlugins(head.skills)
		change.Pruned = file.Remove(dead)
		if request != nil {
			change.Accepted, err = file.Accept(head.skills, *request, time.Now())
		}
		return err
	})
}

// deadEntries returns the entries that the survey shows to match nothing, and those that it cannot check.
// If some units are chosen it looks only at theirs, because another entry may wait for its pull request.
func (s *survey) deadEntries(file *baseline.File, chosen []string) (dead, unchecked []baseline.Entry) {
	units, gone := slices.Clone(s.skills), s.gone
	if len(chosen) > 0 {
		units = slices.DeleteFunc(units, func(unit report.Skill) bool { return !slices.Contains(chosen, unit.Identity.Source) })
		gone = nil
	}
	partlyRead := map[string]bool{}
	for i := range units {
		partlyRead[units[i].Identity.Source] = units[i].Metadata.Incomplete || units[i].StandsIn()
	}
	for _, e := range file.Entries {
		if s.leftOut(e.Skill) || s.leftOut(path.Join(e.Skill, e.File)) {
			partlyRead[e.Skill] = true
		}
	}
	for _, e := range file.Entries {
		if partlyRead[e.Skill] && (len(chosen) == 0 || slices.Contains(chosen, e.Skill)) {
			unchecked = append(unchecked, e)
		}
	}
	units = slices.DeleteFunc(units, func(unit report.Skill) bool { return partlyRead[unit.Identity.Source] })
	return file.Prune(units, gone), unchecked
}

// canSee reports whether a skill in this folder would have been found: the user
// may read the folder, and it is not in a submodule that is not checked out.
func (r *Repository) canSee(dir string) bool {
	_, err := fs.ReadDir(r.working, dir)
	return !errors.Is(err, fs.ErrPermission) && !git.InAbsentSubmodule(r.root, dir)
}

// AcceptReported accepts findings that another run reported, such as the run for a pull request.
// It scans nothing and prunes nothing.
func (r *Repository) AcceptReported(units []report.Skill, request baseline.Request) (*BaselineChange, error) {
	change := &BaselineChange{File: r.baselineFile()}
	return change, updateBaseline(change.File, func(file *baseline.File) (err error) {
		change.Accepted, err = file.Accept(units, request, time.Now())
		return err
	})
}

// RuleID returns the ID of the rule that has this ID or name under the repository's policy.
func (r *Repository) RuleID(idOrName string) (string, error) {
	p, err := r.controls.readPolicy(r.working, nil)
	if err != nil {
		return "", err
	}
	for _, rule := range Rules(p) {
		if strings.EqualFold(rule.ID, idOrName) || strings.EqualFold(rule.Name, idOrName) {
			return rule.ID, nil
		}
	}
	return "", fmt.Errorf("there is no rule %q: `skillscan rules` lists them", idOrName)
}

func (r *Repository) baselineFile() string {
	return cmp.Or(r.settings.Baseline, filepath.Join(r.root, BaselineFile))
}

// updateBaseline edits the file under a lock, so that parallel runs keep each other's entries.
func updateBaseline(name string, edit func(*baseline.File) error) error {
	return safefile.Update(name, func(old []byte) ([]byte, error) {
		file, err := baseline.Parse(name, old)
		if err != nil {
			return nil, err
		}
		if err := edit(file); err != nil {
			return nil, err
		}
		return file.Marshal(), nil
	})
}

// AcceptCommand returns `skillscan baseline` with the arguments that make it scan a folder as this run does.
func (s Settings) AcceptCommand(folder string) string {
	words := []string{"skillscan", "baseline"}
	if folder != "." {
		words = append(words, quote(folder))
	}
	if s.Config != "" {
		words = append(words, "--config", quote(s.Config))
	}
	if s.Baseline != "" {
		words = append(words, "--baseline", quote(s.Baseline))
	}
	if s.OSV != nil {
		words = append(words, "--osv")
	}
	return strings.Join(words, " ")
}

// AcceptCommand returns the same command for use at the top of any clone of the repository.
func (r *Repository) AcceptCommand() string {
	settings := r.settings
	settings.Config, settings.Baseline = From(r.root, settings.Config), From(r.root, settings.Baseline)
	return settings.AcceptCommand(r.Path)
}

// quote makes a path one word for a POSIX shell.
func quote(name string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("./_-", r)
	}
	if !strings.ContainsFunc(name, special) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
