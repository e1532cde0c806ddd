// Package inventory writes what a scan found as a CycloneDX bill of materials:
// the units with their digests, and the packages, servers and hosts that they use.
// Only the command line imports it, so that the Action does not compile the library.
package inventory

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	cdx "github.com/CycloneDX/cyclonedx-go"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/scan/report"
)

// Format is the value of --format that selects the inventory.
const Format = "cyclonedx"

// Write writes CycloneDX 1.6 as JSON. It has no timestamp or serial number,
// so the same report and version of skillscan give the same bytes.
func Write(w io.Writer, r *report.Report, version string) error {
	list := inventory{components: map[string]cdx.Component{}, services: map[string]cdx.Service{}, uses: map[string][]string{}}
	for i := range r.Skills {
		list.addUnit(&r.Skills[i])
	}
	dependencies := map[string]cdx.Dependency{}
	for ref, uses := range list.uses {
		dependencies[ref] = cdx.Dependency{Ref: ref, Dependencies: new(append([]string{}, slices.Compact(slices.Sorted(slices.Values(uses)))...))}
	}
	bom := &cdx.BOM{
		JSONSchema: "http://cyclonedx.org/schema/bom-1.6.schema.json", BOMFormat: cdx.BOMFormat, SpecVersion: cdx.SpecVersion1_6, Version: 1,
		Metadata: &cdx.Metadata{Tools: &cdx.ToolsChoice{
			Components: &[]cdx.Component{{Type: cdx.ComponentTypeApplication, Name: "skillscan", Version: version}},
		}},
		Components: sorted(list.components), Services: sorted(list.services), Dependencies: sorted(dependencies),
	}
	var encoded bytes.Buffer
	if err := cdx.NewBOMEncoder(&encoded, cdx.BOMFileFormatJSON).SetPretty(true).SetEscapeHTML(false).Encode(bom); err != nil {
		return err
	}
	_, err := w.Write(escape.JSON(encoded.Bytes()))
	return err
}

// inventory holds each thing once, by its bom-ref.
type inventory struct {
	components map[string]cdx.Component
	services   map[string]cdx.Service
	// uses holds what each unit depends on.
	uses map[string][]string
}

func sorted[T any](byRef map[string]T) *[]T {
	values := make([]T, 0, len(byRef))
	for _, ref := range slices.Sorted(maps.Keys(byRef)) {
		values = append(values, byRef[ref])
	}
	return &values
}

func property(name, value string) cdx.Property {
	return cdx.Property{Name: "skillscan:" + name, Value: value}
}

func (l *inventory) addUnit(unit *report.Skill) {
	id := unit.Identity
	properties := []cdx.Property{
		property("kind", string(cmp.Or(id.Kind, report.KindSkill))), property("source", id.Source),
		property("gate", string(unit.Gate)), property("incomplete", strconv.FormatBool(unit.Metadata.Incomplete)),
	}
	// Two targets can have the same source, so the digest is part of the reference.
	component := cdx.Component{
		BOMRef: "unit:" + id.Source + "@" + id.Digest, Type: cdx.ComponentTypeApplication, Name: cmp.Or(id.Name, id.Source), Properties: &properties,
	}
	if digest, ok := strings.CutPrefix(id.Digest, "sha256:"); ok {
		component.Hashes = &[]cdx.Hash{{Algorithm: cdx.HashAlgoSHA256, Value: digest}}
	}
	l.components[component.BOMRef] = component
	var uses []string
	for _, c := range unit.Capabilities {
		if ref := l.addCapability(c); ref != "" {
			uses = append(uses, ref)
		}
	}
	l.uses[component.BOMRef] = uses
}

// addCapability returns the bom-ref of the package, server or host that a capability names, or "".
func (l *inventory) addCapability(c report.Capability) (ref string) {
	if d, ok := c.Dependency(); ok {
		const longestVersion = 1024 // the schema's limit
		if len(d.Version) > longestVersion {
			d.Version = ""
		}
		purl := packageURL(d)
		ref = cmp.Or(purl, fmt.Sprintf("package:%s:%s@%s", d.Ecosystem, d.Name, d.Version))
		l.components[ref] = cdx.Component{
			BOMRef: ref, Type: cdx.ComponentTypeLibrary, Name: d.Name, Version: d.Version, PackageURL: purl,
			Properties: &[]cdx.Property{property("ecosystem", d.Ecosystem)},
		}
		return ref
	}
	if c.Kind == report.Host {
		ref = "host:" + c.Value
		l.services[ref] = cdx.Service{BOMRef: ref, Name: c.Value, Properties: &[]cdx.Property{property("kind", "host")}}
	} else if server, ok := strings.CutPrefix(c.Value, "server "); ok && c.Kind == report.Autorun { // "server NAME: COMMAND"
		name, command, _ := strings.Cut(server, ": ")
		ref = "server:" + server
		l.services[ref] = cdx.Service{BOMRef: ref, Name: name, Properties: &[]cdx.Property{property("kind", "server"), property("command", command)}}
	}
	return ref
}

// packageURL returns the package's purl, or "" for an ecosystem that has none.
func packageURL(d report.Dependency) string {
	kind, name := strings.ToLower(d.Ecosystem), d.Name
	switch d.Ecosystem {
	case "npm", "NuGet", "Pub", "Hex":
	case "PyPI":
		name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
	case "Maven":
		name = strings.Replace(name, ":", "/", 1)
	case "Go":
		kind = "golang"
	case "crates.io":
		kind = "cargo"
	case "RubyGems":
		kind = "gem"
	case "Packagist":
		kind = "composer"
	default:
		return ""
	}
	purl := "pkg:" + kind + "/" + strings.ReplaceAll(percentEncode(name), "%2F", "/")
	if d.Version != "" {
		purl += "@" + percentEncode(d.Version)
	}
	return purl
}

func percentEncode(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
