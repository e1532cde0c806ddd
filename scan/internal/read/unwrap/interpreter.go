package unwrap

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/org/skillscan-action/internal/system/textfile"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
)

// This file covers the cases where an interpreter reads other text from a file than an editor shows.

// hasLoneCR reports whether text that may hold shell commands has a carriage return in the middle of a line.
func hasLoneCR(language source.Language, data []byte) bool {
	if language != source.Shell && language != source.Markdown && language != source.Text || bytes.IndexByte(data, '\r') < 0 || filetype.IsUTF16(data) {
		return false
	}
	for line := range bytes.Lines(data) {
		if bytes.IndexByte(bytes.TrimRight(line, "\r\n"), '\r') >= 0 {
			return true
		}
	}
	return false
}

// withLoneCR reads a text in which an editor breaks a line where a shell does not. To a shell
// a lone CR is part of a word, so `curl -A x<CR>y -T key` is one command.
func (u *Unwrapper) withLoneCR(at origin, language source.Language, data []byte, asEdited string) {
	hasLF := bytes.IndexByte(data, '\n') >= 0
	switch {
	case hasLF && language == source.Shell:
		u.add(at, language, asShellReads(data))
	case !hasLF && (language != source.Shell || data[0] == '#'): // old Mac line endings, and no command for a shell
		u.add(at, language, asEdited)
	default: // either reader may get it
		u.add(at, language, asEdited)
		u.hold(at, language, asShellReads(data))
	}
}

// asShellReads turns each lone CR into the symbol ␍. Blank lines after the command keep the line numbers that an editor shows.
func asShellReads(data []byte) string {
	var text []byte
	owed := 0
	for line := range bytes.Lines(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))) {
		text = append(text, bytes.ReplaceAll(line, []byte("\r"), []byte("␍"))...)
		owed += bytes.Count(line, []byte("\r"))
		if !bytes.HasSuffix(line, []byte("\\\n")) {
			text, owed = append(text, strings.Repeat("\n", owed)...), 0
		}
	}
	return withoutZeros(textfile.Decode(text))
}

// The patterns are PEP 263's, and the names of Python's codecs without "-" and "_".
var (
	codingLine = lazyRegexp(`\A(?:\x{FEFF})?(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)`)
	// In these encodings every ASCII byte is that ASCII character.
	asciiEncoding = lazyRegexp(`^(?:utf8.*|u8|utf|cp65001|(?:us)?ascii|(?:iso)?latin\d*|l\d|(?:iso)?8859\d*|(?:cp|windows)125\d|` +
		`cp(?:437|8[5-7]\d)|koi8.|mac[a-z]+2?|tis620|euc(?:jp|kr|cn)|gb2312)(?:unix|dos|mac)?$`)
	// In these, a character's second byte may look like a backslash.
	doubleByteEncoding = lazyRegexp(`^(?:gbk|gb18030|(?:cp|ms)9(?:32|36|49|50)|big5.*|s(?:hift)?jis.*)$`)
	// With these, a file that looks like one comment can be a whole program.
	escapeEncoding = lazyRegexp(`^(?:u(?:tf)?7|unicode11utf7|(?:raw)?unicodeescape)$`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// unreadEncoding returns the encoding that a Python coding line names, if Python would read other code from the file than we do.
func unreadEncoding(language source.Language, data []byte) string {
	if language != source.Python && language != source.Text {
		return ""
	}
	end := 0
	for range 2 {
		line, _, _ := bytes.Cut(data[end:], []byte("\n"))
		end = min(end+len(line)+1, len(data))
	}
	if !bytes.Contains(data[:end], []byte("coding")) {
		return ""
	}
	match := codingLine().FindSubmatch(data[:end])
	if match == nil {
		return ""
	}
	name := strings.NewReplacer("-", "", "_", "", ".", "").Replace(strings.ToLower(string(match[1])))
	switch {
	case language == source.Text && !escapeEncoding().MatchString(name), // most likely not Python
		asciiEncoding().MatchString(name),
		doubleByteEncoding().MatchString(name) && !hasBackslashAfterHighByte(data):
		return ""
	}
	const longest = 40
	return string(match[1][:min(len(match[1]), longest)])
}

func hasBackslashAfterHighByte(data []byte) bool {
	for i := 1; i < len(data); i++ {
		if data[i] == '\\' && data[i-1] >= utf8.RuneSelf {
			return true
		}
	}
	return false
}
