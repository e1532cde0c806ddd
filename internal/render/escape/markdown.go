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
	var words []word
	for rest := strings.TrimSpace(Line(text)); rest != ""; rest = strings.TrimLeft(rest, " ") {
		var w word
		w, rest = cutWord(rest)
		words = append(words, w)
	}
	var out strings.Builder
	for i := 0; i < len(words); i++ {
		if i > 0 {
			out.WriteByte(' ')
		}
		w := words[i]
		if !w.code {
			if i == 0 && w.after != "" && strings.Trim(w.core, "0123456789") == "" {
				w.after = `\` + w.after // "1." would start a list
			}
			out.WriteString(w.before + w.core + w.after)
			continue
		}
		// Neighbours share one span, as the parts of a command should.
		run := []string{w.core}
		for ; words[i].after == "" && i+1 < len(words) && words[i+1].code && words[i+1].before == ""; i++ {
			run = append(run, words[i+1].core)
		}
		code, after := strings.Join(run, " "), words[i].after
		if len(run) > 1 && strings.HasPrefix(after, ")") && strings.Count(code, "(") > strings.Count(code, ")") {
			code, after = code+")", after[1:] // as in Bash(git status:*)
		}
		out.WriteString(w.before + Code(code) + after)
	}
	return out.String()
}

// word is a run of text between spaces, with the punctuation around it set apart.
type word struct {
	before, core, after string
	code                bool
}

// The punctuation that may stand around a word.
const (
	openers = `("'`
	closers = `.,;:!?)"'`
)

// cutWord takes the text up to the next space that is not between backticks.
func cutWord(text string) (w word, rest string) {
	opened := strings.TrimLeft(text, openers)
	end := 0
	if strings.HasPrefix(opened, "`") {
		end = 1 + strings.IndexByte(opened[1:], '`')
	}
	unquoted, rest, _ := strings.Cut(opened[end:], " ")
	whole := opened[:end+len(unquoted)]
	w = word{before: text[:len(text)-len(opened)], core: strings.TrimRight(whole, closers), code: true}
	w.after = whole[len(w.core):]
	switch {
	case w.core == "":
		w = word{core: w.before + whole, code: true}
	case len(w.core) > 2 && w.core[0] == '`' && w.core[len(w.core)-1] == '`':
		w.core = w.core[1 : len(w.core)-1]
	case strings.HasPrefix(w.after, ")") && strings.Count(w.core, "(") > strings.Count(w.core, ")"):
		w.core, w.after = w.core+")", w.after[1:]
	default:
		w.code = !prose(w.core)
	}
	return w, rest
}

// prose reports whether a word means nothing to Markdown or to GitHub.
func prose(word string) bool {
	const shortCommit = 7
	if strings.Contains(strings.ToUpper(word), "GH-") || len(word) >= shortCommit && strings.Trim(word, "0123456789abcdef") == "" {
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
	text = codeLine(text)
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
		body.WriteString(codeLine(line) + "\n")
	}
	ticks := fence(body.String(), 3)
	return ticks + language + "\n" + body.String() + ticks + "\n"
}

// codeLine breaks up long runs of backticks. A fence must be longer than
// they are, and GitHub's parser takes none of more than 80 around a code span.
func codeLine(text string) string {
	const run = "````````````````"
	return strings.ReplaceAll(Line(text), run+"`", run+`\x60`)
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
