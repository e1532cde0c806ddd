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
		return "reads or writes"
	case report.Program:
		return "runs"
	case report.Package:
		return "installs"
	case report.Tool:
		return "may use without a prompt:"
	case report.Autorun:
		return "runs automatically:"
	}
	return "uses"
}

// Abilities returns one short phrase for each kind of capability, such as "contacts a.example, b.example".
// Sensitive values come first, and so do the phrases that have one. quote escapes a value.
func Abilities(capabilities []report.Capability, quote func(report.Capability) string) []string {
	const mostValues, mostSensitive, longestValue = 6, 20, 100
	var first, rest []string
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
		phrase := Verb(kind) + " " + Some(slices.Concat(sensitive, plain), max(mostValues, min(len(sensitive), mostSensitive)))
		if len(sensitive) > 0 {
			first = append(first, phrase)
		} else if len(plain) > 0 {
			rest = append(rest, phrase)
		}
	}
	return append(first, rest...)
}

// ShownCapabilities returns the capabilities to list. For a changed skill they are only the new
// ones, and areNew is true. In a run with no base, only a skill that was scanned alone lists any.
func (s *Skill) ShownCapabilities(alone bool) (capabilities []report.Capability, areNew bool) {
	switch {
	case s.Change != nil && s.Change.Kind != report.Added:
		return s.Change.NewCapabilities, true
	case s.Change != nil || alone:
		return s.Capabilities, false
	}
	return nil, false
}
