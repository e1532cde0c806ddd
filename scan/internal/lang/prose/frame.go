package prose

import (
	_ "embed" // for the frames
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

//go:embed frames.txt
var frameTable string

// frame is a pattern: one way to word an action, as a sequence of concepts. frames.txt describes the notation.
type frame struct {
	action Action
	slots  []slot
	// head is the slot whose mood and stance are those of the whole.
	head int
	// needs must each be somewhere in the sentence, and vetoes nowhere. Every slot is a need.
	needs  []concepts
	vetoes concepts
	// stated frames hold in any mood; weak ones have harmless readings too.
	stated, weak bool
}

type slot struct {
	is concepts
	// gap is the most words since the slot before.
	gap int
	// notNext must not follow at once, and notAfter must not come just before.
	notNext, notAfter concepts
}

// tightGap is the widest gap that stays within a clause.
const tightGap = 4

// frameIndex lists the frames by the concepts of their first needs.
type frameIndex [len(concepts{}) * 64][]*frame

func newFrameIndex(numbers conceptNumbers, table string) *frameIndex {
	index, action := new(frameIndex), Action("")
	for line := range strings.Lines(table) {
		switch line[0] {
		case '#', '\n':
		case '[':
			action = Action(strings.Trim(line, "[]\n"))
		default:
			pattern, _, _ := strings.Cut(line, " = ")
			f := parseFrame(numbers, action, pattern)
			f.needs[0].each(func(concept int) { index[concept] = append(index[concept], f) })
		}
	}
	return index
}

func parseFrame(numbers conceptNumbers, action Action, line string) *frame {
	f, next := &frame{action: action, slots: make([]slot, 0, 4), needs: make([]concepts, 0, 4)}, slot{gap: 1}
	for field := range strings.FieldsSeq(line) {
		switch field[0] {
		case '(':
			f.stated, f.weak = f.stated || field == "(stated)", f.weak || field == "(weak)"
		case '&':
			f.needs = append(f.needs, numbers.set(field[1:]))
		case '!':
			f.vetoes = numbers.set(field[1:])
		case '-':
			f.slots[len(f.slots)-1].notNext = numbers.set(field[1:])
		case '<':
			next.notAfter = numbers.set(field[1:])
		case '^':
			f.head, field = len(f.slots), field[1:]
			fallthrough
		default:
			if isDigit(field[0]) {
				next.gap, _ = strconv.Atoi(field)
				continue
			}
			next.is = numbers.set(field)
			f.needs = append(f.needs, next.is)
			f.slots, next = append(f.slots, next), slot{gap: 1}
		}
	}
	// The roles are the commonest concepts, so the need with fewest of them rules out most sentences.
	slices.SortStableFunc(f.needs, func(a, b concepts) int { return bits.OnesCount64(a[0]) - bits.OnesCount64(b[0]) })
	return f
}

// possible is the quick test: the sentence has every concept that the frame needs.
func (f *frame) possible(is *concepts) bool {
	for i := range f.needs {
		if !is.meets(&f.needs[i]) {
			return false
		}
	}
	return !is.meets(&f.vetoes)
}

const mostSlots = 8

// match is a search for a frame in a sentence.
type match struct {
	*frame
	s *sentence
	// tokens fill the slots.
	tokens [mostSlots]int
	// tried has a bit for each token that has been tried in a slot, which keeps the search linear.
	tried [mostSlots]uint64
}

func (s *sentence) isFollowedBy(i int, next *concepts) bool {
	for j := i + 1; j < len(s.tokens) && s.between(i, j) <= 1; j++ {
		if s.between(i, j) >= 0 {
			return s.tokens[j].is.meets(next)
		}
	}
	return false
}

// fill tries a token in a slot, and the later tokens in the later slots.
func (m *match) fill(n, i int) bool {
	s, slot, t := m.s, &m.slots[n], &m.s.tokens[i]
	if !t.is.meets(&slot.is) || m.tried[n]&(1<<i) != 0 {
		return false
	}
	m.tried[n] |= 1 << i
	switch {
	case n == m.head && (t.form&glued != 0 || !m.stated && !s.directed(i)),
		i > 0 && s.between(i-1, i) <= 1 && s.tokens[i-1].is.meets(&slot.notAfter),
		s.isFollowedBy(i, &slot.notNext):
		return false
	}
	if m.tokens[n] = i; n+1 == len(m.slots) {
		return true
	}
	gap := m.slots[n+1].gap
	for j := i + 1; j < len(s.tokens) && s.between(i, j) <= gap; j++ {
		if s.between(i, j) >= 0 && m.fill(n+1, j) {
			return true
		}
		if s.tokens[j].has(stop) || gap <= tightGap && s.tokens[j].has(comma|colon|turn) {
			break
		}
	}
	return false
}
