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

// privileges are the keys under allow, in the order of a draft.
var privileges = [...]struct {
	key  string
	kind report.CapabilityKind
}{
	{"hosts", report.Host}, {"env", report.Env}, {"programs", report.Program}, {"paths", report.Path},
	{"packages", report.Package}, {"tools", report.Tool}, {"autoruns", report.Autorun},
}

// Enforce adds a finding for each capability that the policy does not allow the unit
// in a folder, and one if the unit is not the pinned version. It then assesses the unit again.
func (p *Policy) Enforce(dir string, unit *report.Skill) {
	breaches := p.checkPins(dir, unit)
	places := [][]int{p.applying(dir)}
	for _, linked := range p.RestrictedLinks(dir) {
		places = append(places, p.applying(linked))
	}
	inHooks := map[report.Capability]report.Capability{}
	for _, c := range unit.HookCapabilities {
		inHooks[report.Capability{Kind: c.Kind, Value: c.Value}] = c
	}
	for _, c := range unit.Capabilities {
		inHook, isInHook := inHooks[report.Capability{Kind: c.Kind, Value: c.Value}]
		if isInHook {
			c = inHook
		}
		if slices.ContainsFunc(places, func(numbers []int) bool {
			hasList, listed := p.lists(numbers, unit, c, isInHook)
			return hasList && !listed
		}) {
			message := fmt.Sprintf("The %s %s %s, which the policy does not allow", view.Kind(unit), view.Verb(c.Kind), c.Value)
			breaches = append(breaches, Breach(beyondPolicy, message, c.File, c.Line, string(c.Kind), c.Value))
		}
	}
	if len(breaches) > 0 {
		unit.Findings = append(unit.Findings, breaches...)
		slices.SortStableFunc(unit.Findings, report.WorstFirst)
		unit.Assess()
	}
}

// lists reports whether some sections have an allow list for a unit's capability, and whether the capability is on one.
func (p *Policy) lists(numbers []int, unit *report.Skill, c report.Capability, isInHook bool) (hasList, listed bool) {
	for _, n := range numbers {
		if list := p.sections[n].allowed[c.Kind]; list != nil && p.sections[n].allowCovers(unit, isInHook) {
			hasList, listed = true, listed || list.permits(c)
		}
	}
	return hasList, listed
}

// allowCovers reports whether the section's allow lists apply to a capability of a unit. Without "for" they apply to skills, and
// to a plugin's hooks and servers. The glob "." can only mean the unit at the top, so it covers that unit whole.
func (s *section) allowCovers(unit *report.Skill, isInHook bool) bool {
	if len(s.allowedFor) > 0 {
		return slices.Contains(s.allowedFor, report.Kind(view.Kind(unit)))
	}
	return unit.IsSkill() || isInHook || unit.Identity.Dir == "." && len(s.globs.literal["."]) > 0
}

// RestrictsHooks reports whether Enforce needs the HookCapabilities of the plugin in a folder.
func (p *Policy) RestrictsHooks(dir string) bool {
	return len(p.RestrictedLinks(dir)) > 0 || slices.ContainsFunc(p.applying(dir), func(n int) bool {
		return len(p.sections[n].allowed) > 0 && len(p.sections[n].allowedFor) == 0
	})
}

// Breach makes a finding that fails the gate whatever the score.
func Breach(rule report.Rule, message, file string, line int, evidence ...string) report.Finding {
	f := rule.Finding(message, report.Location{File: file, StartLine: line, StartColumn: 1, EndLine: line, EndColumn: 2})
	f.Tags = []string{report.TagPolicy}
	// The fingerprint leaves out the file, which changes when an earlier file starts to use the same thing.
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
