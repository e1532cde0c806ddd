package gate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/skillscan-action/baseline"
	"github.com/org/skillscan-action/internal/gate/policy"
	"github.com/org/skillscan-action/internal/input/commit"
	"github.com/org/skillscan-action/internal/lock"
	"github.com/org/skillscan-action/internal/system/fspath"
	"github.com/org/skillscan-action/scan/report"
)

// The usual names of our own files, at the top of a repository.
const (
	PolicyFile   = ".skillscan.yml"
	BaselineFile = ".skillscan-baseline.json"
	SARIFFile    = "skillscan.sarif"
	ReportFile   = "skillscan.json"
)

const maxControlSize = 256 << 20

// control is the place of a file that says how skills are judged, such as the policy.
type control struct {
	kind report.Control
	// given is its path, if somebody chose one. Such a file must exist.
	given string
	// inRepository is its path from the top of the repository, if it lies there.
	inRepository string
}

func (c control) String() string { return cmp.Or(c.given, c.inRepository) }

// read returns the file from a version of the repository, or from disk if it
// lies outside. A missing file gives nil.
func (c control) read(repository fs.FS) (data []byte, err error) {
	switch {
	case c.inRepository != "":
		data, err = readRegular(repository, c.inRepository)
	case c.given != "":
		data, err = os.ReadFile(c.given)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c, fspath.Cause(err))
	}
	return data, nil
}

// mustRead is read for a file that has to exist.
func (c control) mustRead(repository fs.FS) ([]byte, error) {
	data, err := c.read(repository)
	if err == nil && data == nil {
		err = fmt.Errorf("the %s file %s does not exist", c.kind, c)
	}
	return data, err
}

func readRegular(fsys fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a file")
	case info.Size() > maxControlSize:
		return nil, fmt.Errorf("larger than %d MiB", maxControlSize>>20)
	}
	return fs.ReadFile(fsys, name)
}

// controls are the files that say how skills are judged.
type controls struct {
	// root is the top of the repository, or "" if there is none.
	root                   string
	policy, baseline, lock control
	signers                []control
	// mayReadOutside, if set, limits the files outside the repository that the policy can name.
	// An error message can quote such a file, so a policy that is not trusted must not choose one.
	mayReadOutside func(name string) bool
}

// place finds a file in the repository. usual is its name there if none is given.
func (c controls) place(kind report.Control, given, usual string) control {
	file := control{kind: kind, given: given}
	if c.root != "" && cmp.Or(given, usual) != "" {
		file.inRepository, _ = Within(c.root, cmp.Or(given, filepath.Join(c.root, usual)))
	}
	return file
}

// namedByPolicy places a file under the policy's extend or signers.
func (c controls) namedByPolicy(name string) control {
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(cmp.Or(c.policy.given, filepath.Join(c.root, PolicyFile))), name)
	}
	return c.place(report.ControlPolicy, name, "")
}

// controlsIn places the files. With no repository root, only those that were named count.
func (s Settings) controlsIn(root string) (controls, error) {
	c := controls{root: root}
	c.policy, c.baseline = c.place(report.ControlPolicy, s.Config, PolicyFile), c.place(report.ControlBaseline, s.Baseline, BaselineFile)
	c.lock = c.place(report.ControlLock, s.Lock, "")
	for _, name := range s.Signers {
		c.signers = append(c.signers, c.place(report.ControlSigner, name, ""))
	}
	taken := append([]string{s.Config, s.Baseline, s.Lock}, s.Signers...)
	if root != "" {
		taken = append(taken, filepath.Join(root, PolicyFile), filepath.Join(root, BaselineFile))
	}
	for _, output := range s.Reports {
		if slices.ContainsFunc(taken, func(name string) bool { return name != "" && absolute(name) == absolute(output) }) {
			return c, fmt.Errorf("%s cannot take a report: it is the policy, the baseline, the lock file, a signer or another report", output)
		}
		taken = append(taken, output)
	}
	return c, nil
}

func (c controls) require(versions ...fs.FS) error {
	return cmp.Or(c.policy.require(versions...), c.baseline.require(versions...), c.lock.require(versions...))
}

// require fails if a file that was named is in none of these versions of the repository.
func (c control) require(versions ...fs.FS) error {
	if c.given == "" {
		return nil
	}
	_, err := os.Stat(c.given)
	if errors.Is(err, fs.ErrNotExist) && !slices.ContainsFunc(versions, func(v fs.FS) bool { return exists(v, c.inRepository) }) {
		return fmt.Errorf("the %s file %s does not exist", c.kind, c.given)
	}
	return nil
}

