package review

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// Bounds on what is sent about one skill, in bytes and in items.
const (
	partSize    = 120_000
	maxParts    = 4
	markerSize  = 120 // what a section costs besides its title and text
	excerptSize = 8_000
	overlapSize = 2_000
	maxFindings = 40
	maxListed   = 100
)

// dossier is what the models are shown of one skill.
type dossier struct {
	skill *report.Skill
	// shown are the texts that the parts hold, in whole or in part.
	shown []scan.Content
	parts []part
	// findings index the skill's, in the order of their numbers.
	findings   []int
	unreviewed []string
	// context goes with every part.
	context []section
}

// part is as much of a skill as one request holds.
type part struct {
	sections []section
	files    map[string]bool
	size     int
}

func newDossier(skill *report.Skill, head, base []scan.Content) *dossier {
	d := &dossier{skill: skill, parts: []part{{files: map[string]bool{}}}}
	head = byImportance(skill, head)
	for _, content := range head {
		if !d.place(content) {
			d.unreviewed = append(d.unreviewed, content.File)
		}
	}
	for i := range skill.Findings {
		switch f := &skill.Findings[i]; {
		case f.Status == report.StatusAccepted:
			continue
		case f.Has(report.TagIncomplete):
			d.unreviewed = append(d.unreviewed, f.Location.File)
		}
		d.findings = append(d.findings, i)
	}
	slices.Sort(d.unreviewed)
	d.unreviewed = slices.Compact(d.unreviewed)
	slices.SortStableFunc(d.findings, func(a, b int) int { return report.WorstFirst(skill.Findings[a], skill.Findings[b]) })
	d.findings = d.findings[:min(len(d.findings), maxFindings)]

	d.context = []section{{"what the static scanner found", d.describeScan()}}
	if skill.Change != nil && skill.Change.Kind == report.Changed {
		d.context = append(d.context, section{"lines that the change adds", addedLines(skill.Change, d.shown, base)})
	}
	return d
}

// byImportance puts first what must not be left out: SKILL.md, then what has
// changed, has findings or runs. Among equals the small go first, so that one
// padded file cannot crowd out the rest.
func byImportance(skill *report.Skill, contents []scan.Content) []scan.Content {
	weight := map[string]int{}
	for _, c := range skill.Components {
		if c.Executable {
			weight[c.Path] |= 1
		}
	}
	for i := range skill.Findings {
		weight[skill.Findings[i].Location.File] |= 2
	}
	if skill.Change != nil {
		for _, f := range skill.Change.Files {
			weight[f.Path] |= 4
		}
	}
	for _, c := range contents {
		if isManifest(c) {
			weight[c.File] |= 8
		}
	}
	return slices.SortedStableFunc(slices.Values(contents), func(a, b scan.Content) int {
		return cmp.Or(cmp.Compare(weight[b.File], weight[a.File]), cmp.Compare(len(a.Text), len(b.Text)))
	})
}

func isManifest(c scan.Content) bool { return strings.EqualFold(c.File, "SKILL.md") && isPlain(c) }

// isPlain reports whether a text is a file's own, so that its lines are the file's.
func isPlain(c scan.Content) bool { return c.Member == "" && len(c.Layers) == 0 }

// label names a text, to the model and in its replies.
func label(c scan.Content) string {
	if c.Member == "" {
		return c.File
	}
	return c.File + "!" + c.Member
}

// place adds a text to the parts, and reports whether all of it fitted.
func (d *dossier) place(c scan.Content) bool {
	title := fmt.Sprintf("file %q", clip(label(c), 300))
	if len(c.Layers) > 0 {
		title += ", unpacked from " + strings.Join(c.Layers, ", ")
	}
	overhead := markerSize + len(title)
	for from := 0; ; {
		rest, last := c.Text[from:], &d.parts[len(d.parts)-1]
		room := partSize - last.size - overhead
		if len(rest) > room && room < excerptSize {
			if len(d.parts) == maxParts {
				return false
			}
			d.parts = append(d.parts, part{files: map[string]bool{}})
			continue
		}
		piece := section{title, prefix(rest, room)}
		if from == 0 {
			d.shown = append(d.shown, c)
		}
		if len(piece.text) < len(c.Text) {
			piece.title += fmt.Sprintf(", bytes %d to %d of %d", from, from+len(piece.text), len(c.Text))
		}
		last.sections, last.files[c.File] = append(last.sections, piece), true
		last.size += overhead + len(piece.text)
		if len(piece.text) == len(rest) {
			return true
		}
		// Pieces overlap, so that no sentence can be placed across a cut.
		from += len(prefix(rest, len(piece.text)-overlapSize))
	}
}

