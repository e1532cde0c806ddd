package script

import "strings"

// inBrackets reports whether the cursor ends at a written bracket, where lines run on.
func (c *cursor) inBrackets() bool {
	return c.end < len(c.tokens) && c.tokens[c.end].end > 0 && strings.IndexByte(")]}", c.text[c.tokens[c.end].end-1]) >= 0
}

func (c *cursor) bracketed() value {
	switch bracket := c.peek().char; bracket {
	case template:
		return plain(c.template())
	case indented:
		return value{}
	default:
		inner, held := c.enter(), c.newArguments()
		defer c.spareArguments.give(held)
		if inner.items(&held.object, bracket); bracket == '(' && len(held.items) == 1 && !c.is(inner.end-1, ",") {
			return held.items[0]
		}
		return value{object: held.moved()}
	}
}

// items evaluates what stands between brackets: a list, a dictionary, arguments or a comprehension.
func (c *cursor) items(into *object, bracket byte) {
	if c.python && c.comprehension(into) {
		return
	}
	for c.more() {
		start := c.at
		switch t := c.peek(); {
		case t.char == ',' && t.kind == operator:
		case t.kind == word && (c.python && bracket == '(' && c.is(c.at+1, "=") || !c.python && bracket == '{' && c.is(c.at+1, ":")):
			c.at += 2
			into.set(c.spell(t), c.expression())
		case t.kind == word && !c.python && bracket == '{' && c.opensAt(c.at+1, '(') && c.opensAt(c.after(c.at+1), '{'):
			f, _ := c.signature(c.take())
			into.set(c.spell(t), f)
		case t.kind == word && c.unclosed(t):
			c.statement()
		default:
			c.item(into, bracket)
		}
		if c.at == start {
			c.skip()
		}
	}
}

// unclosed reports whether a statement starts here, which means that a bracket was never closed.
func (c *cursor) unclosed(t *token) bool {
	if !t.first {
		return false
	}
	switch c.spell(t) {
	case "import", "def", "const", "let", "var", "return":
		return true
	}
	return false
}

func (c *cursor) item(into *object, bracket byte) {
	start := c.at
	spreads := c.sees("...") || c.sees("*") || c.sees("**")
	v := c.expression()
	switch {
	case spreads && v.object != nil:
		c.machine.Spend(itemCost * len(v.fields.entries))
		for _, f := range v.fields.entries {
			into.set(f.key, f.value)
		}
		if into.taint = into.taint.With(v.flat().Taint); v.items != nil {
			c.extend(into, v)
		}
	case bracket == '{' && c.accept(":"):
		into.taint = into.taint.With(v.Taint)
		into.set(v.String(), c.expression())
	case bracket == '{' && !c.python && c.at == start+1:
		into.set(c.spell(&c.tokens[start]), v)
	case c.at > start:
		into.add(v)
	}
}

// eachCharacter evaluates "chr(…) for x in codes" once for each code.
func (c *cursor) eachCharacter(head cursor, into *object) bool {
	loop := cursor{c.unit, c.frame, head.end + 3, c.end}
	if !head.sees("chr") || !c.is(head.end+2, "in") {
		return false
	}
	codes := c.each(loop.expression())
	for _, code := range codes {
		c.machine.Repeat(head.end - head.at)
		c.scope.set(c.spell(c.token(head.end+1)), code)
		once := head
		into.add(once.expression())
	}
	return len(codes) > 0
}

func (c *cursor) comprehension(into *object) bool {
	head := *c
	for head.end = c.at; head.end < c.end && !c.is(head.end, "for"); {
		head.end = c.after(head.end)
	}
	if head.end == c.end {
		return false
	}
	if c.eachCharacter(head, into) {
		return true
	}
	for c.at = head.end; c.more(); {
		if start := c.at; c.accept("for") {
			c.iterate()
		} else if c.expression(); c.at == start {
			c.skip()
		}
	}
	if head.items(into, '{'); len(into.items) == 1 {
		into.items[0] = plain(into.items[0].flat().Blurred()) // it stands for any number of items
	}
	return true
}