func exists(fsys fs.FS, name string) bool {
	_, err := fs.Lstat(fsys, name)
	return err == nil
}

func (c controls) readPolicy(repository fs.FS, excludes []string) (*policy.Policy, error) {
	data, err := c.policy.read(repository)
	if err != nil {
		return nil, err
	}
	p, err := policy.Parse(c.policy.String(), data, func(name string) ([]byte, error) { return c.readNamed(repository, name) })
	if err != nil {
		return nil, err
	}
	for _, signer := range c.signers {
		if data, err = signer.mustRead(repository); err != nil {
			return nil, err
		}
		if err := p.AddSigner(signer.String(), data); err != nil {
			return nil, err
		}
	}
	return p, p.AddExcludes(excludes)
}

// readNamed reads a file that the policy names, from the policy's own version of the repository if it lies there.
func (c controls) readNamed(repository fs.FS, name string) (data []byte, err error) {
	switch file := c.namedByPolicy(name); {
	case file.inRepository != "":
		data, err = readRegular(repository, file.inRepository)
	case c.mayReadOutside != nil && !c.mayReadOutside(name):
		err = errors.New("it is outside the repository, so it was not read")
	default:
		data, err = readRegular(os.DirFS(filepath.Dir(file.given)), filepath.Base(file.given))
	}
	return data, fspath.Cause(err)
}

// readLock returns nil if no lock file is named. One that this version of the repository lacks approves nothing.
func (c controls) readLock(repository fs.FS) (*lock.File, error) {
	switch data, err := c.lock.read(repository); {
	case err != nil || c.lock.given == "":
		return nil, err
	case data == nil:
		return &lock.File{}, nil
	default:
		return lock.Parse(c.lock.String(), data)
	}
}

// judge reads the files from a version of the repository.
func (c controls) judge(repository fs.FS, settings Settings) (*judge, error) {
	p, err := c.readPolicy(repository, settings.Exclude)
	if err != nil {
		return nil, err
	}
	data, err := c.baseline.read(repository)
	if err != nil {
		return nil, err
	}
	accepted, err := baseline.Parse(c.baseline.String(), data)
	if err != nil {
		return nil, err
	}
	j := &judge{Settings: settings, policy: p, accepted: accepted}
	j.approvals, err = c.readLock(repository)
	for _, note := range p.Notes {
		j.note("%s", note)
	}
	return j, err
}

// standalone is the judge of something that is not a repository of the user's own.
func (s Settings) standalone() (*judge, error) {
	c, err := s.controlsIn("")
	if err := cmp.Or(err, c.require()); err != nil {
		return nil, err
	}
	return c.judge(nil, s)
}

// Policy reads the policy that Config names, or gives the defaults.
func (s Settings) Policy() (*policy.Policy, error) {
	j, err := s.standalone()
	if err != nil {
		return nil, err
	}
	return j.policy, nil
}

// changes lists what the working tree did to the files that decide how changes are judged.
func (c controls) changes(p *policy.Policy, working fs.FS, snapshot *commit.Snapshot, base *Base) (list []report.ControlChange) {
	add := func(name string, kind report.Control, proposed bool) {
		change := report.ControlChange{Path: name, Control: kind, Kind: report.Changed, Proposed: proposed}
		switch before, now := exists(snapshot, name), exists(working, name); {
		case !before && !now:
			return
		case !before:
			change.Kind = report.Added
		case !now:
			change.Kind = report.Removed
		}
		list = append(list, change)
	}
	files := append([]control{c.policy, c.baseline, c.lock}, c.signers...)
	for _, name := range p.Files {
		files = append(files, c.namedByPolicy(name))
	}
	for _, file := range files {
		if file.inRepository != "" && !snapshot.SameContent(file.inRepository) {
			add(file.inRepository, file.kind, base.Governs)
		}
	}
	for _, place := range []string{".github/workflows", ".github/actions", ".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab-ci.yml"} {
		// A sparse checkout lacks whole folders that the change did not remove.
		if top, _, nested := strings.Cut(place, "/"); nested && !exists(working, top) {
			continue
		}
		for _, name := range snapshot.Diff(place) {
			add(name, report.ControlWorkflow, base.RunsItsWorkflows)
		}
	}
	return list
}
