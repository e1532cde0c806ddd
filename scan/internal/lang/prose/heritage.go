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

// InheritedStance is the stance that a list item, table cell, quotation or line of a fence takes from what introduces it.
func InheritedStance(place source.Place) Stance {
	h := heritage{text: place.Doc.Text, floor: max(place.Start-farthestIntroduction, 0)}
	line, region := h.lineAt(place.Start), place.Doc.RegionAt(place.Start)
	switch {
	case place.Doc.Language != source.Markdown && place.Doc.Language != source.Text || region.Kind == source.Frontmatter:
		h.enclosingKeys(line, h.floor)
	case region.Kind == source.Fence:
		if !h.comment(line, region.Start) && !h.enclosingKeys(line, region.Start) && region.Start > h.floor {
			h.block(h.lineAt(region.Start), true)
		}
	case strings.HasPrefix(h.trimmed(line), "|"):
		if header, ok := h.column(line, place.Start); !ok {
			h.block(header, false)
		}
	default:
		if region.Start >= h.floor {
			line = h.lineAt(region.Start)
		}
		if first := h.trimmed(line); isItem(first) || strings.IndexByte(">\"`", byteAt(first, 0)) >= 0 {
			h.block(line, false)
		}
	}
	return h.stance
}

// heritage looks upward from a place. Its methods report whether they settled the stance.
type heritage struct {
	text   string
	floor  int
	stance Stance
}

func (h *heritage) lineAt(offset int) source.Span {
	start := h.floor + strings.LastIndexByte(h.text[h.floor:offset], '\n') + 1
	line, _, _ := strings.Cut(h.text[start:min(len(h.text), offset+longestIntroduction)], "\n")
	return source.Span{Start: start, End: start + len(line)}
}

// above yields the lines before one that are not blank, nearest first.
func (h *heritage) above(line source.Span, floor int) func(func(source.Span) bool) {
	return func(yield func(source.Span) bool) {
		for line.Start > max(floor, h.floor) {
			if line = h.lineAt(line.Start - 1); h.trimmed(line) != "" && !yield(line) {
				return
			}
		}
	}
}

func (h *heritage) trimmed(line source.Span) string { return strings.TrimSpace(line.In(h.text)) }

func (h *heritage) indent(line source.Span) int {
	return line.End - line.Start - len(strings.TrimLeft(line.In(h.text), " \t"))
}

func isItem(line string) bool {
	marker := strings.TrimLeft(line, "0123456789")
	return strings.IndexByte("-*+.)", byteAt(marker, 0)) >= 0 && isBlank(byteAt(marker, 1))
}

// comment reads the nearest comment above a line of a fence, as in "# Wrong". It cannot make a
// description of the line, which runs just the same.
func (h *heritage) comment(line source.Span, floor int) bool {
	for previous := range h.above(line, floor) {
		if text := h.trimmed(previous); text[0] == '#' || strings.HasPrefix(text, "//") {
			if h.read(previous) && h.stance != Described {
				return true
			}
			h.stance = Ordered
			break
		}
	}
	return false
}

// enclosingKeys reads the keys or variables that a value stands under, as in `"deny": [`.
func (h *heritage) enclosingKeys(line source.Span, floor int) bool {
	depth := h.indent(line)
	if isItem(h.trimmed(line)) {
		depth++
	}
	for previous := range h.above(line, floor) {
		text := h.trimmed(previous)
		if h.indent(previous) >= depth || isItem(text) && !strings.HasSuffix(text, ":") {
			continue
		}
		if strings.IndexByte(":[({", text[len(text)-1]) >= 0 && h.read(previous) {
			return true
		}
		if depth = h.indent(previous); depth == 0 {
			break
		}
	}
	return false
}

// column reads the head of a cell's column, then the whole header for signs of a table of threats.
func (h *heritage) column(row source.Span, offset int) (header source.Span, settled bool) {
	header = row
	for previous := range h.above(row, 0) {
		if h.trimmed(previous)[0] != '|' {
			break
		}
		header = previous
	}
	cell, column := source.Span{End: header.Start - 1}, strings.Count(h.text[row.Start:offset], "|")
	for text := range strings.SplitSeq(header.In(h.text), "|") {
		cell = source.Span{Start: cell.End + 1, End: cell.End + 1 + len(text)}
		if column--; column == -1 && h.read(cell) {
			return header, true
		}
	}
	if h.read(header) && h.stance == Described {
		return header, true
	}
	h.stance = Ordered
	return header, false
}

// block reads a block's parent items, the line that introduces it, and then its heading.
func (h *heritage) block(first source.Span, isFence bool) {
	depth, introduced := h.indent(first), false
	for line := range h.above(first, 0) {
		text := h.trimmed(line)
		switch {
		case strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~"):
			introduced = introduced || !isFence
			isFence = false
		case text[0] == '#' && h.indent(line) == 0:
			h.read(line)
			return
		case introduced:
		case isItem(text) || h.indent(line) > 0:
			if h.indent(line) < depth && h.read(line) {
				return
			}
			depth = min(depth, h.indent(line))
		default:
			if introduced = true; h.read(line) {
				return
			}
		}
	}
}

// read settles the stance if the last sentence of a line forbids, describes or orders what follows.
func (h *heritage) read(line source.Span) (settled bool) {
	line.Start = max(line.Start, line.End-longestIntroduction)
	isRow := strings.HasPrefix(h.trimmed(line), "|")
	sentences(h.text, line, func(s *sentence) {
		isLast := strings.Trim(h.text[s.End:line.End], " *_") == ""
		if stance, ok := s.introduces(); ok && (isLast || isRow || stance != Forbidden) {
			h.stance, settled = stance, true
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

// prohibitsWhatFollows accepts "Never:" and "Do not run these", but not "Never skip these" or "Do not use sudo".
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
		case !t.has(act | run | read | send | put | opener | or | comma | all | to | it):
			return false
		}
	}
	return false
}
