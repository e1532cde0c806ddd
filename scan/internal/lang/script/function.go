package script

import (
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
)

// function is one that the skill defines.
type function struct {
	name       string
	parameters cursor
	body       cursor
	// isExpression says that the body is the result, as in a lambda.
	isExpression bool
	// isProperty says that reading the member calls the function.
	isProperty bool
	// constructs says that the result is an instance of a class.
	constructs bool
	closure    *scope
	calls      flow.Memo[value]
}

// activation is what one call of a function needs while it runs.
type activation struct {
	frame     frame
	variables scope
}

// arguments are what something is called with, and where.
type arguments struct {
	object
	at source.Place
	// start is the index of the call's first token.
	start int
	// everywhere, if set, is given to every parameter, because we do not know which parameter of a callback gets the result.
	everywhere *value
}

func (a *arguments) get(position int, names ...string) value {
	for _, name := range names {
		if v, found := a.fields.get(name); found {
			return v
		}
	}
	if position >= 0 && position < len(a.items) {
		return a.items[position]
	}
	return value{}
}

// from returns the named arguments and those from a position on, in an object that outlives the call.
func (a *arguments) from(position int) *object {
	rest := &object{items: append([]value(nil), a.items[min(position, len(a.items)):]...), taint: a.taint}
	for _, named := range a.fields.entries {
		rest.set(named.key, named.value)
	}
	return rest
}

// spares is a pool of objects that every call needs, and that few calls keep.
type spares[T any] []*T

func (s *spares[T]) take() *T {
	if len(*s) == 0 {
		return new(T)
	}
	last := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return last
}

func (s *spares[T]) give(spare *T) { *s = append(*s, spare) }

// newArguments returns an empty list, whose place the caller sets. Give it back to spareArguments afterwards.
func (c *cursor) newArguments() *arguments {
	args := c.spareArguments.take()
	args.items, args.fields.entries, args.fields.index, args.taint = args.items[:0], args.fields.entries[:0], nil, nil
	return args
}

func (c *cursor) define(name string, parameters, body cursor, isExpression bool) value {
	f := &function{name: name, parameters: parameters, body: body, isExpression: isExpression, closure: c.scope}
	c.uncalled, c.scope.captured = append(c.uncalled, f), true
	return value{object: &object{function: f}}
}

// signature reads "(parameters) … body", passing over a return type.
func (c *cursor) signature(name string) (value, bool) {
	const longestType = 16
	for n := 0; n < longestType && c.more() && !c.opens('(') && !c.peek().first; n++ {
		c.skip() // type parameters
	}
	if !c.opens('(') {
		return value{}, false
	}
	parameters := c.enter()
	if colon := c.seek(":", longestType); c.python && colon >= 0 {
		if c.at = colon + 1; !c.opens(indented) {
			return c.define(name, parameters, c.restOfLine(), false), true
		}
		return c.define(name, parameters, c.enter(), false), true
	}
	for n := 0; n < longestType && c.more() && !c.sees(";"); n++ {
		isType := c.is(c.at-1, ":") || c.is(c.at-1, "<") || c.is(c.at-1, "|")
		if c.opens('{') && !isType {
			return c.define(name, parameters, c.enter(), false), true
		}
		c.skip()
	}
	return value{}, false
}

func (c *cursor) restOfLine() cursor {
	rest := *c
	for c.more() && !c.peek().first {
		c.skip()
	}
	rest.end = c.at
	c.machine.Spend(rest.end - rest.at)
	return rest
}

func (c *cursor) functionDeclaration() {
	isProperty := c.at > 1 && (c.is(c.at-2, "property") || c.is(c.at-2, "cached_property") || !c.python && c.is(c.at-1, "get"))
	name := c.take()
	hoisted := c.scope.find(name)
	f, ok := c.signature(name)
	switch {
	case !ok:
	case c.class != nil:
		f.function.isProperty = isProperty
		c.method(name, f)
	case hoisted != nil && hoisted.isFunction() && hoisted.function.body.at == f.function.body.at && hoisted.function.body.unit == c.unit:
		c.uncalled = c.uncalled[:len(c.uncalled)-1]
	default:
		c.scope.set(name, f)
	}
}

func (c *cursor) method(name string, f value) {
	if name == "__init__" || name == "constructor" {
		f.function.constructs, c.class.function = true, f.function
	} else {
		c.self.fields.set(name, f)
	}
}

