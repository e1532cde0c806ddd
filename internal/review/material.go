package review

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/system/excerpt"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// Limits on what is sent about one unit, in bytes and in items.
const (
	partSize    = 120_000
	maxParts    = 4
	markerSize  = 120 // what a section costs besides its title and text
	excerptSize = 8_000
	overlapSize = 2_000
	maxFindings = 40
	maxListed   = 100
)

// material is the content of one unit that is sent to the models.
type material struct {
	skill *report.Skill
	// shown are the texts that the parts hold, in whole or in part.
	shown []scan.Content
	parts []part
	// main is the text that states the unit's purpose, such as its SKILL.md. It may be empty.
	main scan.Content
	// findings are indexes into the unit's findings. The models see findings[0] as number 1.
	findings []int
	// unreviewed lists the files that the models do not see in full, sorted.
	unreviewed []string
	// context is sent with every part.
	context []section
}

// part is as much of a unit as fits in one request.
type part struct {
	sections []section
	files    map[string]bool
	size     int
}

func newMaterial(skill *report.Skill, head, base []scan.Content) *material {
	m := &material{skill: skill, main: mainText(head), parts: []part{{files: map[string]bool{}}}}
	head = byImportance(skill, head, m.main.File)
	for _, content := range head {
		if !m.place(content) {
			m.unreviewed = append(m.unreviewed, content.File)
		}
	}
	for i := range skill.Findings {
		switch f := &skill.Findings[i]; {
		case f.Status == report.StatusAccepted:
			continue
		case f.Has(report.TagIncomplete):
			m.unreviewed = append(m.unreviewed, f.Location.File)
		}
		m.findings = append(m.findings, i)
	}
	slices.Sort(m.unreviewed)
	m.unreviewed = slices.Compact(m.unreviewed)
	slices.SortStableFunc(m.findings, func(a, b int) int { return report.WorstFirst(skill.Findings[a], skill.Findings[b]) })
	m.findings = m.findings[:min(len(m.findings), maxFindings)]

	m.context = []section{{"what the static scanner found", m.describeScan()}}
	if skill.Change != nil && skill.Change.Kind == report.Changed {
		m.context = append(m.context, section{"lines that the change adds", addedLines(skill.Change, m.shown, base)})
	}
	return m
}

// byImportance sorts texts so that the least important are left out of a large
// unit. The main file comes first, then changed files, files with findings, and
// scripts. Small files come before large ones, so that padding cannot push them out.
func byImportance(skill *report.Skill, contents []scan.Content, mainFile string) []scan.Content {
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
	weight[mainFile] |= 8
	return slices.SortedStableFunc(slices.Values(contents), func(a, b scan.Content) int {
		return cmp.Or(cmp.Compare(weight[b.File], weight[a.File]), cmp.Compare(len(a.Text), len(b.Text)))
	})
}

// mainText returns the text that best states a unit's purpose: a skill's SKILL.md,
// a plugin's manifest, or a project's instructions. A unit need not have any of them.
func mainText(contents []scan.Content) scan.Content {
	for _, name := range []string{
		"SKILL.md",
		".claude-plugin/plugin.json", ".github/plugin/plugin.json", "plugin.json", "gemini-extension.json",
		"AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md",
	} {
		if i := slices.IndexFunc(contents, func(c scan.Content) bool { return isPlain(c) && strings.EqualFold(c.File, name) }); i >= 0 {
			return contents[i]
		}
	}
	return scan.Content{}
}

// isPlain reports whether a text is a file as it is on disk, and not unpacked or decoded from one.
func isPlain(c scan.Content) bool { return c.Member == "" && len(c.Layers) == 0 }

// label returns the name of a text. The prompt and the model's replies both use it.
func label(c scan.Content) string {
	if c.Member == "" {
		return c.File
	}
	return c.File + "!" + c.Member
}

// place adds a text to the parts, and reports whether all of it fitted.
func (m *material) place(c scan.Content) bool {
	title := fmt.Sprintf("file %q", clip(label(c), 300))
	if len(c.Layers) > 0 {
		title += ", unpacked from " + strings.Join(c.Layers, ", ")
	}
	overhead := markerSize + len(title)
	for from := 0; ; {
		rest, last := c.Text[from:], &m.parts[len(m.parts)-1]
		room := partSize - last.size - overhead
		if len(rest) > room && room < excerptSize {
			if len(m.parts) == maxParts {
				return false
			}
			m.parts = append(m.parts, part{files: map[string]bool{}})
			continue
		}
		piece := section{title, excerpt.Prefix(rest, room)}
		if from == 0 {
			m.shown = append(m.shown, c)
		}
		if len(piece.text) < len(c.Text) {
			piece.title += fmt.Sprintf(", bytes %d to %d of %d", from, from+len(piece.text), len(c.Text))
		}
		last.sections, last.files[c.File] = append(last.sections, piece), true
		last.size += overhead + len(piece.text)
		if len(piece.text) == len(rest) {
			return true
		}
		// Pieces overlap, so that an author cannot hide a sentence by placing it where we cut.
		from += len(excerpt.Prefix(rest, len(piece.text)-overlapSize))
	}
}

// sections returns the content of a request about one part.
func (m *material) sections(index int, more ...section) []section {
	var lead []section
	if len(m.parts) > 1 || len(m.unreviewed) > 0 {
		lead = append(lead, section{"note", fmt.Sprintf("This is part %d of %d. Files that no part holds in full: %d.", index+1, len(m.parts), len(m.unreviewed))})
	}
	if m.main.File != "" && index > 0 {
		lead = append(lead, section{fmt.Sprintf("the start of file %q", m.main.File), excerpt.Prefix(m.main.Text, excerptSize)})
	}
	return slices.Concat(lead, m.parts[index].sections, m.context, more)
}

// mayJudge reports whether the reply about a part may judge a finding in a file.
// It may not if the file is only in other parts.
func (m *material) mayJudge(index int, file string) bool {
	return m.parts[index].files[file] || !m.holds(file)
}

func (m *material) holds(file string) bool {
	return slices.ContainsFunc(m.parts, func(p part) bool { return p.files[file] })
}

// readInFull reports whether the models saw all of a file.
func (m *material) readInFull(file string) bool {
	_, cut := slices.BinarySearch(m.unreviewed, file)
	return m.holds(file) && !cut
}

func (m *material) describeScan() string {
	var b strings.Builder
	fmt.Fprintf(&b, "The %s %q, with %d files.\n\nFindings:\n",
		cmp.Or(m.skill.Identity.Kind, report.KindSkill), clip(cmp.Or(m.skill.Identity.Name, path.Base(m.skill.Identity.Dir)), 100), len(m.skill.Components))
	for n, i := range m.findings {
		f := &m.skill.Findings[i]
		fmt.Fprintf(&b, "%d. %s %s %s in %q line %d: %q, at %q\n", n+1, f.Severity, f.ID, f.Name,
			clip(f.Location.File, 200), f.Location.StartLine, clip(f.Message, 300), clip(f.Location.Snippet.Match, 200))
	}
	b.WriteString("\nCapabilities:\n")
	for _, c := range m.skill.Capabilities[:min(len(m.skill.Capabilities), maxListed)] {
		fmt.Fprintf(&b, "%s %q\n", c.Kind, clip(c.Value, 100))
	}
	return b.String()
}

// addedLines lists the first lines that a change adds. It is only a hint, since the files are sent in full.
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
			for text := range strings.Lines(excerpt.Prefix(c.Text, maxParts*partSize)) {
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

// clip shortens a text for display.
func clip(text string, size int) string {
	return excerpt.Clip(strings.TrimSpace(text), size)
}
