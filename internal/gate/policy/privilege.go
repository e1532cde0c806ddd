package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

// Rules describes the rules that enforce a policy.
func Rules() []report.Rule { return []report.Rule{beyondPolicy, changedSincePinned} }

var beyondPolicy = report.Rule{
	ID: "PL001", Name: "beyond-policy", Category: "policy", Severity: report.High, Confidence: 1,
	Summary:     "Does something that the policy does not allow",
	Explanation: "The repository's policy lists what this skill may use, and this is not on the list. That fails the gate whatever the score.",
	Remediation: "Remove the use, or have a maintainer add it under allow in the policy.",
}

var changedSincePinned = report.Rule{
	ID: "PL002", Name: "changed-since-pinned", Category: "policy", Severity: report.High, Confidence: 1,
	Summary:     "Is not the version that the policy pins",
	Explanation: "The repository's policy holds the digest of the version that was reviewed, and this version differs. That fails the gate whatever the score.",
	Remediation: "Restore the pinned version, or review this one and put its digest in the policy.",
}

// privileges are the keys under allow, in the order of a draft.
var privileges = [...]struct {
	key  string
	kind report.CapabilityKind
}{
	{"hosts", report.Host}, {"env", report.Env}, {"programs", report.Program}, {"paths", report.Path},
	{"packages", report.Package}, {"tools", report.Tool}, {"autoruns", report.Autorun},
}

// Enforce adds a finding for each capability that the policy does not allow
// the skill in a folder, and for a digest other than the pinned one, and assesses it again.
func (p *Policy) Enforce(dir string, skill *report.Skill) {
	dir = path.Clean(dir)
	allowed, pinned := map[report.CapabilityKind][]*allowance{}, ""
	for _, n := range p.applying(dir) {
		s := p.sections[n]
		for kind, list := range s.allowed {
			allowed[kind] = append(allowed[kind], list)
		}
		if s.digest != "" && len(s.pinned.matching(p.place(dir))) > 0 {
			pinned = s.digest
		}
	}
	before := len(skill.Findings)
	for _, c := range skill.Capabilities {
		lists := allowed[c.Kind]
		if len(lists) > 0 && !slices.ContainsFunc(lists, func(a *allowance) bool { return a.permits(c) }) {
			message := fmt.Sprintf("The %s %s %s, which the policy does not allow", view.Kind(skill), view.Verb(c.Kind), c.Value)
			skill.Findings = append(skill.Findings, breach(beyondPolicy, message, c.File, c.Line, string(c.Kind), c.Value))
		}
	}
	if digest := skill.Identity.Digest; pinned != "" && pinned != digest {
		message := fmt.Sprintf("The %s's digest is %s, but the policy pins %s", view.Kind(skill), digest, pinned)
		skill.Findings = append(skill.Findings, breach(changedSincePinned, message, skill.MainFile(), 1, digest))
	}
	if len(skill.Findings) > before {
		slices.SortStableFunc(skill.Findings, report.WorstFirst)
		skill.Assess()
	}
}

func breach(rule report.Rule, message, file string, line int, evidence ...string) report.Finding {
	f := rule.Finding(message, report.Location{File: file, StartLine: line, StartColumn: 1, EndLine: line, EndColumn: 2})
	f.Tags = []string{report.TagPolicy}
	// The file is only the first that needs the capability, and another may come before it.
	f.Fingerprint = report.Fingerprint(rule.ID, "", evidence...)
	return f
}

// allowance is one list under allow. In its entries * stands for any run of characters, and [*] for a star.
type allowance struct {
	exact map[string]bool
	// wild holds the literal parts around the stars of each other entry.
	wild [][]string
}

const literalStar = "[*]"

func (a *allowance) add(kind report.CapabilityKind, entry string) {
	parts := strings.Split(strings.ReplaceAll(canonical(kind, entry), literalStar, "\x00"), "*")
	for i := range parts {
		parts[i] = strings.ReplaceAll(parts[i], "\x00", "*")
	}
	switch {
	case len(parts) > 1:
		a.wild = append(a.wild, parts)
	case a.exact == nil:
		a.exact = map[string]bool{parts[0]: true}
	default:
		a.exact[parts[0]] = true
	}
}

// canonical gives equal things equal spellings, and keeps ".." from leaving an allowed folder.
func canonical(kind report.CapabilityKind, value string) string {
	switch value = strings.TrimSpace(value); kind {
	case report.Host:
		return strings.TrimSuffix(strings.ToLower(value), ".")
	case report.Path:
		return path.Clean(strings.ReplaceAll(value, `\`, "/"))
	}
	return value
}

func (a *allowance) permits(c report.Capability) bool {
	value := canonical(c.Kind, c.Value)
	if strings.TrimSpace(c.Value) == "" || a.exact[value] || c.Kind == report.Package && a.exact[unversioned(value)] {
		return true
	}
	return slices.ContainsFunc(a.wild, func(parts []string) bool { return fits(value, parts) })
}

// unversioned drops a package's version. An @ that follows the ecosystem starts an npm scope.
func unversioned(pkg string) string {
	if at := strings.LastIndexByte(pkg, '@'); at > 0 && pkg[at-1] != ':' {
		return pkg[:at]
	}
	return pkg
}

// fits reports whether the value is the parts in order, with anything between them.
func fits(value string, parts []string) bool {
	value, ok := strings.CutPrefix(value, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, value, ok = strings.Cut(value, part)
		}
	}
	return ok && strings.HasSuffix(value, parts[len(parts)-1])
}