func (c *cursor) classDeclaration() {
	const longestHeading = 12
	name := c.take()
	for n := 0; n < longestHeading && c.more() && !c.opens(indented) && !c.opens('{') && !c.peek().first; n++ {
		c.skip()
	}
	if c.peek().kind != opening {
		return
	}
	class := &object{module: c.Module}
	c.scope.captured = true
	c.scope.set(name, value{object: class})
	body := c.enter()
	body.frame = &frame{scope: &scope{outer: c.scope}, class: class}
	body.statements()
}

// classMember reads a JavaScript method, if one stands here.
func (c *cursor) classMember() bool {
	if c.peek().kind != word || !c.opensAt(c.at+1, '(') {
		return false
	}
	c.functionDeclaration()
	return true
}

// arrow reads an arrow function, if one stands here.
func (c *cursor) arrow() (value, bool) {
	parameters, next := cursor{c.unit, c.frame, c.at, c.at + 1}, c.after(c.at)
	if c.opens('(') {
		parameters.at, parameters.end = c.at+1, next-1
		if ahead := (cursor{c.unit, c.frame, next, c.end}); ahead.sees(":") && ahead.token(next+1).kind == word && !ahead.opensAt(next+2, '(') {
			next = max(next, ahead.seek("=>", 8))
		}
	}
	if !c.is(next, "=>") {
		return value{}, false
	}
	if c.at = next + 1; c.opens('{') {
		return c.define("a callback", parameters, c.enter(), false), true
	}
	return c.define("a callback", parameters, c.extent(), true), true
}

func (c *cursor) lambda() value {
	colon := c.seek(":", 32)
	if colon < 0 {
		return value{}
	}
	parameters := cursor{c.unit, c.frame, c.at, colon}
	c.at = colon + 1
	return c.define("a lambda", parameters, c.extent(), true)
}

// extent moves past one expression without evaluating it. One that is very
// long is cut, so that a chain of functions is not measured once for each.
func (c *cursor) extent() cursor {
	const longest = 256
	expression := *c
	c.skip()
	for n := 0; n < longest && c.more() && !c.sees(",") && !c.sees(";"); n++ {
		if t := c.peek(); t.first && t.kind != operator && c.tokens[c.at-1].kind != operator {
			break
		}
		c.skip()
	}
	expression.end = c.at
	return expression
}

func (f *function) call(args *arguments) value {
	body, machine := f.body, f.body.machine
	given := make([]flow.Value, 0, 8)
	for _, item := range args.items {
		given = append(given, item.flat())
	}
	for _, named := range args.fields.entries {
		given = append(given, named.flat())
	}
	if args.everywhere != nil {
		given = append(given, args.everywhere.flat(), flow.Text(args.everywhere.name()))
	}
	for i, item := range args.items {
		if item.isFunction() || item.list() != nil || item.object != nil && item.handle != 0 { // these are told apart by how the call is written
			given[i] = given[i].WithText(args.at.Text())
		}
		if item.object != nil {
			if held := item.notable(); held.Known() {
				given = append(given, held)
			}
		}
	}
	size := 0
	if body.more() {
		size = int(body.tokens[body.end-1].end - body.tokens[body.at].start)
	}
	return f.calls.Do(machine, given, size, func() value {
		defer func(guard *flow.Trace) { machine.Guard = guard }(machine.Guard)
		state := body.spareCalls.take()
		state.variables = scope{table: table{entries: state.variables.entries[:0]}, outer: f.closure}
		state.frame = frame{scope: &state.variables}
		defer func() {
			if !state.variables.captured {
				body.spareCalls.give(state)
			}
		}()
		body.frame = &state.frame
		f.bind(body.frame, args)
		if f.isExpression {
			body.result = body.expression()
		}
		if body.body(); f.constructs {
			return value{object: &body.self}
		}
		return body.result
	})
}

func (f *function) bind(to *frame, args *arguments) {
	c := f.parameters
	c.frame = to
	if c.python && (c.accept("self") || c.accept("cls")) {
		c.accept(",")
	}
	for position := 0; c.more(); position++ {
		gathers := c.accept("*") || c.accept("**") || c.accept("...")
		target := c
		v, given := args.fields.get(c.spell(c.peek()))
		switch {
		case args.everywhere != nil:
			v, given = *args.everywhere, true
		case gathers:
			v = value{object: args.from(position)}
		case !given && position < len(args.items):
			v, given = args.items[position], true
		}
		for c.more() && !c.accept(",") {
			if !c.accept("=") {
				c.skip()
			} else if fallback := c.expression(); !given {
				v = fallback
			}
		}
		if given && v.Taint != nil {
			v.Taint = v.Taint.Through(args.at, "passed to", f.name)
		}
		if target.peek().kind == opening {
			target.destructure(v, target.opens('{'))
		} else {
			to.scope.set(target.take(), v)
		}
	}
}