// material is what goes into a request about one part.
func (d *dossier) material(index int, more ...section) []section {
	var lead []section
	if len(d.parts) > 1 || len(d.unreviewed) > 0 {
		lead = append(lead, section{"note", fmt.Sprintf("This is part %d of %d. Files that no part holds in full: %d.", index+1, len(d.parts), len(d.unreviewed))})
	}
	if i := slices.IndexFunc(d.shown, isManifest); i >= 0 && index > 0 {
		lead = append(lead, section{fmt.Sprintf("the start of file %q", d.shown[i].File), prefix(d.shown[i].Text, excerptSize)})
	}
	return slices.Concat(lead, d.parts[index].sections, d.context, more)
}

// mayJudge reports whether a part's reader has grounds to judge a finding in a file.
func (d *dossier) mayJudge(index int, file string) bool {
	return d.parts[index].files[file] || !d.holds(file)
}

func (d *dossier) holds(file string) bool {
	return slices.ContainsFunc(d.parts, func(p part) bool { return p.files[file] })
}

// readInFull reports whether the models saw all of a file.
func (d *dossier) readInFull(file string) bool {
	_, cut := slices.BinarySearch(d.unreviewed, file)
	return d.holds(file) && !cut
}

func (d *dossier) describeScan() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Skill %q, with %d files.\n\nFindings:\n", clip(cmp.Or(d.skill.Identity.Name, path.Base(d.skill.Identity.Dir)), 100), len(d.skill.Components))
	for n, i := range d.findings {
		f := &d.skill.Findings[i]
		fmt.Fprintf(&b, "%d. %s %s %s in %q line %d: %q, at %q\n", n+1, f.Severity, f.ID, f.Name,
			clip(f.Location.File, 200), f.Location.StartLine, clip(f.Message, 300), clip(f.Location.Snippet.Match, 200))
	}
	b.WriteString("\nCapabilities:\n")
	for _, c := range d.skill.Capabilities[:min(len(d.skill.Capabilities), maxListed)] {
		fmt.Fprintf(&b, "%s %q\n", c.Kind, clip(c.Value, 100))
	}
	return b.String()
}

// addedLines lists the start of what a change adds. It only points: the files hold all of it.
func addedLines(change *report.SkillChange, head, base []scan.Content) string {
	type line struct{ label, text string }
	old := map[line]bool{}
	touched := map[string]bool{}
	for _, f := range change.Files {
		touched[f.Path] = true
	}
	for _, c := range base {
		if touched[c.File] {
			name := label(c)
			for text := range strings.Lines(prefix(c.Text, maxParts*partSize)) {
				old[line{name, strings.TrimSpace(text)}] = true
			}
		}
	}
	var b strings.Builder
	for _, c := range head {
		if !touched[c.File] {
			continue
		}
		for text := range strings.Lines(c.Text) {
			if b.Len() > excerptSize {
				return b.String() + "(and more)"
			}
			if text = strings.TrimSpace(text); text != "" && !old[line{label(c), text}] {
				fmt.Fprintf(&b, "%q: %s\n", clip(label(c), 100), clip(text, 500))
			}
		}
	}
	return b.String()
}

// prefix returns at most size bytes from the start of a text, in whole characters.
func prefix(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

// clip shortens a text for display.
func clip(text string, size int) string {
	if text = strings.TrimSpace(text); len(text) > size {
		return prefix(text, size) + "…"
	}
	return text
}
