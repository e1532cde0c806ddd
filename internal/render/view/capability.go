package view

import (
	"slices"

	"github.com/org/skillscan-action/scan/report"
)

// Verb says what a skill does with a capability of this kind.
func Verb(kind report.CapabilityKind) string {
	switch kind {
	case report.Host:
		return "contacts"
	case report.Env:
		return "reads"
	case report.Path:
		return "touches"
	case report.Program:
		return "runs"
	case report.Package:
		return "installs"
	case report.Tool:
		return "is granted"
	case report.Autorun:
		return "runs unasked"
	}
	return "uses"
}

// Abilities puts capabilities into a phrase for each kind, such as "contacts
// a.example, b.example". Sensitive values come first; quote makes each fit to show.
func Abilities(capabilities []report.Capability, quote func(report.Capability) string) []string {
	const mostValues, longestValue = 20, 100
	var phrases []string
	for _, kind := range [...]report.CapabilityKind{report.Autorun, report.Host, report.Env, report.Path, report.Tool, report.Package, report.Program} {
		var sensitive, plain []string
		for _, c := range capabilities {
			if c.Kind != kind {
				continue
			}
			if c.Value = Clip(c.Value, longestValue); c.Sensitive {
				sensitive = append(sensitive, quote(c))
			} else {
				plain = append(plain, quote(c))
			}
		}
		if values := slices.Concat(sensitive, plain); len(values) > 0 {
			phrases = append(phrases, Verb(kind)+" "+Some(values, mostValues))
		}
	}
	return phrases
}

// News returns the capabilities to show for a skill, and whether they are what
// a change adds to others. With no base, only a skill scanned alone shows any.
func (s *Skill) News(alone bool) (capabilities []report.Capability, newly bool) {
	switch {
	case s.Change != nil && s.Change.Kind != report.Added:
		return s.Change.NewCapabilities, true
	case s.Change != nil || alone:
		return s.Capabilities, false
	}
	return nil, false
}
