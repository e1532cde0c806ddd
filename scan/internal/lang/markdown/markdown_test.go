package markdown

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/skillscan-action/scan/internal/source"
)

func TestRegions(t *testing.T) {
	const text = "\n---\nname: a\n---\n# Title\nOne\ntwo\n\n- item\n  ```sh\n  ls\n  ```\n\n<steps>\n```py\nx\n```\n</steps>\n\n    indented\n"
	type region struct {
		kind       source.RegionKind
		text, info string
	}
	want := []region{
		{source.Frontmatter, "name: a\n", ""}, {source.Heading, "Title", ""}, {source.Paragraph, "One\ntwo", ""},
		{source.Paragraph, "item", ""}, {source.Fence, "ls\n", "sh"}, {source.Paragraph, "<steps>", ""},
		{source.Fence, "x\n", "py"}, {source.Paragraph, "</steps>", ""}, {source.Fence, "indented\n", ""},
	}
	var got []region
	for _, r := range Regions(text) {
		got = append(got, region{r.Kind, r.In(text), r.Info})
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestCodeSpans(t *testing.T) {
	const text = "Run `a`, then ``b ` c``, but not ` this."
	var got []string
	for span := range CodeSpans(text, source.Span{End: len(text)}) {
		got = append(got, span.In(text))
	}
	if want := []string{"a", "b ` c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzRegions(f *testing.F) {
	f.Add("# a\n> - ```\n> b\n\n" + strings.Repeat("> ", 40) + "`c`\n")
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, r := range Regions(text) {
			if r.Start < end || r.End < r.Start || r.End > len(text) {
				t.Fatalf("region %v after %d", r, end)
			}
			end = r.End
			for span := range CodeSpans(text, r.Span) {
				if span.Start <= r.Start || span.End >= r.End {
					t.Fatalf("code %v outside %v", span, r)
				}
			}
		}
	})
}
