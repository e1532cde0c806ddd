package markdown

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/org/skillscan-action/scan/internal/source"
)

// TestCodeBlocksAreThoseOfAReferenceParser compares where each block of code ends.
func TestCodeBlocksAreThoseOfAReferenceParser(t *testing.T) {
	texts := []string{
		"1. a\n\n   ```sh\n   b\n   ```\n2. c\n\n       d\n",
		">no space\n\n> ```\n> a\nb\n\n- ```py\n  c\nd\n",
		"````md\n```\na\n```\n````\n~~~\n```\n~~~\n\n```\nnever closed\n",
		"- a\n  - b\n\n    still b\n\ntext\n    not code\n\n\tcode\n\n\tmore\n* * *\n``` a ` b\n",
	}
	pages, _ := filepath.Glob("../../../docs/*.md")
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	for _, text := range texts {
		var got []int
		for _, r := range Regions(text) {
			if r.Kind == source.Fence {
				got = append(got, r.End)
			}
		}
		if want := codeEnds(parser.New().ParseStringSource(text)); !slices.Equal(got, want) {
			title, _, _ := strings.Cut(text, "\n")
			t.Errorf("%q: code ends at %v, want %v", title, got, want)
		}
	}
}

func codeEnds(parent ast.Node) (ends []int) {
	for node := range parent.Children() {
		if code, ok := node.(*ast.CodeBlock); ok && len(code.Value.Segments()) > 0 {
			lines := code.Value.Segments()
			ends = append(ends, lines[len(lines)-1].Stop)
		}
		ends = append(ends, codeEnds(node)...)
	}
	return ends
}
