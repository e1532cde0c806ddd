package unwrap

import (
	"encoding/binary"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/org/skillscan-action/internal/system/textfile"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
)

// cache is a compiled Python module, kept until every source file has been read.
type cache struct {
	file *source.File
	at   origin
	// flags and sourceSize are from the header, and decide whether Python loads it.
	flags, sourceSize uint32
	powers            []string
}

// The bits of a header's flags.
const (
	hashBased   = 1
	checkSource = 2
)

func (u *Unwrapper) pyc(at origin, data []byte) {
	c := cache{file: u.file, at: at, flags: binary.LittleEndian.Uint32(data[4:]), sourceSize: binary.LittleEndian.Uint32(data[12:])}
	var text []byte
	for at := 16; at < len(data); at++ {
		found, end := marshalled(data, at)
		if found == nil {
			continue
		}
		if name := string(found); isPower(name) && !slices.Contains(c.powers, name) {
			c.powers = append(c.powers, name)
		}
		text, at = append(append(text, found...), '\n', '\n'), end-1
	}
	u.caches = append(u.caches, c)
	u.extract(at.inside("bytecode"), textfile.Decode(text))
}

// marshalled returns the string that starts at the offset, if one does, and its end.
func marshalled(data []byte, at int) ([]byte, int) {
	var start, length int
	switch kind := data[at] &^ 0x80; {
	case (kind == 'z' || kind == 'Z') && at+2 <= len(data):
		start, length = at+2, int(data[at+1])
	case strings.IndexByte("aAuts", kind) >= 0 && at+5 <= len(data) && data[at+4] == 0:
		start, length = at+5, int(binary.LittleEndian.Uint32(data[at+1:]))
	}
	if end := start + length; length >= 2 && end <= len(data) && filetype.Readable(data[start:end]) == length {
		return data[start:end], end
	}
	return nil, at
}

// isPower reports whether a name in bytecode reaches files, processes, the network or hidden code.
func isPower(name string) bool {
	module, _, _ := strings.Cut(name, ".")
	switch module {
	case "os", "subprocess", "socket", "urllib", "urllib3", "http", "requests", "httpx", "smtplib", "ftplib", "ctypes", "shutil", "pty",
		"base64", "zlib", "marshal", "importlib", "runpy", "exec", "eval", "compile", "open", "getattr", "__import__",
		"system", "popen", "Popen", "urlopen", "environ", "getenv", "expanduser", "read_text", "write_text", "post":
		return true
	}
	return false
}

// Finish compares each piece of Python bytecode with its source, once all the files have been read.
func (u *Unwrapper) Finish(files []*source.File) {
	if len(u.caches) == 0 {
		return
	}
	type key struct{ file, member string }
	sources := map[key]*module{}
	for _, file := range files {
		for _, doc := range file.Documents {
			if doc.Language == source.Python && doc.Parent == nil {
				sources[key{file.Path, doc.Member}] = &module{text: doc.Text}
			}
		}
	}
	for _, c := range u.caches {
		origin := key{sourceOf(c.file.Path), ""}
		if c.at.member != "" {
			origin = key{c.file.Path, sourceOf(c.at.member)}
		}
		u.file = c.file
		kind, detail := c.judge(sources[origin])
		u.note(c.at, kind, detail)
	}
}

// sourceOf returns the source that a cached module stands for, or "" if it is not in a cache.
func sourceOf(name string) string {
	dir, base := path.Split(name)
	stem, _, _ := strings.Cut(base, ".")
	if parent, ok := strings.CutSuffix(dir, "__pycache__/"); ok {
		return parent + stem + ".py"
	}
	return ""
}

// module is Python source, with the powerful names in it once they are asked for.
type module struct {
	text   string
	powers map[string]bool
}

func (m *module) uses(name string) bool {
	if m.powers == nil {
		m.powers = map[string]bool{}
		for word := range strings.FieldsFuncSeq(m.text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if isPower(word) {
				m.powers[word] = true
			}
		}
	}
	name, _, _ = strings.Cut(name, ".")
	return m.powers[name]
}

func (c cache) judge(m *module) (source.NoteKind, string) {
	if m == nil {
		return source.NoteBytecode, filetype.Pyc
	}
	foreign := slices.DeleteFunc(c.powers, m.uses)
	// Python takes a cache whose hash, or size and time, match the source; all can be forged.
	size := int(c.sourceSize)
	loads := c.flags&hashBased != 0 || size == len(m.text) || size == len(m.text)+strings.Count(m.text, "\n")
	switch {
	case loads && len(foreign) > 0:
		return source.NoteShadowBytecode, strings.Join(foreign, ", ")
	case c.flags&(hashBased|checkSource) == hashBased:
		return source.NoteBytecode, filetype.Pyc + " that Python never checks against its source"
	}
	return source.NoteCachedBytecode, filetype.Pyc
}
