package unwrap

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/org/skillscan-action/internal/system/textfile"
	"github.com/org/skillscan-action/scan/internal/read/decode"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
)

func (u *Unwrapper) text(at origin, data []byte) {
	text := textfile.Decode(data)
	if strings.IndexByte(text, 0) >= 0 {
		text = withoutZeros(text)
		defer u.carve(at, data, nil) // they may be the start of an appended archive
	}
	if isLFSPointer(text) {
		u.lfsPointer(at)
		return
	}
	language := languageOf(at, text)
	u.checkText(at, language, text)
	switch {
	case language == source.JSON && strings.Contains(text, `"cells"`), strings.EqualFold(path.Ext(at.name), ".ipynb"):
		u.notebook(at, text)
	case language == source.Markup:
		u.markup(at, text)
	case hasLoneCR(language, data):
		u.withLoneCR(at, language, data, text)
	default:
		u.add(at, language, text)
	}
	if language != source.Markdown && filetype.Named(at.name) == source.Markdown {
		// A shebang makes it a script, but an agent still reads it as it reads any other.
		u.add(at, source.Markdown, text)
	}
	if filetype.IsUTF16(data) {
		u.behindMark(at, language, data, text)
	}
	if encoding := unreadEncoding(language, data); encoding != "" {
		u.skip(at, source.NoteUnreadable, "its coding line tells Python to read it as "+encoding+", which skillscan does not decode")
	}
}

// withoutZeros drops zero bytes, as a shell does.
func withoutZeros(text string) string { return strings.ReplaceAll(text, "\x00", "") }

// languageOf trusts a shebang, then a name, then the look of the text.
func languageOf(at origin, text string) source.Language {
	if language := cmp.Or(filetype.Shebang(text), filetype.Named(at.name)); language != "" {
		return language
	}
	if filetype.Promised(at.name) == filetype.Text {
		return source.Text
	}
	return cmp.Or(filetype.Guess(text), source.Text)
}

// checkText notes a script in a place, or under a name, where nobody looks for one.
func (u *Unwrapper) checkText(at origin, language source.Language, text string) {
	switch {
	case !language.IsCode():
	case filetype.Promised(at.name) == filetype.Media:
		u.note(at, source.NoteDisguisedCode, string(language)+" script")
	case at.host != "" && (at.name != "" || filetype.Shebang(text) != ""):
		u.note(at, source.NoteCodeInDocument, fmt.Sprintf("a %s script inside %s", language, at.host))
	}
}

// behindMark reads the bytes as a shell does. A shell ignores a UTF-16 byte-order mark, and runs any ASCII lines after it.
func (u *Unwrapper) behindMark(at origin, language source.Language, data []byte, decoded string) {
	raw := excerpts(data, shortestString, false)
	if language == source.Shell {
		raw = textfile.Decode(bytes.ReplaceAll(data[2:], []byte{0}, nil))
	}
	if language == source.Shell && ascii(raw) != ascii(decoded) || language != source.Shell && strings.Contains(raw, " ") {
		u.add(at.under("a false byte-order mark"), source.Shell, raw)
	}
}

// ascii keeps a text's ASCII letters.
func ascii(text string) string {
	return strings.Map(func(r rune) rune {
		if r|0x20 < 'a' || r|0x20 > 'z' {
			return -1
		}
		return r
	}, text)
}

func isLFSPointer(text string) bool {
	const longest = 200
	version, rest, _ := strings.Cut(text[:min(len(text), longest)], "\noid sha256:")
	if version != "version https://git-lfs.github.com/spec/v1" || len(text) > longest {
		return false
	}
	// Anything but a digest and a size makes it a text like any other.
	return strings.Trim(strings.Replace(rest, "\nsize ", "", 1), "0123456789abcdef\n") == ""
}

// LFSAbsent is the ledger's reason for a Git LFS pointer.
const LFSAbsent = "its Git LFS object is not checked out"

func (u *Unwrapper) lfsPointer(at origin) {
	if filetype.Promised(at.name) != filetype.Media {
		u.skip(at, source.NoteAbsent, LFSAbsent)
		return
	}
	if u.partial = cmp.Or(u.partial, LFSAbsent); hasPDFName(at.name) {
		u.note(at, source.NoteTextNotExtracted, LFSAbsent)
	}
}

// add makes a document of a text, and then of everything that is encoded in it.
func (u *Unwrapper) add(at origin, language source.Language, text string) {
	doc := u.hold(at, language, text)
	if doc == nil {
		return
	}
	for _, run := range decode.Runs(text) {
		inner := at.inside(run.Layer)
		inner.parent, inner.in = doc, run.Span
		u.nested(inner, run.Data)
	}
}

// hold makes a document of a text, unless the skill already holds too much.
func (u *Unwrapper) hold(at origin, language source.Language, text string) *source.Document {
	const overhead = 512 // what the analysers spend on a document, however short
	if u.held += int64(len(text)) + overhead; u.held > u.limits.TextSize() {
		u.skip(at, source.NoteTooLarge, u.limits.TooMuchText())
		return nil
	}
	doc := &source.Document{
		File: u.file, Member: at.member, Layers: at.layers, Parent: at.parent, In: at.in,
		Language: language, Executable: language.IsCode(), Text: text, Sifted: u.sieve.Sift(text),
	}
	u.file.Documents = append(u.file.Documents, doc)
	return doc
}
