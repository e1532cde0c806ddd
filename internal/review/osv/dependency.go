package osv

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/report"
)

type packageName struct {
	Ecosystem string `json:"ecosystem"`
	Name      string `json:"name"`
}

// normalized returns one spelling for all the names that PyPI treats as the same package.
func (p packageName) normalized() packageName {
	if p.Ecosystem == "PyPI" {
		p.Name = strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(p.Name, "_", "-"), ".", "-"))
	}
	return p
}

// dependency is what we ask OSV about. It has a version only if the unit pins one.
type dependency struct {
	Package packageName `json:"package"`
	Version string      `json:"version,omitempty"`
}

// dependenciesOf returns the dependencies to look up for a capability. Only a package has any.
func dependenciesOf(c report.Capability) (all []dependency) {
	d, ok := c.Dependency()
	// Skip ecosystems that OSV does not know, because one of them would make the whole batch fail.
	if !ok || !slices.Contains([]string{"npm", "PyPI", "Go", "crates.io", "RubyGems", "Packagist", "NuGet", "Maven", "Pub", "Hex"}, d.Ecosystem) {
		return nil
	}
	if d.Ecosystem != "Go" {
		return []dependency{{packageName{d.Ecosystem, d.Name}, d.Version}}
	}
	for _, module := range possibleModules(d.Name) {
		all = append(all, dependency{packageName{d.Ecosystem, module}, strings.TrimPrefix(d.Version, "v")})
	}
	return all
}

// possibleModules lists the modules that a Go package may belong to. OSV knows only
// modules, and the path example.com/tool/cmd/x does not say where the module's name ends.
func possibleModules(path string) (modules []string) {
	const deepest = 8
	parts := strings.Split(path, "/")
	for n := 2; n <= min(len(parts), deepest); n++ {
		modules = append(modules, strings.Join(parts[:n], "/"))
		if major, found := strings.CutPrefix(parts[n-1], "v"); found && major != "" && major != "1" && strings.Trim(major, "0123456789") == "" {
			modules = modules[len(modules)-1:] // example.com/tool/v2 is not a part of example.com/tool
		}
	}
	return modules
}

// rangeOf returns the versions that a capability allows, as the unit wrote them. It is empty for any version.
func rangeOf(c report.Capability) string {
	if d, _ := c.Dependency(); strings.HasPrefix(c.Value, d.Ecosystem+":"+d.Name+"@") {
		return c.Value[strings.LastIndexByte(c.Value, '@')+1:]
	}
	return c.Range
}
