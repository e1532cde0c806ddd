package flow

import "hash/maphash"

// Memo evaluates a function or script once for each different set of arguments.
// That is how data is followed through it. A budget keeps the total time linear.
type Memo[T any] struct {
	// lastCall is the key of last, and earlier holds the other results. Most code is called in one way only.
	lastCall         uint64
	last             T
	earlier          map[uint64]T
	started, running bool
	// inert says that the code only computes a result, and has no effects.
	inert bool
	// shapes counts the evaluations that were made after the budget ran out.
	shapes uint8
}

// Empty reports whether the code has never been evaluated.
func (c *Memo[T]) Empty() bool { return !c.started }

// Running reports whether the code is being evaluated now.
func (c *Memo[T]) Running() bool { return c.running }

// Do returns the result for these arguments. Size is the code's, in bytes.
func (c *Memo[T]) Do(m *Machine, args []Value, size int, evaluate func() T) T {
	if c.running {
		return c.last
	}
	call, shape := c.keys(m, args, size)
	if result, found := c.earlier[call]; found {
		return result
	}
	if m.Deep() && shape == 0 || c.started && call == c.lastCall {
		return c.last
	}
	if c.started && !m.afford(size, args) {
		// With no budget left, the code is still evaluated once for each way in which downloaded or decoded data enters it.
		const mostShapes = 4
		if result, found := c.earlier[shape]; found {
			return result
		}
		if shape == 0 || c.shapes == mostShapes {
			return c.last
		}
		c.shapes++
		m.grant(size)
		call = shape
	}
	if c.started {
		if c.earlier == nil {
			c.earlier = map[uint64]T{}
		}
		c.earlier[c.lastCall] = c.last
	}
	effects, wasInert := m.effects, c.inert || !c.started
	c.started, c.running, c.lastCall = true, true, call
	c.last = evaluate()
	c.running, c.inert = false, wasInert && m.effects == effects
	if call == shape {
		c.earlier[shape] = c.last
	}
	return c.last
}

// keys returns a hash of the call, and its shape: one bit for each argument that is private, downloaded or decoded.
func (c *Memo[T]) keys(m *Machine, args []Value, size int) (call, shape uint64) {
	const small = 200
	m.key = append(m.key[:0], byte(m.generation))
	for i, arg := range args {
		m.key = append(arg.Taint.AppendKey(m.key), 0)
		if arg.Taint.Has(Private | Decoded) {
			shape |= 1 << (i % 32)
		} else if arg.Taint.Has(Fetched | Received) {
			shape |= 1 << (32 + i%32)
		}
		if text := arg.String(); !c.inert || size < small {
			m.key = append(m.key, text[:min(len(text), 256)]...)
		}
	}
	return maphash.Bytes(m.seed, m.key), shape
}

// Share notes that a value was put where other functions can see it, so that calling them again may differ.
func (m *Machine) Share(v Value) {
	const mostGenerations = 8
	if v.Taint.Has(Private|Decoded) && m.generation < mostGenerations {
		m.generation++
	}
}

// Rounds returns the values to evaluate a loop's body with. Each address or
// sensitive path among the items gets a round, while there is work to spare.
// The other items share one round with the first. Size is the body's, in bytes.
func (m *Machine) Rounds(items []Value, size int) []Value {
	rounds := make([]Value, 1)
	for _, item := range items {
		if item.Notable() && rounds[0].Notable() && m.Spare(size) {
			rounds = append(rounds, item)
		} else {
			rounds[0] = rounds[0].Or(item)
		}
	}
	return rounds
}
