// Package gate is the one pipeline from files to a decision: policy, scan,
// baseline, comparison with a base, review. The Action and every command use it.
package gate

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/org/skillscan-action/baseline"
	"github.com/org/skillscan-action/internal/gate/policy"
	"github.com/org/skillscan-action/internal/gate/upstream"
	"github.com/org/skillscan-action/internal/lock"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/internal/review"
	"github.com/org/skillscan-action/internal/review/osv"
	"github.com/org/skillscan-action/internal/system/process"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// The exit codes of both programs.
const (
	ExitPass  = 0
	ExitFail  = 1
	ExitError = 2
)

// Settings are the choices of whoever starts a run. Paths are the operating system's.
type Settings struct {
	// Config and Baseline name the policy and baseline files, if not the usual ones.
	Config, Baseline string
	// Lock names the lock file. With one, a unit that is not in it fails.
	Lock string
	// Signers name PEM files of trusted signers, which add to the policy's.
	Signers []string
	// Exclude adds to the policy's excludes, and FailOn overrides its threshold.
	Exclude []string
	FailOn  report.FailOn
	// Reports are the files that the caller is going to write.
	Reports []string
	// OSV and Reviewer send things out, and are nil unless asked for.
	OSV      *osv.Client
	Reviewer *review.Reviewer
	// Remote chooses the entries of a marketplace that are fetched from Upstream.
	Remote   RemoteMode
	Upstream upstream.Host
	Progress func(done, total int)
}

// ParseFailOn checks a threshold. Empty leaves it to the policy.
func ParseFailOn(text string) (report.FailOn, error) {
	switch failOn := report.FailOn(text); failOn {
	case "", report.FailOnAny, report.FailOnBlock, report.FailOnCaution, report.FailOnNever:
		return failOn, nil
	}
	return "", fmt.Errorf("fail-on is %q: use block, caution, any or never", text)
}

// Result is a finished run.
type Result struct {
	*report.Report
	// Rules are all that could have reported.
	Rules func() []report.Rule
	// Unmet says that a required review failed. The report is whole, and is still to be written.
	Unmet error
}

// add appends units that have no files to review.
func (r *Result) add(units []report.Skill) {
	r.Skills, r.Gate = append(r.Skills, units...), r.Gate.Worse(report.New(units).Gate)
}

// ExitCode is ExitFail if a skill fails the gate and its threshold is not "never".
func (r *Result) ExitCode() int {
	for i := range r.Skills {
		if view.Stops(&r.Skills[i]) {
			return ExitFail
		}
	}
	return ExitPass
}

// Rules describes every rule there is under a policy.
func Rules(p *policy.Policy) []report.Rule {
	return slices.Concat(scan.Rules(), osv.Rules(), upstream.Rules(), []report.Rule{signatureMismatch, unsignedCode, notApproved, notSigned}, p.Rules(), review.Rules())
}

// judge is the settings together with the policy and baseline that are in force.
type judge struct {
	Settings
	policy   *policy.Policy
	accepted *baseline.File
	// approvals is nil without a lock file.
	approvals *lock.File
	notices   []report.Notice
}

func (j *judge) warn(format string, args ...any) {
	j.notices = append(j.notices, report.Notice{Warning: true, Text: fmt.Sprintf(format, args...)})
}

func (j *judge) note(format string, args ...any) {
	j.notices = append(j.notices, report.Notice{Text: fmt.Sprintf(format, args...)})
}

// enforce applies the policy for a folder to a scanned unit. failOn, if set, overrides the policy's.
func enforce(p *policy.Policy, dir string, failOn report.FailOn, skill *report.Skill) {
	upstream.FlagUnpinned(skill)
	p.Enforce(dir, skill)
	skill.Metadata.FailOn = failOnFor(p, dir, failOn)
	skill.Assess()
}

// failOnFor returns a unit's threshold, or "" if it is the default.
func failOnFor(p *policy.Policy, dir string, override report.FailOn) report.FailOn {
	if failOn := cmp.Or(override, p.FailOn(dir)); failOn != report.FailOnBlock {
		return failOn
	}
	return ""
}

// settle adds known vulnerabilities, takes away what the baseline accepts, and assesses.
func (j *judge) settle(ctx context.Context, skills []report.Skill) (notices []report.Notice) {
	if j.OSV != nil {
		notices = j.OSV.Check(ctx, skills)
	}
	notices = append(notices, j.accepted.Apply(skills, time.Now())...)
	for i := range skills {
		skills[i].Assess()
	}
	return notices
}

// finish checks a unit's approval and signer, and limits its findings. It comes after the baseline and every
// comparison, so that neither can excuse a missing approval or signature, and so that the limit hides no new finding.
func (j *judge) finish(p *policy.Policy, dir string, unit *report.Skill) {
	if unit.StandsIn() {
		return
	}
	requireSignature(p, dir, unit)
	if j.approvals != nil {
		requireApproval(j.approvals, unit)
	}
	if profile, _ := p.Profile(dir); profile != nil { // the scan has reported any error
		profile.Cap(unit)
	}
}

func (j *judge) reviewing() bool { return j.Reviewer != nil && j.Reviewer.Active() }

// conclude adds the units of remote entries, gathers the report and has it reviewed.
func (j *judge) conclude(ctx context.Context, skills []report.Skill, remote entries, changes *report.Changes, input review.Input) *Result {
	var unread []report.Skill // these have nothing to review
	for _, unit := range j.readRemote(ctx, remote) {
		if unit.StandsIn() {
			unread = append(unread, unit)
		} else {
			skills = append(skills, unit)
		}
	}
	owners, local := remote.byUnit(), input
	input.Root = func(unit *report.Skill) fs.FS {
		if e := owners[unit.Upstream]; e != nil {
			return e.files
		}
		return local.Root(unit)
	}
	input.Profile = func(unit *report.Skill) (*scan.Profile, error) {
		if e := owners[unit.Upstream]; e != nil {
			return j.policy.Profile(path.Join(e.place, unit.Identity.Dir))
		}
		return local.Profile(unit)
	}
	result := &Result{Report: report.New(skills), Rules: func() []report.Rule { return Rules(j.policy) }}
	result.Notices, result.Changes = j.notices, changes
	result.ScannerVersion, result.PolicyDigest = process.Version(), j.policy.Digest
	if j.Reviewer != nil {
		input.Baseline = j.accepted
		result.Unmet = j.Reviewer.Run(ctx, result.Report, input)
	}
	result.add(unread)
	for i := range result.Skills {
		if unit := &result.Skills[i]; unit.Upstream != nil {
			upstream.Anchor(unit, owners[unit.Upstream].RemoteEntry)
		}
	}
	return result
}
