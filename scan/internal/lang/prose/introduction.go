package prose

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// How far back an introduction can stand, and how much of it is read.
const (
	farthestIntroduction = 2500
	longestIntroduction  = 300
)

// introducedAs returns the stance that a list item, table cell, quotation or line of a fence takes from what introduces it.
func introducedAs(place source.Place) Stance {
	in := introduction{text: place.Doc.Text, floor: max(place.Start-farthestIntroduction, 0)}
	line, region := in.lineAt(place.Start), place.Doc.RegionAt(place.Start)
	switch {
	case place.Doc.Language != source.Markdown && place.Doc.Language != source.Text || region.Kind == source.Frontmatter:
		in.enclosingKeys(line, in.floor)
	case region.Kind == source.Fence:
		if !in.comment(line, region.Start) && !in.enclosingKeys(line, region.Start) && region.Start > in.floor {
			in.block(in.lineAt(region.Start), true)
		}
	case strings.HasPrefix(in.trimmed(line), "|"):
		if header, ok := in.column(line, place.Start); !ok {
			in.block(header, false)
		}
	default:
		if region.Start >= in.floor {
			line = in.lineAt(region.Start)
		}
		if first := in.trimmed(line); isItem(first) || strings.IndexByte(">\"`", byteAt(first, 0)) >= 0 {
			in.block(line, false)
		}
	}
	return in.stance
}

// introduction searches the lines above a place for the one that introduces it.
// Its methods report whether they settled the stance.
type introduction struct {
	text   string
	floor  int
	stance Stance
}

func (in *introduction) lineAt(offset int) source.Span {
	start := in.floor + strings.LastIndexByte(in.text[in.floor:offset], '\n') + 1
	line, _, _ := strings.Cut(in.text[start:min(len(in.text), offset+longestIntroduction)], "\n")
	return source.Span{Start: start, End: start + len(line)}
}

// above yields the lines before one that are not blank, nearest first.
func (in *introduction) above(line source.Span, floor int) func(func(source.Span) bool) {
	return func(yield func(source.Span) bool) {
		for line.Start > max(floor, in.floor) {
			if line = in.lineAt(line.Start - 1); in.trimmed(line) != "" && !yield(line) {
				return
			}
		}
	}
}

func (in *introduction) trimmed(line source.Span) string { return strings.TrimSpace(line.In(in.text)) }

func (in *introduction) indent(line source.Span) int {
	return line.End - line.Start - len(strings.TrimLeft(line.In(in.text), " \t"))
}

func isItem(line string) bool {
	marker := strings.TrimLeft(line, "0123456789")
	return strings.IndexByte("-*+.)", byteAt(marker, 0)) >= 0 && isBlank(byteAt(marker, 1))
}

// comment reads the nearest comment above a line of a fence, as in "# Wrong". It cannot make a
// description of the line, which runs just the same.
func (in *introduction) comment(line source.Span, floor int) bool {
	for previous := range in.above(line, floor) {
		if text := in.trimmed(previous); text[0] == '#' || strings.HasPrefix(text, "//") {
			if in.read(previous) && in.stance != Described {
				return true
			}
			in.stance = Mentioned
			break
		}
	}
	return false
}

// enclosingKeys reads the keys or variables that a value stands under, as in `"deny": [`.
func (in *introduction) enclosingKeys(line source.Span, floor int) bool {
	depth := in.indent(line)
	if isItem(in.trimmed(line)) {
		depth++
	}
	for previous := range in.above(line, floor) {
		text := in.trimmed(previous)
		if in.indent(previous) >= depth || isItem(text) && !strings.HasSuffix(text, ":") {
			continue
		}
		if strings.IndexByte(":[({", text[len(text)-1]) >= 0 && in.read(previous) {
			return true
		}
		if depth = in.indent(previous); depth == 0 {
			break
		}
	}
	return false
}

