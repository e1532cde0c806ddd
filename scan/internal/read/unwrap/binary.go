package unwrap

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"strings"

	"github.com/org/skillscan-action/internal/system/textfile"
	"github.com/org/skillscan-action/scan/internal/read/archive"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
)

// Random data holds 12 readable bytes in a row about ten times a megabyte, and 24 almost never.
const (
	shortestString   = 12
	shortestSentence = 24
)

// OnlyStrings is the ledger's reason for binary data.
const OnlyStrings = "only the text in it was read"

// readsOnlyStrings marks the file as partly read, unless the bytes were decoded from a text that was read whole.
func (u *Unwrapper) readsOnlyStrings(at origin) {
	if at.parent == nil {
		u.partial = cmp.Or(u.partial, OnlyStrings)
	}
}

// binary reads the strings of a program, of bytecode, or of something unknown.
func (u *Unwrapper) binary(at origin, format filetype.Format, data []byte) {
	u.readsOnlyStrings(at)
	switch {
	case format.Name == filetype.Pyc:
		u.pyc(at, data)
		return
	case format.Class == filetype.Unknown && format.Name == filetype.Pickle && runsCode(data):
		u.note(at, source.NoteProgram, "pickle that runs a command when it is loaded")
	case format.Class == filetype.Unknown:
		if at.name != "" && at.host == "" && filetype.Promised(at.name) != filetype.Media {
			u.note(at, source.NoteUnknownBinary, "")
		}
	case at.host != "":
		u.note(at, source.NoteCodeInDocument, "a "+format.Name+" inside "+at.host)
	case format.Class == filetype.Bytecode:
		u.note(at, source.NoteBytecode, format.Name)
	default:
		u.note(at, source.NoteProgram, format.Name)
	}
	u.extract(at.under("binary data"), excerpts(data, shortestString, true))
	if format.Class == filetype.Unknown {
		u.carve(at, data, nil)
	}
}

// runsCode looks for the functions that a pickle would call, each after its length or on a line of its own.
func runsCode(pickle []byte) bool {
	for _, name := range [...]string{"system", "popen", "Popen", "exec", "eval", "check_output", "getoutput", "run_path"} {
		counted, line := "\x8c"+string(rune(len(name)))+name+"\x94\x93", "\n"+name+"\nq"
		if bytes.Contains(pickle, []byte(counted)) || bytes.Contains(pickle, []byte(line)) {
			return true
		}
	}
	return false
}

// media reads what is written in a file's metadata or added to its end, but not its pixels or samples.
func (u *Unwrapper) media(at origin, format filetype.Format, data []byte) {
	u.readsOnlyStrings(at)
	at.host = cmp.Or(at.host, "a "+format.Name+" file")
	var isRead func(filetype.Embedded) bool
	switch format.Name {
	case filetype.PDF:
		u.pdf(at, data)
		isRead = func(found filetype.Embedded) bool { return found.Name == filetype.Zlib }
	case filetype.PNG:
		chunks := u.pngText(at, data)
		isRead = func(found filetype.Embedded) bool { return chunks[found.Start] }
		fallthrough
	default:
		u.extract(at.under(format.Name+" metadata"), excerpts(data, shortestSentence, true))
	}
	if format.Name == filetype.OLE && bytes.Contains(data, []byte("_\x00V\x00B\x00A\x00_\x00P\x00R\x00O\x00J\x00")) {
		u.note(at, source.NoteCodeInDocument, "a macro inside an office document")
	}
	at.inOffice = format.Name == filetype.OLE
	u.carve(at, data, isRead)
}

// pngText reads the chunks that hold compressed text, and returns where each such text starts.
// The chunks with plain text are among the file's strings.
func (u *Unwrapper) pngText(at origin, data []byte) (starts map[int]bool) {
	starts = map[int]bool{}
	const signature, frame = 8, 12
	for rest := data[min(len(data), signature):]; len(rest) >= frame; {
		length := int64(binary.BigEndian.Uint32(rest))
		if length > int64(len(rest)-frame) {
			break
		}
		kind, chunk := string(rest[4:8]), rest[8:8+length]
		rest = rest[frame+length:]
		_, packed, _ := bytes.Cut(chunk, []byte{0})
		switch {
		case kind == "zTXt" && len(packed) > 1:
			packed = packed[1:]
		case kind == "iTXt" && len(packed) > 2 && packed[0] == 1:
			fields := bytes.SplitN(packed[2:], []byte{0}, 3) // the language and the translated keyword come first
			packed = fields[len(fields)-1]
		default:
			continue
		}
		const checksum = 4
		starts[len(data)-len(rest)-checksum-len(packed)] = true
		inner := at.inside("png metadata")
		text, _ := u.inflate(inner, archive.Decompress(filetype.Zlib, bytes.NewReader(packed)))
		u.extract(inner, excerpts(text, shortestString, false))
	}
	return starts
}

// excerpts returns the readable strings in binary data as paragraphs, with or without those in UTF-16.
func excerpts(data []byte, shortest int, wide bool) string {
	var text []byte
	keep := func(found []byte) {
		// In metadata, a single word is usually a name or the vendor's URL. A long one may be encoded text, so it is kept.
		const longestWord = 64
		if filetype.Varied(found) && (shortest < shortestSentence || len(found) > longestWord || bytes.ContainsAny(found, " \t$")) {
			text = append(append(text, found...), '\n', '\n')
		}
	}
	for start, end := range filetype.Strings(data, shortest) {
		keep(data[start:end])
	}
	if wide {
		for found := range filetype.WideStrings(data, shortest) {
			keep(found)
		}
	}
	return textfile.Decode(text)
}

// extract makes a document of text that was taken out of binary data.
func (u *Unwrapper) extract(at origin, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	language := source.Text
	if named := filetype.Named(at.name); named.IsCode() {
		language = named
	}
	u.add(at, language, text)
}
