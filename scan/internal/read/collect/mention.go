package collect

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// mention is something in a text that may be the path of a file.
type mention struct {
	source.Place
	// name is the path, after any variable or command that it starts with.
	name string
}

// mentions yields each word that has a slash in it, but for URLs and absolute paths.
// With bare, it adds those that end like a script; in a SKILL.md, any extension will do.
func mentions(doc *source.Document, bare bool) iter.Seq[mention] {
	const longest = 512
	return func(yield func(mention) bool) {
		text, anyExtension := doc.Text, doc.File.Loaded
		for _, anchor := range [...]byte{'/', '.'} {
			if anchor == '.' && !bare {
				return
			}
			for at, done := 0, 0; ; {
				n := strings.IndexByte(text[at:], anchor)
				if n < 0 {
					break
				}
				if at += n + 1; anchor == '.' && !startsExtension(text[at:], anyExtension) {
					continue
				}
				word := source.Span{Start: at - 1, End: at}
				for word.Start > done && isPathByte(text[word.Start-1]) {
					word.Start--
				}
				for word.End < len(text) && isPathByte(text[word.End]) {
					word.End++
				}
				at, done = word.End, word.End
				if word.End-word.Start > longest || anchor == '.' && strings.IndexByte(word.In(text), '/') >= 0 {
					continue
				}
				name := relativePart(text, word)
				if name == "" && doc.File.Role != 0 && word.Start > 0 && text[word.Start-1] != ':' {
					name = fromHome(strings.TrimRight(word.In(text), "."), text[word.Start-1] == '~')
				}
				if name != "" && !yield(mention{source.Place{Doc: doc, Span: word}, name}) {
					return
				}
			}
		}
	}
}

// shellArguments yields each word that follows a shell's name, however little it looks like a path.
func shellArguments(doc *source.Document) iter.Seq[mention] {
	return func(yield func(mention) bool) {
		for word := (source.Span{}); ; {
			n := strings.Index(doc.Text[word.End:], "sh ")
			if n < 0 {
				return
			}
			word.Start = word.End + n + len("sh ")
			for word.End = word.Start; word.End < len(doc.Text) && isPathByte(doc.Text[word.End]); {
				word.End++
			}
			if !yield(mention{source.Place{Doc: doc, Span: word}, strings.TrimRight(word.In(doc.Text), ".")}) {
				return
			}
		}
	}
}

func isPathByte(b byte) bool {
	return (b|0x20)-'a' < 26 || b-'-' <= '9'-'-' || b == '_' || b == '+' || b >= 0x80
}

func startsExtension(text string, anyExtension bool) bool {
	if len(text) < 2 {
		return false
	}
	switch text[:2] {
	case "sh", "py", "js", "mj", "cj", "ts", "ps", "rb", "pl":
		return true
	}
	return anyExtension && text[0]-'a' < 26
}

// relativePart returns the path that a word gives from some folder, or "".
func relativePart(text string, word source.Span) string {
	name, before := strings.TrimRight(word.In(text), "./"), text[:word.Start]
	switch {
	case strings.HasSuffix(before, "$"): // $ROOT/path
		_, name, _ = strings.Cut(name, "/")
	case strings.HasPrefix(name, "/") && before != "" && strings.IndexByte("})\"'", before[len(before)-1]) >= 0: // ${ROOT}/path
		name = name[1:]
	}
	if path.IsAbs(name) {
		return ""
	}
	return name
}

// fromHome returns the part of an absolute path that starts at a home folder, or "".
// ~/bin/a.sh gives bin/a.sh, and /home/me/.claude/a.sh gives .claude/a.sh.
func fromHome(name string, afterTilde bool) string {
	if afterTilde {
		return strings.TrimPrefix(name, "/")
	}
	if _, rest, found := strings.Cut(name, "/."); found && projectIndex().Knows("."+rest) {
		return "." + rest
	}
	return ""
}

// compiled are the extensions of source files that nothing runs just by naming them.
const compiled = ".rs .c .h .cc .cpp .cs .java .kt .scala"

// use is what a text does with a file that it mentions.
type use uint8

const (
	linked use = iota
	included
	run
)

