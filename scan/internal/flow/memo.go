package flow

import "github.com/org/skillscan-action/scan/internal/source"

// Memo evaluates a function or script once for each different call, which is
// what follows data through it, within a budget that keeps the whole linear.
type Memo[T any] struct {
	results map[string]T
	last    T
	running bool
	// inert says that the code was seen to do nothing but compute.
	inert bool
}

// Empty reports whether the code has never been evaluated.
func (c *Memo[T]) Empty() bool { return c.results == nil }

// Running reports whether the code is being evaluated now.
func (c *Memo[T]) Running() bool { return c.running }

// Do returns the result for these arguments. Size is the code's, in bytes.
func (c *Memo[T]) Do(m *Machine, at source.Place, args []Value, size int, evaluate func() T) T {
	if c.running {
		return c.last
	}
	const small = 400
	m.key = append(m.key[:0], byte(m.generation))
	urgent := false
	for _, arg := range args {
		m.key = append(arg.Taint.AppendKey(m.key), 0)
		urgent = urgent || arg.Taint.Has(Private|Decoded)
		if text := arg.String(); !c.inert || size < small {
			m.key = append(m.key, text[:min(len(text), 256)]...)
		}
	}
	if result, found := c.results[string(m.key)]; found {
		return result
	}
	if !c.Empty() && !m.afford(at, size, urgent) {
		return c.last
	}
	if c.Empty() {
		c.results = map[string]T{}
	}
	key, effects := string(m.key), m.effects
	c.running = true
	c.last = evaluate()
	c.running, c.inert = false, len(c.results) == 0 && m.effects == effects || c.inert && m.effects == effects
	c.results[key] = c.last
	return c.last
}

// Allow adds to the budget for evaluating code again, in proportion to the size of new code.
func (m *Machine) Allow(size int) { m.allowed += size }

// afford spends from the budget. Calls that carry private or decoded data have
// a larger one of their own, which other calls cannot use up.
func (m *Machine) afford(at source.Place, size int, urgent bool) bool {
	const floor = 64 << 10
	if !urgent {
		m.spent += size
		return m.spent <= floor+2*m.allowed
	}
	if m.spentUrgently += size; m.spentUrgently > 64*floor+16*m.allowed {
		m.GiveUp(at, "its calls are too many to follow")
		return false
	}
	return true
}

// Share notes that a value was put where other functions can see it, so that calling them again may differ.
func (m *Machine) Share(v Value) {
	const mostGenerations = 8
	if v.Taint.Has(Private|Decoded) && m.generation < mostGenerations {
		m.generation++
	}
}

// AffordCode reports whether code that other code has built may be evaluated. Such code can multiply itself.
func (m *Machine) AffordCode(code Code) bool {
	const overhead = 64
	return m.afford(code.At, overhead+len(code.String()), true)
}
