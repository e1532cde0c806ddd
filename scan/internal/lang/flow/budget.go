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
	// A document may evaluate this many bytes again, and as many as the documents that it reaches have.
	baseSpare = 32 << 10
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
	// spare is what the current document may spend on calls and rounds of loops that differ by an address or a path.
	spare int
}

// Allow sets the budget for a skill whose documents have this many bytes.
func (b *budget) Allow(size int) {
	const baseOptional, documents = 32 << 10, 16
	b.reserve, b.optional = documents*baseWork+workPerByte*size, baseOptional+size/2
}

// Begin gives a document a budget of its own, so that a costly document cannot use up that of the next.
func (b *budget) Begin(doc *source.Document) {
	b.work, b.spare = baseWork+workPerByte*len(doc.Text), baseSpare
}

// Extend adds to the current document's budget, when it reaches another for the first time.
func (b *budget) Extend(doc *source.Document) {
	b.work += workPerByte * len(doc.Text)
	b.spare += len(doc.Text)
}

// grant adds the work that code of this size takes to be evaluated once more.
func (b *budget) grant(size int) { b.Spend(-workPerByte * size) }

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

// Deep reports whether calls and imports have used half of the allowed depth. A call
// with ordinary arguments is then skipped, and its code is evaluated later on its own.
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
	const overhead, costOfEvaluating = 64, 4
	b.Spend(costOfEvaluating * (overhead + size))
}

// Spare reports whether code of this size can be evaluated again with work to spare, and pays for it if so.
// Calls and loops use this to give each address or path an act of its own.
func (b *budget) Spare(size int) bool {
	if b.spare < size || min(b.work, b.reserve) < baseWork/2 {
		return false
	}
	b.spare -= size
	return true
}

// afford reports whether a function or script may be evaluated again with these arguments. It always may for private data.
func (b *budget) afford(size int, args []Value) bool {
	if Taints(args).Has(Private) {
		b.Repeat(size)
		return true
	}
	if b.optional -= size; b.optional >= 0 {
		return true
	}
	return slices.ContainsFunc(args, Value.Notable) && b.Spare(size)
}
