package flow

import (
	"slices"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Limits on evaluation. Code that passes one is reported as unfinished.
const (
	deepest  = 4000
	mostActs = 500_000
	// Work is counted in bytes handled. A document may take this much, and so many times its size.
	baseWork, workPerByte = 4 << 20, 16
	// Evaluating a byte of code costs this much work.
	costOfEvaluating = 4
)

// budget keeps evaluation linear: a few bytes of code can name a long string
// or a long list, call themselves, or write more code.
type budget struct {
	// Unfinished are the places where evaluation gave up, and why.
	Unfinished []Step

	gaveUp map[*source.Document]bool
	depth  int
	// work is what the document being evaluated may still take, and reserve what all of them may together.
	work, reserve int
	// optional is what may be spent on repeated calls whose arguments hold nothing of interest.
	optional int
}

// Allow sets the budget for a skill whose documents have this many bytes.
func (b *budget) Allow(size int) {
	const baseOptional, documents = 32 << 10, 16
	b.reserve, b.optional = documents*baseWork+workPerByte*size, baseOptional+size/2
}

// Begin starts on a document, so that one which gives up leaves the next its turn.
func (b *budget) Begin(doc *source.Document) { b.work = baseWork + workPerByte*len(doc.Text) }

// Extend adds to the current document's budget, when it reaches another for the first time.
func (b *budget) Extend(doc *source.Document) { b.work += workPerByte * len(doc.Text) }

// Spend counts work. Once there is none left, Enter fails.
func (b *budget) Spend(bytes int) {
	b.work -= bytes
	b.reserve -= bytes
}

// Exhausted reports whether there is no work left. The next Enter says so in Unfinished.
func (b *budget) Exhausted() bool { return b.work < 0 || b.reserve < 0 }

// Enter goes one level into nested code, if it may. Leave must then follow.
func (b *budget) Enter(at source.Place) bool {
	switch {
	case b.depth == deepest:
		b.GiveUp(at, "its code is nested too deeply to follow")
	case b.Exhausted():
		b.GiveUp(at, "its code takes too much work to follow")
	default:
		b.depth++
		return true
	}
	return false
}

// Deep reports whether calls and imports have used half of the depth. Those
// that can wait should: their code is evaluated later, from the top.
func (b *budget) Deep() bool { return b.depth > deepest/2 }

// Leave undoes Enter.
func (b *budget) Leave() { b.depth-- }

// GiveUp notes that the code at a place could not be followed to its end.
func (b *budget) GiveUp(at source.Place, why string) {
	if !b.gaveUp[at.Doc] {
		b.gaveUp[at.Doc] = true
		b.Unfinished = append(b.Unfinished, Step{Place: at, Message: why})
	}
}

// Repeat pays for evaluating code that is not new text of the skill: a function called again, or code built by code.
func (b *budget) Repeat(size int) {
	const overhead = 64
	b.Spend(costOfEvaluating * (overhead + size))
}

// Spare reports whether code of this size can be evaluated again with work to spare, and pays for it if so.
// Calls and loops use this to give each address or path an act of its own.
func (b *budget) Spare(size int) bool {
	if min(b.work, b.reserve) < baseWork/2+costOfEvaluating*size {
		return false
	}
	b.Repeat(size)
	return true
}

// afford reports whether a function or script may be evaluated again with these arguments.
func (b *budget) afford(size int, args []Value) bool {
	if Taints(args).Has(Private | Decoded) {
		b.Repeat(size)
		return true
	}
	if b.optional -= size; b.optional >= 0 {
		return true
	}
	return slices.ContainsFunc(args, Value.Notable) && b.Spare(size)
}
