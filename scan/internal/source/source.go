// Package source describes a skill once it has been read and unwrapped: its
// files, and every text found in them.
package source

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/text/prefilter"
)

// Skill is everything that belongs to one skill.
type Skill struct {
	// Dir is the skill's folder within the scanned root, and Folder that folder's own name.
	Dir, Folder string
	// Files are sorted by path. Those outside Dir start with "../".
	Files []*File
	// Notes are about the skill as a whole.
	Notes []Note
	// Siblings are the folder names of the other skills in the same parent folder.
	// The slice is shared between them, and includes Folder.
	Siblings []string
	// Nested says that the skill lies inside another one.
	Nested bool
	// ToolCall says that the files stand for one call that an agent is about to make, which the user can see.
	ToolCall bool
	// SingleFile says that one file was scanned without the folder that it came from.
	SingleFile bool
	// FolderIsPublished says that Folder is probably the author's name for the folder, and not that of a download or a clone.
	FolderIsPublished bool
	// FormerDirs are the folders, within Dir, of skills that earlier releases reported these files under.
	// Each finding gets the fingerprints that it had there.
	FormerDirs []string
}

// File is one entry of a skill's folder.
type File struct {
	Path string
	// SHA256 is the hex digest of the whole content.
	SHA256 string
	// Loaded says that an agent reads the file by itself, as it does a SKILL.md, a CLAUDE.md or a command.
	Loaded bool
	// Role is how an agent uses the file by itself, or 0 if the place of the file means nothing to agents.
	Role Role
	// Documents are the texts in the file, each before those decoded from it.
	Documents []*Document
	Notes     []Note
}

// Role is the way in which an agent uses a file that it finds by itself.
type Role uint8

// The roles. A file that has two keeps the later one.
const (
	// Program is code that the agent starts, or puts on the PATH.
	Program Role = iota + 1
	// Instructions are text for the model, such as CLAUDE.md or a rule.
	Instructions
	// Prompt is a command or a subagent: instructions that can also grant tools and run commands.
	Prompt
	// Settings declare hooks, servers and permissions.
	Settings
	// PluginManifest makes its folder a plugin.
	PluginManifest
	// Marketplace lists plugins.
	Marketplace
)

// Note is something that reading found out which is not text.
type Note struct {
	Kind   NoteKind
	Member string
	Layers []string
	Detail string
}

// NoteKind is the sort of thing that a Note reports.
type NoteKind int

// Document is a text: a whole file, a member of a container, or what an
// encoded run in another document decodes to.
type Document struct {
	File *File
	// Member is the path within File, if that is a container; "!" separates nested ones.
	Member string
	// Layers name what the text was packed or encoded in, outermost first.
	Layers []string
	// Parent is the document that this one was decoded from, and In the encoded run there.
	Parent *Document
	In     Span
	// Language is the best guess from content and name.
	Language Language
	// Executable says that the text is meant to be run.
	Executable bool
	// Text is valid UTF-8 with no byte-order mark, and with LF line endings.
	Text string
	// Regions are in order and do not overlap. Parsers fill them in.
	Regions []Region
	// Sifted holds the places of the words that the analysers search for, so that the text is searched only once.
	Sifted prefilter.Sifted
}

// Language selects a document's parser.
type Language string

// The languages. TypeScript is JavaScript; OtherCode is a language with no parser here.
const (
	Markdown   Language = "markdown"
	Shell      Language = "shell"
	Python     Language = "python"
	JavaScript Language = "javascript"
	PowerShell Language = "powershell"
	JSON       Language = "json"
	YAML       Language = "yaml"
	TOML       Language = "toml"
	Markup     Language = "markup"
	OtherCode  Language = "code"
	Text       Language = "text"
)

// Span is a range of bytes in a document's text.
type Span struct{ Start, End int }

// In returns the part of text that the span covers.
func (s Span) In(text string) string { return text[s.Start:s.End] }

// Holds reports whether the offset lies within the span.
func (s Span) Holds(offset int) bool { return s.Start <= offset && offset < s.End }

// Overlaps reports whether two spans share a byte.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

// Shift moves the span forward.
func (s Span) Shift(by int) Span { return Span{s.Start + by, s.End + by} }

// Place is a span of one document.
type Place struct {
	Doc *Document
	Span
}

// Whole returns the place that is all of the document.
func (d *Document) Whole() Place { return Place{d, Span{End: len(d.Text)}} }

// Text returns the text at the place.
func (p Place) Text() string { return p.In(p.Doc.Text) }

// Lines widens the place to whole lines, but by at most reach bytes on each side.
func (p Place) Lines(reach int) Place {
	text := p.Doc.Text
	from, to := max(p.Start-reach, 0), min(p.End+reach, len(text))
	from += strings.LastIndexByte(text[from:p.Start], '\n') + 1
	if n := strings.IndexByte(text[p.End:to], '\n'); n >= 0 {
		to = p.End + n
	}
	return Place{p.Doc, Span{from, to}}
}
