package escape

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Markdown returns text as part of a line of GitHub's Markdown. Every word
// that is not plain prose becomes a code span: a backslash would stop markup,
// but not the mentions, issue references, emoji and links that GitHub adds later.
func Markdown(text string) string {
	var words []string
	for rest := strings.TrimSpace(Line(text)); rest != ""; rest = strings.TrimLeft(rest, " ") {
		var word string
		word, rest = cutWord(rest)
		opened := strings.TrimLeft(word, openers)
		core := strings.TrimRight(opened, closers)
		before, after := word[:len(word)-len(opened)], opened[len(core):]
		switch {
		case core == "":
			word = Code(word)
		case len(core) > 2 && core[0] == '`' && core[len(core)-1] == '`':
			word = before + Code(core[1:len(core)-1]) + after
		case !prose(core):
			word = before + Code(core) + after
		case len(words) == 0 && after != "" && strings.Trim(core, "0123456789") == "":
			word = before + core + `\` + after // "1." would start a list
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// The punctuation that may stand around a word.
const (
	openers = `("'`
	closers = `.,;:!?)"'`
)

// cutWord takes the text up to the next space that is not between backticks.
func cutWord(text string) (word, rest string) {
	quoted := 0
	if opened := strings.TrimLeft(text, openers); strings.HasPrefix(opened, "`") {
		if end := strings.IndexByte(opened[1:], '`'); end >= 0 {
			quoted = len(text) - len(opened) + 1 + end
		}
	}
	if end := strings.IndexByte(text[quoted:], ' '); end >= 0 {
		return text[:quoted+end], text[quoted+end:]
	}
	return text, ""
}

// prose reports whether a word means nothing to Markdown or to GitHub.
func prose(word string) bool {
	if strings.Contains(strings.ToUpper(word), "GH-") {
		return false
	}
	number := strings.Trim(word, "0123456789.%") == ""
	for i, r := range word {
		letter := r >= utf8.RuneSelf || unicode.IsLetter(r) || unicode.IsDigit(r)
		if !letter && (i == 0 || !number && !strings.ContainsRune("-',", r)) {
			return false
		}
	}
	return true
}

// Code returns text as a code span.
func Code(text string) string {
	text = Line(text)
	if strings.TrimSpace(text) == "" {
		return "` `"
	}
	ticks := fence(text, 1)
	if strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// Cell returns text as a code span for a table, where a bar would end the cell.
func Cell(text string) string { return Code(strings.ReplaceAll(text, "|", `\x7c`)) }

// Block returns lines as a fenced code block.
func Block(language string, lines ...string) string {
	var body strings.Builder
	for _, line := range lines {
		body.WriteString(Line(line) + "\n")
	}
	ticks := fence(body.String(), 3)
	return ticks + language + "\n" + body.String() + ticks + "\n"
}

// fence returns a run of backticks that is longer than any in the text.
func fence(text string, length int) string {
	run := 0
	for _, c := range []byte(text) {
		if run++; c != '`' {
			run = 0
		}
		length = max(length, run+1)
	}
	return strings.Repeat("`", length)
}

// SARIF returns text for a SARIF message, where braces are placeholders,
// [text](target) is a link even between backticks, and viewers may apply Markdown.
func SARIF(text string) string {
	text = strings.ReplaceAll(Markdown(text), "](", `]\x28`)
	return strings.ReplaceAll(strings.ReplaceAll(text, "{", "{{"), "}", "}}")
}
