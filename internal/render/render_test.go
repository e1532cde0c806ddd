package render_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"

	"github.com/org/skillscan-action/internal/render"
	"github.com/org/skillscan-action/internal/render/reporttest"
	"github.com/org/skillscan-action/internal/render/terminal"
	"github.com/org/skillscan-action/scan/report"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var formats = []string{render.Text, render.JSON, render.SARIF, render.Markdown}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func written(t *testing.T, format string, r *report.Report, o render.Options) string {
	t.Helper()
	var out strings.Builder
	must(t, render.Write(&out, format, r, o))
	return out.String()
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	if *update {
		must(t, os.WriteFile("testdata/"+name, []byte(got), 0o644))
	}
	want, err := os.ReadFile("testdata/" + name)
	must(t, err)
	if difference := diff.Diff(name, bytes.ReplaceAll(want, []byte("\r"), nil), "got", []byte(got)); difference != nil {
		t.Errorf("%s\nIf this is meant, run the test with -update.", difference)
	}
}

func TestGolden(t *testing.T) {
	for name, format := range map[string]string{"pull-request.txt": render.Text, "pull-request.md": render.Markdown, "pull-request.sarif": render.SARIF} {
		golden(t, name, written(t, format, pullRequest(), options()))
	}
	rules := options().Rules
	rules[0].Matches = []report.Example{{File: "run.sh", Text: "one\ntwo \u200b\n"}}
	rules[0].Ignores = []report.Example{{File: "SKILL.md", Text: "```sh\nthree\n```"}}
	var out strings.Builder
	must(t, errors.Join(terminal.ListRules(&out, rules, terminal.Options{}), terminal.ExplainRule(&out, rules[0], terminal.Options{}), terminal.RulePage(&out, rules)))
	golden(t, "rules.txt", out.String())
}

func TestColourChangesNothingElse(t *testing.T) {
	o := options()
	o.Color = true
	coloured, plain := written(t, render.Text, pullRequest(), o), written(t, render.Text, pullRequest(), options())
	if !strings.Contains(coloured, "\x1b[1;31mFAIL") || regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, "") != plain {
		t.Errorf("in colour the text is\n%s", coloured)
	}
}

func TestStreamedJSONIsTheReport(t *testing.T) {
	for _, r := range []*report.Report{report.New(nil), pullRequest(), many(1001)} {
		want, err := json.Marshal(r)
		must(t, err)
		var decoded report.Report
		must(t, json.Unmarshal([]byte(written(t, render.JSON, r, options())), &decoded))
		got, err := json.Marshal(decoded)
		must(t, err)
		if !bytes.Equal(got, want) {
			t.Errorf("a report of %d skills was read back as %.2000s", len(r.Skills), got)
		}
	}
}

const attack = "\n::error::x ##[error]x \x1b[2J\u009b\u202e\r\n\n# x\n```\n</details><img src=x> [x](https://evil.example) @octocat | `$(id)` {0}\\"

// poison adds the attack to every free text under a value. The enumerations have types of their own.
func poison(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() && v.String() != "" && !strings.HasSuffix(v.String(), attack) {
			v.SetString(v.String() + attack)
		}
	case reflect.Pointer:
		poison(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			poison(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			poison(v.Field(i))
		}
	}
}

func hostile() *report.Report {
	r := pullRequest()
	r.Changes.Unreadable = "it is gone"
	poison(reflect.ValueOf(r))
	return r
}

func TestTextStaysText(t *testing.T) {
	for _, format := range formats {
		for line := range strings.SplitSeq(written(t, format, hostile(), options()), "\n") {
			if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") ||
				strings.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf) }) {
				t.Errorf("%s has the line %q", format, line)
			}
		}
	}
	messages := regexp.MustCompile(`"(text|markdown)":"([^"\\]|\\.)*"`).FindAllString(written(t, render.SARIF, hostile(), options()), -1)
	if all := strings.Join(messages, "\n"); !strings.Contains(all, "{{0}}") || strings.Contains(all, " {0}") || strings.Contains(all, "](") {
		t.Errorf("a SARIF message has a link or a placeholder:\n%s", all)
	}
	markdown := []byte(written(t, render.Markdown, hostile(), options()))
	var page strings.Builder
	tree := parser.New(parser.WithExtensions(extension.NewGFMParser())).Parse(markdown)
	must(t, html.New(html.WithUnsafe(), html.WithExtensions(extension.NewGFMHTMLRenderer())).Render(&page, markdown, tree))
	outsideCode := regexp.MustCompile(`<code[^<>]*>[^<>]*</code>`).ReplaceAllString(page.String(), "")
	if forged := regexp.MustCompile(`.*(<img|<h1|"https://evil|@octocat).*`).FindString(outsideCode); forged != "" ||
		strings.Count(outsideCode, "<details>") != strings.Count(outsideCode, "</details>") {
		t.Errorf("the summary has forged markup: %s", forged)
	}
	commands := regexp.MustCompile(`skillscan baseline .*`).FindAllString(string(markdown), -1)
	safe := regexp.MustCompile(`^[\w ./%-]+ "why this is safe"$`)
	for _, command := range commands {
		if !safe.MatchString(command) {
			t.Errorf("this is not safe to paste: %s", command)
		}
	}
	if len(commands) == 0 {
		t.Error("the summary has no command")
	}
}

func TestSARIFFitsItsSchema(t *testing.T) {
	path := os.Getenv("SKILLSCAN_SARIF_SCHEMA")
	if path == "" {
		t.Skip("SARIF was not validated: set SKILLSCAN_SARIF_SCHEMA to the path of sarif-schema-2.1.0.json")
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(path)
	must(t, err)
	bare := report.New([]report.Skill{reporttest.Skill("/tmp/a b", report.Finding{ID: "X"}), reporttest.Skill("a:b/x?y=[1]", chain())})
	for _, r := range []*report.Report{report.New(nil), pullRequest(), hostile(), bare} {
		for _, o := range []render.Options{{}, options()} {
			log, err := jsonschema.UnmarshalJSON(strings.NewReader(written(t, render.SARIF, r, o)))
			must(t, err)
			must(t, schema.Validate(log))
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestErrorsAreReturned(t *testing.T) {
	for _, format := range formats {
		if err := render.Write(fullDisk{}, format, pullRequest(), options()); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%s: got the error %v", format, err)
		}
	}
	if err := render.Write(io.Discard, "xml", pullRequest(), options()); err == nil {
		t.Error("an unknown format is no error")
	}
}

// many returns skills of which every other one has a chain.
func many(n int) *report.Report {
	skills := make([]report.Skill, n)
	for i := range skills {
		skills[i] = reporttest.Skill(fmt.Sprintf("skills/%d", i), []report.Finding{chain()}[:i%2]...)
	}
	return report.New(skills)
}

func BenchmarkWrite50000(b *testing.B) {
	r := many(50_000)
	for _, format := range formats {
		b.Run(format, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(b, render.Write(io.Discard, format, r, options()))
			}
		})
	}
}
