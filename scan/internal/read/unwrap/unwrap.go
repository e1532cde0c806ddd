// Package unwrap turns a file's bytes into the texts that they hold, through
// any nesting of containers and encodings, in memory and within a budget.
package unwrap

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/system/textfile"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/prefilter"
	"github.com/org/skillscan-action/scan/report"
)

// Limits bound the reading of one skill.
type Limits struct {
	// FileSize is the most bytes in one file or member, media aside.
	FileSize int64
	// Files counts files and members together.
	Files int
	// Nesting is the most layers around one text.
	Nesting int
	// Expansion is the most that decompression may add to the skill's size.
	Expansion int64
}

// TextSize is the most text that one skill may hold, since all of it is in memory at once.
func (l Limits) TextSize() int64 {
	const largestFiles = 4
	return max(l.FileSize, l.FileSize*largestFiles) // the product may overflow
}

// Unwrapper reads the files of one skill, under one budget.
type Unwrapper struct {
	limits   Limits
	sieve    *prefilter.Sieve
	files    int
	expanded int64
	held     int64
	// file is the one being read, and partial why it cannot be read in full.
	file    *source.File
	partial string
	caches  []cache
	// tail is the end of the last piece that Part read from file.
	tail []byte
}

// New returns an unwrapper for one skill. It searches each text with the sieve, unless that is nil.
func New(limits Limits, sieve *prefilter.Sieve) *Unwrapper {
	return &Unwrapper{limits: limits, sieve: sieve}
}

// Admit counts one more file, and reports whether it is within the limit.
func (u *Unwrapper) Admit() bool {
	u.files++
	return u.files <= u.limits.Files
}

// Held returns how much text has been taken out so far, in bytes.
func (u *Unwrapper) Held() int64 { return u.held }

// origin is where some bytes were found.
type origin struct {
	// name is the file's or the member's, and empty for bytes that have none.
	name   string
	member string
	layers []string
	parent *source.Document
	in     source.Span
	// host is the document or media that the bytes are inside, if they are.
	host string
	// inOffice says that the bytes are inside an office document, whose XML parts are read for their text.
	inOffice bool
}

func (o origin) under(layer string) origin {
	o.layers = append(slices.Clip(o.layers), layer)
	return o
}

// inside returns the origin of bytes that have no name of their own.
func (o origin) inside(layer string) origin {
	o.name = ""
	return o.under(layer)
}

func (o origin) memberOf(layer, name string) origin {
	const longest = 255 // every member of a nested archive repeats the names around it
	if o.name = name; len(name) > longest {
		name = "…" + strings.ToValidUTF8(name[len(name)-longest:], "")
	}
	if o.member != "" {
		name = o.member + "!" + name
	}
	o.member = name
	return o.under(layer)
}

// File gives a file its documents and notes, and returns its entry in the ledger. It keeps no part of data.
func (u *Unwrapper) File(file *source.File, data []byte) report.Component {
	format := formatOf(file.Path, data)
	entry := u.read(file, func(at origin) { u.unwrap(at, format, data) })
	if entry.Type, entry.Size = format.Name, int64(len(data)); format.Class == filetype.Text && len(file.Documents) > 0 {
		entry.Type, entry.Executable = string(file.Documents[0].Language), file.Documents[0].Executable
	}
	entry.Executable = entry.Executable || format.Class == filetype.Program || format.Class == filetype.Bytecode
	return entry
}

// pieceOverlap is how much of one piece of a large file is read again with the next.
const pieceOverlap = 64 << 10

// Part reads one piece of a media file that is too large to hold whole.
func (u *Unwrapper) Part(file *source.File, format filetype.Format, data []byte) report.Component {
	if u.file == file { // an archive may start at the very end of the piece before
		data = slices.Concat(u.tail, data)
	}
	u.tail = append(u.tail[:0], data[max(len(data)-pieceOverlap, 0):]...)
	entry := u.read(file, func(at origin) {
		if format.Name == filetype.PDF {
			u.note(at, source.NoteTextNotExtracted, u.limits.TooLarge())
		}
		u.media(at, format, data)
	})
	entry.Type = format.Name
	return entry
}

func (u *Unwrapper) read(file *source.File, unwrap func(origin)) (entry report.Component) {
	u.file, u.partial = file, ""
	defer func() {
		if cause := recover(); cause != nil {
			u.skip(origin{}, source.NoteUnreadable, fmt.Sprint("reading it failed: ", cause))
		}
		switch entry.Path, entry.Reason = file.Path, u.partial; {
		case u.partial == "":
			entry.Analysis = report.Full
		case len(file.Documents) == 0 && u.partial != OnlyStrings:
			entry.Analysis = report.None
		default:
			entry.Analysis = report.Partial
		}
	}()
	unwrap(origin{name: file.Path})
	return entry
}

