// Package invisible finds characters that do not show, where no script or emoji has a use for them.
package invisible

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Kind is a family of invisible characters.
type Kind uint8

// The kinds.
const (
	Tags Kind = iota
	Selectors
	// Reversing controls can show text in another order than it is read. Directional ones cannot.
	Reversing
	Directional
	ZeroWidth
	kinds
)

// Run is the misplaced characters of one kind on one line, from the first to the last.
type Run struct {
	Kind Kind
	source.Span
	Count int
	// Spelt is the start of what tags spell.
	Spelt []byte
	// RightToLeft says that the line holds Arabic, Hebrew or the like, and no override.
	RightToLeft bool
}

// Find yields the runs of a text, line by line.
func Find(text string) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		f := finder{text: text}
		for at := nextCandidate(text, 0); at < len(text); at = nextCandidate(text, at) {
			line := source.Span{Start: strings.LastIndexByte(text[:at], '\n') + 1, End: len(text)}
			if n := strings.IndexByte(text[at:], '\n'); n >= 0 {
				line.End = at + n
			}
			for _, run := range f.line(line) {
				if run.Count > 0 && !yield(run) {
					return
				}
			}
			at = line.End
		}
	}
}

func nextCandidate(text string, at int) int {
	for at < len(text) {
		if b := text[at:]; len(b) >= 8 && (b[0]|b[1]|b[2]|b[3]|b[4]|b[5]|b[6]|b[7]) < utf8.RuneSelf {
			at += 8
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		if kindOf(r) != kinds {
			return at
		}
		at += size
	}
	return at
}

// kindOf returns kinds for a character that shows.
func kindOf(r rune) Kind {
	switch {
	case r < 0x034F || r > 0x3164 && r < 0xFE00:
		return kinds
	case r >= tagBase && r <= cancelTag:
		return Tags
	case r >= 0xFE00 && r <= 0xFE0F || r >= 0xE0100 && r <= 0xE01EF:
		return Selectors
	case r == 0x202B || r == 0x202D || r == 0x202E || r == 0x2067:
		return Reversing
	case r >= 0x202A && r <= 0x202C || r >= 0x2066 && r <= 0x2069:
		return Directional
	case r >= 0x200B && r <= 0x200F || r >= 0x2060 && r <= 0x2064 || r == 0xFEFF || r == 0x180E || r == 0x034F || r == 0x3164 || r == 0x115F || r == 0x1160:
		return ZeroWidth
	}
	return kinds
}

const (
	tagBase   = 0xE0000
	cancelTag = 0xE007F
	blackFlag = 0x1F3F4
	tagSize   = 4
	// longestSpelt is more than a report shows.
	longestSpelt = 1024
	// fewestStray is the fewest invisible characters on a line that are reported. Copy and paste often leaves one or two.
	fewestStray = 4
)

type finder struct {
	text string
	// rareFlags counts the valid flag emoji that no font draws. Each holds a few invisible letters, so many could hide a sentence.
	rareFlags int
}

func (f *finder) line(line source.Span) (runs [kinds]Run) {
	var hasRightToLeft, hasOverride, splitsWord bool
	previous, visible, inRow := ' ', ' ', 0
	for at := line.Start; at < line.End; {
		r, size := utf8.DecodeRuneInString(f.text[at:])
		kind, isMisplaced := kindOf(r), true
		switch inRow++; kind {
		case kinds:
			visible, inRow, isMisplaced = r, 0, false
			hasRightToLeft = hasRightToLeft || r >= 0x0590 && r <= 0x08FF || r >= 0xFB1D && r <= 0xFEFC
			if r == blackFlag {
				size += f.flag(f.text[at+size : line.End])
			}
		case Selectors:
			isMisplaced = inRow > 2 || inRow == 2 && r != 0xFE0F || isLatin(visible) || r > 0xFE0F && !unicode.Is(unicode.Han, previous)
		case Reversing:
			hasOverride = hasOverride || r == 0x202D || r == 0x202E
		case ZeroWidth:
			next, _ := utf8.DecodeRuneInString(f.text[at+size:])
			isMisplaced = inRow > 2 || !needsJoiners(visible) && !needsJoiners(next) && next != '`' && visible != '`'
			splitsWord = splitsWord || isLatin(visible) && isLatin(next)
		}
		if isMisplaced {
			runs[kind].add(kind, r, source.Span{Start: at, End: at + size})
		}
		previous, at = r, at+size
	}
	if runs[Selectors].Count < fewestStray {
		runs[Selectors] = Run{}
	}
	if runs[ZeroWidth].Count < fewestStray && !splitsWord {
		runs[ZeroWidth] = Run{}
	}
	runs[Reversing].RightToLeft, runs[Directional].RightToLeft = hasRightToLeft && !hasOverride, hasRightToLeft
	if runs[Reversing].Count > 0 {
		runs[Directional] = Run{}
	}
	return runs
}

func (run *Run) add(kind Kind, r rune, at source.Span) {
	if run.Count == 0 {
		run.Kind, run.Start = kind, at.Start
	}
	run.Count, run.End = run.Count+1, at.End
	if kind == Tags && r >= tagBase+' ' && r < cancelTag && len(run.Spelt) < longestSpelt {
		run.Spelt = append(run.Spelt, byte(r-tagBase))
	}
}

// flag returns the size of the tags that turn the black flag emoji before them into a region's flag, such as Scotland's, or 0.
func (f *finder) flag(text string) int {
	const shortest, longest, mostRare = 3, 6, 2
	var code []byte
	for _, r := range text {
		switch c := r - tagBase; {
		case len(code) < longest && (c >= 'a' && c <= 'z' || c >= '0' && c <= '9'):
			code = append(code, byte(c))
		case r != cancelTag || len(code) < shortest:
			return 0
		default:
			if name := string(code); name != "gbeng" && name != "gbsct" && name != "gbwls" {
				if f.rareFlags++; f.rareFlags > mostRare {
					return 0
				}
			}
			return (len(code) + 1) * tagSize
		}
	}
	return 0
}

func isLatin(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) }

// needsJoiners covers emoji, and the scripts that join letters or leave no space between words.
func needsJoiners(r rune) bool {
	return r >= 0x0590 && kindOf(r) == kinds && r != utf8.RuneError && !unicode.IsPunct(r) && !unicode.IsSpace(r)
}