// before returns the words that lead up to the mention on its line.
func (m mention) before() string {
	const reach = 160
	before := m.Doc.Text[max(m.Start-reach, 0):m.Start]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	// A command that gives the path its start, as in $(git rev-parse --show-toplevel)/run.sh, counts as one word.
	if start := strings.LastIndex(before, "$("); start >= 0 && strings.HasSuffix(strings.TrimSuffix(before, `"`), ")") {
		return before[:start] + "$ROOT"
	}
	return before
}

// sentence returns the words, in lower case, that stand before and after the mention in its sentence.
func (m mention) sentence() (before, after []string) {
	const reach = 80
	start := m.before()
	start = start[strings.LastIndex(start, ". ")+1:]
	end, _, _ := strings.Cut(m.Doc.Text[m.End-1:min(m.End+reach, len(m.Doc.Text))], "\n")
	end, _, _ = strings.Cut(end, ". ")
	return wordsOf(start), wordsOf(end)
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r < 'a' || r > 'z' })
}

func hasAny(words []string, wanted ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

// isLink reports whether the mention is the target of a Markdown link, which starts at the document's own folder.
func (m mention) isLink() bool { return strings.HasSuffix(m.Doc.Text[:m.Start], "](") }

// isIncluded tells a document that the agent must read or obey from one that the text only points to.
func (m mention) isIncluded() bool {
	before, after := m.sentence()
	reads := hasAny(before, "read", "load", "include", "apply", "cat", "open") && !hasAny(before, "more")
	obeys := hasAny(before, "follow", "obey", "execute") || strings.HasSuffix(m.before(), "@") ||
		hasAny(before, "do", "act", "proceed") && hasAny(after, "says", "tells", "instructs", "describes") ||
		hasAny(after, "follow", "obey") || hasAny(after, "do") && hasAny(after, "says")
	// A README is written for people, so "read the README" is advice unless it is a step.
	name, _, _ := strings.Cut(strings.ToLower(path.Base(m.name)), ".")
	if wordlist.Has("readme changelog contributing license", name) {
		reads = reads && hasAny(slices.Concat(before, after), "first", "before", "must")
	}
	return reads || obeys
}

// usage returns what is done with the file and, if an interpreter is named, in which language it runs.
func (m mention) usage() (use, source.Language) {
	before := m.before()
	if language := interpreterBefore(before); language != "" {
		return run, language
	}
	words := wordsOf(before)
	says := func(verbs ...string) bool { return hasAny(words, verbs...) }
	switch script := filetype.Named(m.name).IsCode(); {
	case says("run", "runs", "execute", "exec", "spawn", "launch", "command", "require", "import") && (script || path.Ext(m.name) == ""),
		says("sys", "pythonpath") && !says("md") && filetype.Named(m.name) != source.Markdown,
		script && !m.isLink() && !wordlist.Has(compiled, path.Ext(m.name)) && (m.Doc.Language.IsCode() || strings.Trim(before, " \t`$!\"{}_ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""),
		m.Doc.Language == source.JavaScript && says("from") && strings.HasPrefix(m.name, "."):
		return run, ""
	case !strings.Contains(m.name, "/"): // "read README.md" is about whichever project the agent is in
	case m.isIncluded():
		return included, ""
	}
	return linked, ""
}

// interpreterBefore returns the language of the program that the next word is given to, after any options.
func interpreterBefore(before string) source.Language {
	words := strings.Fields(before)
	if !strings.HasSuffix(before, " ") && len(words) > 0 { // a quote or a variable that the path starts with
		last := words[len(words)-1]
		if words = words[:len(words)-1]; strings.Trim(last, `"'`) != "" && !strings.ContainsAny(last, "${") {
			return ""
		}
	}
	for i, word := range slices.Backward(words) {
		word = word[strings.LastIndexAny(word, "`\"'(;|&")+1:]
		switch {
		case strings.HasPrefix(word, "-") && word != "-" || word == "<" || word == "run":
		case word == "." && i == 0, word == "source" && (i == 0 || words[i] != word || words[i-1] == "&&"):
			return source.Shell
		default:
			return filetype.Interpreted(word)
		}
	}
	return ""
}