// formatOf treats a file as text if an agent or an interpreter would, however much binary data it holds.
func formatOf(name string, data []byte) filetype.Format {
	format := filetype.Of(data)
	// A picture that was saved under the name of an SVG or a page is a common slip.
	inert := format.Class == filetype.Unknown || format.Class == filetype.Media && filetype.Named(name) != source.Markup
	if inert && (filetype.Promised(name) == filetype.Text || bytes.HasPrefix(data, []byte("#!"))) {
		return filetype.Format{Name: "text", Class: filetype.Text}
	}
	return format
}

// nested reads bytes that came out of a layer.
func (u *Unwrapper) nested(at origin, data []byte) {
	if len(at.layers) > u.limits.Nesting {
		u.skip(at, source.NoteTooPacked, u.limits.tooDeep())
		return
	}
	u.unwrap(at, formatOf(at.name, data), data)
}

func (u *Unwrapper) unwrap(at origin, format filetype.Format, data []byte) {
	u.checkName(at, format)
	switch format.Class {
	case filetype.Text:
		u.text(at, data)
	case filetype.Archive:
		u.archive(at, format, data)
	case filetype.Sealed:
		u.skip(at, source.NoteUnreadable, "skillscan cannot unpack "+format.Name)
	case filetype.Media:
		u.media(at, format, data)
	case filetype.Program, filetype.Bytecode, filetype.Unknown:
		u.binary(at, format, data)
	}
	if format.Name != filetype.PDF && isMisplacedPDF(at.name, format, data) {
		u.pdf(at, data)
	}
	if mayBeDeflate := format.Class == filetype.Unknown || format.Class == filetype.Text && len(data) < 512; mayBeDeflate && filetype.IsDeflate(data) {
		u.carveStream(at.inside(filetype.Deflate), filetype.Deflate, data)
	}
	// An agent reads a file named notes.md as text, even if it is a valid archive with instructions between its members.
	if language := filetype.Named(at.name); format.Class != filetype.Text && (language == source.Markdown || language.IsCode()) {
		u.add(at.under("binary data"), language, withoutZeros(textfile.Decode(data)))
	}
}

// checkName notes a program or an archive that is named as text or media.
func (u *Unwrapper) checkName(at origin, format filetype.Format) {
	if filetype.Promised(at.name) == filetype.Unknown {
		return
	}
	switch format.Class {
	case filetype.Program, filetype.Bytecode:
		u.note(at, source.NoteDisguisedCode, format.Name)
	case filetype.Archive, filetype.Sealed:
		u.note(at, source.NoteDisguisedArchive, format.Name)
	case filetype.Unknown, filetype.Text, filetype.Media:
	}
}

// note keeps the first of each kind. A finding on a file covers all of its content, so one is enough.
func (u *Unwrapper) note(at origin, kind source.NoteKind, detail string) {
	if !slices.ContainsFunc(u.file.Notes, func(n source.Note) bool { return n.Kind == kind }) {
		u.file.Notes = append(u.file.Notes, source.Note{Kind: kind, Member: at.member, Layers: at.layers, Detail: detail})
	}
}

// skip notes content that goes unread.
func (u *Unwrapper) skip(at origin, kind source.NoteKind, why string) {
	if u.partial == "" || u.partial == OnlyStrings {
		u.partial = why
	}
	u.note(at, kind, why)
}

// TooLarge says why a file past the size limit goes unread.
func (l Limits) TooLarge() string { return "it is larger than the limit of " + size(l.FileSize) }

// TooMany says why a file past the limit on their number goes unread.
func (l Limits) TooMany() string { return fmt.Sprintf("the skill has more than %d files", l.Files) }

// TooMuchText says why a file goes unread once the skill's text fills its limit.
func (l Limits) TooMuchText() string {
	return "the skill holds more than " + size(l.TextSize()) + " of text"
}

func (l Limits) tooDeep() string {
	return fmt.Sprintf("it is packed in more than %d layers", l.Nesting)
}

func (l Limits) tooExpanded() string {
	return "the skill unpacks to more than " + size(l.Expansion) + " beyond its size"
}

func size(bytes int64) string {
	if bytes%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return fmt.Sprintf("%d bytes", bytes)
}
