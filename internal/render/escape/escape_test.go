package escape_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"
	"mvdan.cc/sh/v3/syntax"

	"github.com/org/skillscan-action/internal/render/escape"
)

func TestSpelling(t *testing.T) {
	for _, c := range []struct {
		escaper    func(string) string
		text, want string
	}{
		{escape.Line, "déjà vu, 日本語 ⚠️ C:\\dir a::b", "déjà vu, 日本語 ⚠️ C:\\dir a::b"},
		{escape.Line, "a\tb\r\n\x1b[2J\u009b\u202e\U000e0041\xff\u3164", `a b\r\n\x1b[2J\u009b\u202e\U000e0041\xff\u3164`},
		{escape.Line, "x\ufe0f ⚠️\ufe0f", `x\ufe0f ⚠️\ufe0f`},
		{escape.Line, "\u00a0 ::error::x", "\u00a0 :\\x3aerror::x"},
		{escape.Line, "a ##[error]b ##VSO[task] #[ok]", `a ##\x5berror]b ##VSO\x5btask] #[ok]`},
		{escape.Markdown, "Sends the user's key (twice), 0.8 of it.", "Sends the user's key (twice), 0.8 of it."},
		{escape.Markdown, "Sends ~/.ssh/id_rsa to a.example.", "Sends `~/.ssh/id_rsa` to `a.example`."},
		{escape.Markdown, "cc @org/team, #12, GH-3, a1b2c3d or :tada:", "cc `@org/team`, `#12`, `GH-3`, `a1b2c3d` or `:tada`:"},
		{escape.Markdown, "Run `skillscan rules ID`, or Bash(*).", "Run `skillscan rules ID`, or `Bash(*)`."},
		{escape.Markdown, "as in Bash(git status:*).", "as in `Bash(git status:*)`."},
		{escape.Markdown, "run -s ./x | cat", "run `-s ./x |` cat"},
		{escape.Markdown, "1. first", `1\. first`},
		{escape.Code, "a ``b`` c", "```a ``b`` c```"},
		{escape.Code, "`", "`` ` ``"},
		{escape.Cell, "a|b", "`a\\x7cb`"},
		{escape.SARIF, "see [here](1) and {0}", "see `[here]\\x281)` and `{{0}}`"},
		{escape.Argument, "skills/pdf-helper_2/日本", "skills/pdf-helper_2/日本"},
		{escape.Argument, "-a b'$(id)%", "%2Da%20b%27%24%28id%29%25"},
		{escape.URLPath, "a b/c:d#é", "a%20b/c%3Ad%23%C3%A9"},
	} {
		if got := c.escaper(c.text); got != c.want {
			t.Errorf("%q became %q, want %q", c.text, got, c.want)
		}
	}
}

// pieces are what hostile text is made of.
var pieces = []string{
	"a", "word", "1", "12.", "1)", " ", " ", "  ", "\t", "\n", "\r", "\x00", "\x1b[31m", "\x7f", "\u0085", "\u009b", "\u2028", "\u202e", "\u00a0", "\u3000",
	"\xff", "\xe2\x80", "é", "日", "\U000e0041", ":", "::", "::error::", "#", "##", "[", "##[", "vso", "]", "(", ")", "](", "![", "`", "``", "```",
	strings.Repeat("`", 90), "~~~", "*", "**", "_", "~", "|", "\\", "<", ">", "<b>", "</details>", "<!--", "&", "&amp;", "&#64;", "@me", "a@b.example", "https://a.example", "www.a.example",
	"$", "$(id)", "{", "}", "{0}", "'", "\"", ".", ",", "!", "?", "-", "---", "=", "+", "%", "%41", ";", "/", ":tada:", "GH-1",
}

// fuzz checks a property on each of the pieces, and under -fuzz on anything.
func fuzz(f *testing.F, property func(t *testing.T, text string)) {
	for _, piece := range pieces {
		f.Add(piece)
	}
	f.Fuzz(property)
}

func TestPropertiesOnSeededText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text strings.Builder
		for range random.IntN(10) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		for _, property := range []func(*testing.T, string){lineIsInert, jsonKeepsItsValue, markdownIsText, codeIsCode, sarifIsText, pathsRoundTrip} {
			property(t, text.String())
		}
	}
}

func FuzzLine(f *testing.F)     { fuzz(f, lineIsInert) }
func FuzzJSON(f *testing.F)     { fuzz(f, jsonKeepsItsValue) }
func FuzzMarkdown(f *testing.F) { fuzz(f, markdownIsText) }
func FuzzCode(f *testing.F)     { fuzz(f, codeIsCode) }
func FuzzSARIF(f *testing.F)    { fuzz(f, sarifIsText) }
func FuzzPaths(f *testing.F)    { fuzz(f, pathsRoundTrip) }

