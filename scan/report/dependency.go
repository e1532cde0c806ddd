package report

import "strings"

// Dependency is a package that a unit declares or installs.
type Dependency struct {
	// Ecosystem is OSV's name for the registry, such as npm or PyPI.
	Ecosystem, Name string
	// Version is empty unless the unit pins one. A range or a tag is not a version.
	Version string
}

// Dependency returns the parts of a capability of the kind Package, and false for any other.
func (c Capability) Dependency() (Dependency, bool) {
	ecosystem, name, _ := strings.Cut(c.Value, ":")
	d := Dependency{Ecosystem: ecosystem, Name: name}
	if at := strings.LastIndexByte(name, '@'); at > 0 { // an npm scope starts with one too
		d.Name = name[:at]
		if isExactVersion(ecosystem, name[at+1:]) {
			d.Version = name[at+1:]
		}
	}
	return d, c.Kind == Package && d.Name != ""
}

// isExactVersion tells one version from a tag or a range. To npm, "2" and "2.1" are ranges.
func isExactVersion(ecosystem, version string) bool {
	if ecosystem == "npm" && strings.Count(version, ".") < 2 {
		return false
	}
	version = strings.TrimPrefix(version, "v")
	return version != "" && '0' <= version[0] && version[0] <= '9' && !strings.ContainsAny(version, "*|<>, ") && !strings.HasSuffix(version, ".x")
}
