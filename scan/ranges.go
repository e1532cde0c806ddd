package scan

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// addRanges sets Range on the packages that a manifest declares without an exact version.
func addRanges(capabilities []report.Capability, files []*source.File) {
	unpinned, declaredIn := map[string]*report.Capability{}, map[string]bool{}
	for i, c := range capabilities {
		if d, ok := c.Dependency(); ok && d.Version == "" && !strings.HasSuffix(c.File, ".md") {
			unpinned[c.Value], declaredIn[c.File] = &capabilities[i], true
		}
	}
	if len(unpinned) == 0 {
		return
	}
	var docs []*source.Document
	for _, file := range files {
		if declaredIn[file.Path] {
			docs = append(docs, file.Documents...)
		}
	}
	ranges := map[*report.Capability][]string{}
	for _, d := range manifest.Read(docs).Dependencies {
		if c := unpinned[d.Ecosystem+":"+d.Name]; c != nil && d.Version == "" {
			ranges[c] = append(ranges[c], writtenRange(d))
		}
	}
	for c, all := range ranges {
		c.Range = strings.Clone(strings.Join(slices.Compact(all), " || ")) // a part of the file's text would keep all of it in memory
	}
}

// writtenRange returns "^4.1" from package.json's "^4.1", and ">=2" from pip's "name>=2; marker".
func writtenRange(d manifest.Dependency) string {
	text, _, _ := strings.Cut(d.Text(), "#")
	text, _, _ = strings.Cut(text, ";")
	if operator := strings.IndexAny(text, "<>=!~^"); d.Ecosystem == manifest.EcosystemPyPI {
		if operator < 0 {
			return "*"
		}
		text = text[operator:]
	}
	if !d.Pinned {
		return "*"
	}
	return strings.Trim(text, `"' `)
}