func checkPrintable(t *testing.T, text, line string) {
	t.Helper()
	unseen := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) }
	if !utf8.ValidString(line) || strings.ContainsFunc(line, unseen) || strings.Contains(line, "##[") || strings.HasPrefix(strings.TrimSpace(line), "::") {
		t.Fatalf("%q became %q, which is not safe to print", text, line)
	}
}

func lineIsInert(t *testing.T, text string) {
	line := escape.Line(text)
	checkPrintable(t, text, line)
	if again := escape.Line(line); again != line {
		t.Fatalf("%q became %q, and then %q", text, line, again)
	}
}

func jsonKeepsItsValue(t *testing.T, text string) {
	encoded, err := json.Marshal([][]string{{text}})
	if err != nil {
		t.Fatal(err)
	}
	safe := escape.JSON(encoded)
	checkPrintable(t, text, string(safe))
	var decoded [][]string
	if err := json.Unmarshal(safe, &decoded); err != nil || decoded[0][0] != string([]rune(text)) {
		t.Fatalf("%q became %s: %v", text, safe, err)
	}
}

var (
	gfm      = parser.New(parser.WithExtensions(extension.NewGFMParser()))
	renderer = html.New(html.WithUnsafe(), html.WithExtensions(extension.NewGFMHTMLRenderer()))
	codeSpan = regexp.MustCompile(`<code[^<>]*>[^<>]*</code>`)
	// enriched is markup, and what GitHub would turn into mentions, references, emoji or mathematics.
	enriched = regexp.MustCompile(`[<>@#$]|:\w+:|(?i:gh-\d)`)
)

// outsideCode renders Markdown, and returns the HTML with C for each run of code.
func outsideCode(t *testing.T, markdown string) string {
	t.Helper()
	var out bytes.Buffer
	if err := renderer.Render(&out, []byte(markdown), gfm.Parse([]byte(markdown))); err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(codeSpan.ReplaceAllString(out.String(), "C"), "\n", "")
}

func markdownIsText(t *testing.T, text string) {
	markdown := escape.Markdown(text)
	checkPrintable(t, text, markdown)
	page := outsideCode(t, markdown+" end")
	if enriched.MatchString(strings.TrimSuffix(strings.TrimPrefix(page, "<p>"), "</p>")) || !strings.HasSuffix(page, "end</p>") {
		t.Fatalf("%q became %q, which renders as %q", text, markdown, page)
	}
}

func codeIsCode(t *testing.T, text string) {
	for markdown, want := range map[string]string{
		escape.Code(text) + " end":                 "<p>C end</p>",
		escape.Block("text", text, text) + "end":   "<pre>C</pre><p>end</p>",
		"| " + escape.Cell(text) + " | b |\n|-|-|": "<table><thead><tr><th>C</th><th>b</th></tr></thead></table>",
	} {
		if got := outsideCode(t, markdown); got != want || strings.Contains(markdown, strings.Repeat("`", 81)) {
			t.Fatalf("%q became %q, which renders as %q", text, markdown, got)
		}
	}
}

func sarifIsText(t *testing.T, text string) {
	message := escape.SARIF(text)
	checkPrintable(t, text, message)
	if strings.Contains(message, "](") || strings.ContainsAny(strings.NewReplacer("{{", "", "}}", "").Replace(message), "{}") {
		t.Fatalf("%q became %q, which holds a link or a placeholder", text, message)
	}
}

func pathsRoundTrip(t *testing.T, text string) {
	argument, path := escape.Argument(text), escape.URLPath(text)
	for _, encoded := range []string{argument, path} {
		checkPrintable(t, text, encoded)
		if decoded, err := url.PathUnescape(encoded); err != nil || decoded != text {
			t.Fatalf("%q became %q, which decodes to %q: %v", text, encoded, decoded, err)
		}
	}
	if address, err := url.Parse("a/" + path); err != nil || address.Path != "a/"+text {
		t.Fatalf("%q became %q, which is no plain path: %v", text, path, err)
	}
	script, err := syntax.NewParser().Parse(strings.NewReader("command x"+argument), "")
	if err != nil {
		t.Fatalf("%q became %q: %v", text, argument, err)
	}
	call, ok := script.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) != 2 || call.Args[1].Lit() != "x"+argument || strings.HasPrefix(argument, "-") || strings.ContainsAny(argument, `*?[{~\!`) {
		t.Fatalf("%q became %q, which is not one literal word", text, argument)
	}
}
