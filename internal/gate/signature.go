package gate

import (
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/org/skillscan-action/internal/gate/policy"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/internal/signature"
	"github.com/org/skillscan-action/scan/report"
)

var (
	signatureMismatch = report.Rule{
		ID: "SG001", Name: "signature-mismatch", Category: "supply_chain", Severity: report.High, Confidence: 1,
		Severities:  []report.Severity{report.High, report.Medium},
		Summary:     "Does not match its own signature",
		Explanation: "The skill has a skill.oms.sig, but its files changed after signing, or the signature is damaged. So this is not what the publisher signed.",
		Remediation: "Get the skill from its publisher again. If you changed it yourself, sign it again or remove skill.oms.sig.",
	}
	unsignedCode = report.Rule{
		ID: "SG002", Name: "unsigned-code", Category: "supply_chain", Severity: report.Medium, Confidence: 1,
		Summary:     "Has code in a path that its signature ignores",
		Explanation: "Anyone can change this code, and the signature stays valid. The code is scanned like any other file.",
		Remediation: "Move the code to a path that is signed, or remove it.",
	}
	notSigned = report.Rule{
		ID: "PL004", Name: "not-signed", Category: "policy", Severity: report.High, Confidence: 1,
		Summary:     "Is not signed by a trusted signer",
		Explanation: "A trusted signer was given, with --signer or in the policy, and this skill's signature is not verified. That fails the gate whatever the score.",
		Remediation: "Use a version that a trusted signer has signed. A baseline cannot accept this finding.",
	}
)

// checkSignature sets a unit's Signature, and adds a finding for each problem with it. It reads nothing if there is no signature.
func checkSignature(p *policy.Policy, dir string, root fs.FS, unit *report.Skill) {
	unit.Signature = report.Signature{Status: report.SignatureAbsent}
	// The list of an incomplete skill's files may lack the signature.
	mayBeSigned := unit.Metadata.Incomplete || slices.ContainsFunc(unit.Components, func(c report.Component) bool { return c.File == signature.FileName })
	if !unit.IsSkill() || !mayBeSigned {
		return
	}
	folder, err := fs.Sub(root, unit.Identity.Dir)
	result := signature.Verify(openedOr(folder, err), p.Signers(dir), time.Now())
	if result.Status == signature.Absent {
		return
	}
	var code []string
	ignored := setOf(result.Ignored)
	for _, c := range unit.Components {
		if c.Path != c.File { // the file's name holds a secret
			result.Reason = strings.ReplaceAll(result.Reason, c.File, c.Path)
		}
		if c.Executable && ignored[c.File] {
			code = append(code, c.Path)
		}
	}
	unit.Signature = report.Signature{Status: result.Status, Reason: result.Reason, Signer: result.Signer}
	add := func(rule report.Rule, message, file string, evidence ...string) {
		f := rule.Finding(message, report.Location{File: file, StartLine: 1, StartColumn: 1, EndLine: 1, EndColumn: 2})
		f.Fingerprint = report.Fingerprint(rule.ID, "", evidence...)
		addFinding(unit, f)
	}
	if result.Status == signature.Modified || result.Status == signature.Invalid {
		rule := signatureMismatch
		if result.Status == signature.Invalid {
			rule.Severity = report.Medium // it says no more about the files than a missing signature would
		}
		add(rule, "The signature does not hold: "+result.Reason, signature.FileName, slices.Concat(result.Changed, result.Added, result.Missing)...)
	}
	if len(code) > 0 {
		add(unsignedCode, "The signature does not cover the code in "+view.Some(code, 5), code[0], code...)
	}
}

// requireSignature fails a skill that has trusted signers, unless one of them has signed it.
func requireSignature(p *policy.Policy, dir string, unit *report.Skill) {
	if !unit.IsSkill() || unit.Signature.Status == report.SignatureVerified || !p.RequiresSignature(dir) {
		return
	}
	message, file := "The skill must be signed, and has no "+signature.FileName, unit.MainFile()
	if unit.Signature.Reason != "" {
		message, file = "The skill's signature is not verified: "+unit.Signature.Reason, signature.FileName
	}
	// This finding takes the place of the warning, which says the same.
	unit.Findings = slices.DeleteFunc(unit.Findings, func(f report.Finding) bool { return f.Name == signatureMismatch.Name })
	addFinding(unit, required(notSigned, message, file, unit))
}
