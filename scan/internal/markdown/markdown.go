// Package markdown divides a Markdown text into frontmatter, headings,
// paragraphs and code, and finds the inline code and comments in it.
package markdown

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"github.com/org/skillscan-action/scan/internal/source"
)

// blockParser leaves out goldmark's inline and link-definition passes, which
// are quadratic on hostile input. It leaves out HTML blocks too, because an
// agent reads a fence between <tags> as a fence.
var blockParser = sync.OnceValue(func() parser.Parser {
	var blocks []util.PrioritizedValue[parser.BlockParser]
	for priority, block := range []parser.BlockParser{
		parser.NewThematicBreakParser(), parser.NewListParser(), parser.NewListItemParser(),
		parser.NewCodeBlockParser(), parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(),
		parser.NewBlockquoteParser(), parser.NewParagraphParser(),
	} {
		blocks = append(blocks, util.Prioritized(block, priority))
	}
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(blocks...),
		parser.WithParagraphTransformers(util.Prioritized[parser.ParagraphTransformer](emptier{}, 0)))
})

// emptier leaves a paragraph nothing but its two ends, which spares the parser a walk through its text.
type emptier struct{}

func (emptier) Transform(paragraph *ast.Paragraph, _ text.Reader, _ parser.Context) {
	if lines := paragraph.Source(); len(lines) > 0 {
		start, end := lines[0].Start, lines[len(lines)-1].Stop
		paragraph.SetSource(append(lines[:0], text.NewSegment(start, start), text.NewSegment(end, end)))
	}
}

// Regions returns the text's blocks in order. A table or an HTML block is a Paragraph.
func Regions(markdown string) []source.Region {
	const bytesPerRegion = 100
	regions := make([]source.Region, 0, len(markdown)/bytesPerRegion+1)
	front, start := Frontmatter(markdown)
	if start > 0 {
		regions = append(regions, source.Region{Kind: source.Frontmatter, Span: front})
	}
	for start < len(markdown) {
		end, next := parsable(markdown, start)
		regions = appendBlocks(regions, blockParser().ParseStringSource(markdown[start:end]), markdown[start:end], start)
		if end < next {
			regions = append(regions, source.Region{Kind: source.Paragraph, Span: source.Span{Start: end, End: next}})
		}
		start = next
	}
	return regions
}

// Frontmatter returns the YAML between the dashes and where the body starts, which is 0 without any.
func Frontmatter(markdown string) (yaml source.Span, body int) {
	at := len(markdown) - len(strings.TrimLeft(markdown, " \t\n"))
	for line := range strings.Lines(markdown[at:]) {
		dashes := strings.TrimRight(line, " \t\n") == "---"
		switch {
		case yaml.Start == 0 && !dashes:
			return source.Span{}, 0
		case yaml.Start == 0:
			yaml.Start = at + len(line)
		case dashes:
			return source.Span{Start: yaml.Start, End: at}, at + len(line)
		}
		at += len(line)
	}
	return source.Span{}, 0
}

// parsable returns the end of the text that is safe to parse in one go, and
// where to start again. The parser visits every open quote and list on every line.
func parsable(markdown string, start int) (end, next int) {
	const deepest, baseVisits = 64, 64 << 10
	end = start
	depth, visits := 0, 0
	for line := range strings.Lines(markdown[start:]) {
		depth = max(depth, nesting(line))
		if visits += depth; depth > deepest || visits > baseVisits+end-start {
			return end, end + len(line)
		}
		end += len(line)
	}
	return end, end
}

// nesting returns how many quotes and lists can be open after a line that opens one.
func nesting(line string) (depth int) {
	blanks := 0
	for i := 0; i+1 < len(line); i++ {
		switch c := line[i]; {
		case c == '>', strings.IndexByte("-*+.)", c) >= 0 && (line[i+1] == ' ' || line[i+1] == '\t'):
			depth, blanks = depth+1+blanks/2, 0
		case c == ' ':
			blanks++
		case c == '\t':
			blanks += 4
		case c < '0' || c > '9':
			return depth
		}
	}
	return depth
}

func appendBlocks(regions []source.Region, parent ast.Node, markdown string, base int) []source.Region {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		var region source.Region
		var lines []text.Segment
		switch block := node.(type) {
		case *ast.Paragraph:
			region.Kind, lines = source.Paragraph, block.Source()
		case *ast.Heading:
			region.Kind, lines = source.Heading, block.Source()
		case *ast.CodeBlock:
			region.Kind, lines = source.Fence, block.Value.Segments()
			region.Info = block.Info.Str(util.StringToReadOnlyBytes(markdown))
		default:
			regions = appendBlocks(regions, node, markdown, base)
		}
		if len(lines) > 0 {
			region.Span = source.Span{Start: lines[0].Start, End: lines[len(lines)-1].Stop}.Shift(base)
			regions = append(regions, region)
		}
	}
	return regions
}