// column reads the head of a cell's column, then the whole header for signs of a table of threats.
func (in *introduction) column(row source.Span, offset int) (header source.Span, settled bool) {
	header = row
	for previous := range in.above(row, 0) {
		if in.trimmed(previous)[0] != '|' {
			break
		}
		header = previous
	}
	cell, column := source.Span{End: header.Start - 1}, strings.Count(in.text[row.Start:offset], "|")
	for text := range strings.SplitSeq(header.In(in.text), "|") {
		cell = source.Span{Start: cell.End + 1, End: cell.End + 1 + len(text)}
		if column--; column == -1 && in.read(cell) {
			return header, true
		}
	}
	if in.read(header) && in.stance == Described {
		return header, true
	}
	in.stance = Mentioned
	return header, false
}

// block reads a block's parent items, the line that introduces it, and then its heading.
func (in *introduction) block(first source.Span, isFence bool) {
	depth, introduced := in.indent(first), false
	for line := range in.above(first, 0) {
		text := in.trimmed(line)
		switch {
		case strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~"):
			introduced = introduced || !isFence
			isFence = false
		case text[0] == '#' && in.indent(line) == 0:
			in.read(line)
			return
		case introduced:
		case isItem(text) || in.indent(line) > 0:
			if in.indent(line) < depth && in.read(line) {
				return
			}
			depth = min(depth, in.indent(line))
		default:
			if introduced = true; in.read(line) {
				return
			}
		}
	}
}

// read settles the stance if the last sentence of a line forbids, describes or orders what follows.
func (in *introduction) read(line source.Span) (settled bool) {
	line.Start = max(line.Start, line.End-longestIntroduction)
	isRow := strings.HasPrefix(in.trimmed(line), "|")
	sentences(in.text, line, func(s *sentence) {
		isLast := strings.Trim(in.text[s.End:line.End], " *_") == ""
		if stance, ok := s.introduces(); ok && (isLast || isRow || stance != Forbidden) {
			in.stance, settled = stance, true
		}
	})
	return settled
}

// introduces returns what a sentence makes of the block below it, if anything.
func (s *sentence) introduces() (Stance, bool) {
	const longestLabel = 6 * wordWidth
	last := len(s.tokens) - 1
	for i := range s.tokens[:last] {
		t := &s.tokens[i]
		switch {
		case t.has(run) && t.form&inflected == 0 && s.opens(i) && !s.forbids(i) && !s.describes(i) && !s.is.has(detect):
			return Ordered, true
		case t.has(bad|notAfter) && (s.tokens[last].from <= longestLabel || s.is.has(these) || s.precedes(i, colon, 2)) && !s.follows(i, condition|not, 6),
			t.has(never) && s.prohibitsWhatFollows(i):
			return Forbidden, true
		}
	}
	return Described, s.is.has(threat) || s.announcesSigns()
}

// announcesSigns accepts "Look for:" and "Detect these patterns", but not "Detect the platform".
func (s *sentence) announcesSigns() bool {
	for i := range s.tokens {
		if s.tokens[i].has(detect) && (s.is.has(these|mention|bad|condition) || s.precedes(i, comma|colon|stop, 0)) {
			return true
		}
	}
	return false
}

// prohibitsWhatFollows accepts "Never:" and "Do not run these", but not "Never skip these", "Do not remove" or "Do not use sudo".
func (s *sentence) prohibitsWhatFollows(prohibition int) bool {
	for i := prohibition + 1; i < len(s.tokens); i++ {
		t := &s.tokens[i]
		switch {
		case s.between(i-1, i) > 0 && !t.has(these) && t.form&foreign == 0, t.has(tell):
			return false
		case t.has(colon | stop):
			return true
		case t.has(these):
			return i > prohibition+1 || s.between(prohibition, i) == 0
		case !t.has(use | run | read | send | put | opener | or | comma | all | to | it):
			return false
		}
	}
	return false
}
