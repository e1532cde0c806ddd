package unwrap

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"strings"

	"github.com/org/skillscan-action/internal/system/textfile"
	"github.com/org/skillscan-action/scan/internal/read/archive"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
)

// Noise spells 12 readable bytes in a row about ten times a megabyte, and 24 next to never.
const (
	shortestString   = 12
	shortestSentence = 24
)

// OnlyStrings is the ledger's reason for binary data.
const OnlyStrings = "only the text in it was read"

// readsOnlyStrings tells the ledger, unless the bytes were spelt out in a text that has been read whole.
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
		u.carve(at, data)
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
	switch format.Name {
	case filetype.PDF:
		u.pdf(at, data)
	case filetype.PNG:
		u.pngText(at, data)
		fallthrough
	default:
		u.extract(at.under(format.Name+" metadata"), excerpts(data, shortestSentence, true))
	}
	if format.Name == filetype.OLE && bytes.Contains(data, []byte("_\x00V\x00B\x00A\x00_\x00P\x00R\x00O\x00J\x00")) {
		u.note(at, source.NoteCodeInDocument, "a macro inside an office document")
	}
	u.carve(at, data)
}

// pngText reads the chunks that hold compressed text. Plain ones are among the file's strings.
func (u *Unwrapper) pngText(at origin, data []byte) {
	const signature, frame = 8, 12
	for rest := data[min(len(data), signature):]; len(rest) >= frame; {
		length := int64(binary.BigEndian.Uint32(rest))
		if length > int64(len(rest)-frame) {
			return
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
		inner := at.inside("png metadata")
		text, _ := u.inflate(inner, archive.Decompress(filetype.Zlib, bytes.NewReader(packed)))
		u.extract(inner, excerpts(text, shortestString, false))
	}
}

// excerpts returns the readable strings in binary data as paragraphs, with or without those in UTF-16.
func excerpts(data []byte, shortest int, wide bool) string {
	var text []byte
	keep := func(found []byte) {
		// Where only sentences are wanted, a lone word is a name or its maker's address, unless it is long enough to encode one.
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

// carve finds the archives and programs that were joined to another file.
func (u *Unwrapper) carve(at origin, data []byte) {
	inner := at.inside("appended data")
	if len(inner.layers) > u.limits.Nesting {
		u.nested(inner, nil)
		return
	}
	if endsInZip(data) {
		u.archive(inner, filetype.Format{Name: filetype.Zip}, data)
		return
	}
	for _, magic := range [...]string{"\x7fELF\x02\x01\x01", "\x7fELF\x01\x01\x01", "MZ\x90\x00\x03\x00\x00\x00", "\xcf\xfa\xed\xfe\x0c\x00\x00\x01",
		"\xcf\xfa\xed\xfe\x07\x00\x00\x01", "\xfd7zXZ\x00", "7z\xbc\xaf\x27\x1c", "Rar!\x1a\x07", "BZh91AY&SY"} {
		if n := bytes.Index(data[1:], []byte(magic)); n >= 0 {
			u.nested(inner, data[1+n:])
			break
		}
	}
	u.carveGzip(inner, data[1:])
}

// endsInZip reports whether unzip would take the data. Older office files hold pieces of zips that it would not.
func endsInZip(data []byte) bool {
	const record, longestComment = 22, 1 << 16
	tail := data[max(len(data)-record-longestComment, 0):]
	end := bytes.LastIndex(tail, []byte("PK\x05\x06"))
	if end < 0 || end == len(tail)-record {
		return end >= 0
	}
	listing, err := archive.List(filetype.Zip, data)
	return err == nil && len(listing.Members) > 0
}

// carveGzip tries each place that has gzip's three bytes, which noise has too.
func (u *Unwrapper) carveGzip(at origin, data []byte) {
	for {
		n := bytes.Index(data, []byte("\x1f\x8b\x08"))
		if n < 0 {
			return
		}
		packed := bytes.NewReader(data[n:])
		content, err := u.inflate(at, archive.Decompress(filetype.Gzip, packed))
		u.expanded += packed.Size() - int64(packed.Len()) // a false start may read far and give nothing
		switch {
		case errors.Is(err, errLimit):
			return
		case err == nil || isLegible(content):
			u.nested(at.under(filetype.Gzip), content)
			data = data[len(data)-packed.Len():]
		default:
			data = data[n+1:]
		}
	}
}
