package script

import (
	"strconv"
	"strings"

	"github.com/org/skillscan-action/scan/internal/flow"
	"github.com/org/skillscan-action/scan/internal/source"
)

// expression evaluates comparisons and choices. Either side of a choice may be its value.
func (c *cursor) expression() value {
	if !c.machine.Enter(c.code.At) {
		c.at = c.end
		return value{}
	}
	defer c.machine.Leave()
	left := c.sum()
	for questions := 0; c.more(); {
		t := c.peek()
		if t.kind != operator && (t.kind != word || t.first) {
			break
		}
		switch op := c.spell(t); op {
		case "or", "||", "??", "else":
			c.at++
			left = left.or(c.sum())
		case "and", "&&":
			c.at++
			left = c.sum().or(tainted(left.Taint.Only(flow.Circumstance)))
		case "?":
			c.at++
			questions++
			left = c.sum()
		case ":":
			if questions--; questions < 0 {
				return left
			}
			c.at++
			left = left.or(c.sum())
		case "if":
			if !c.python {
				return left
			}
			c.at++
			c.sum()
		case "==", "!=", "===", "!==", "<", ">", "<=", ">=", "in", "is", "not", "instanceof":
			c.at++
			c.accept("in")
			left = tainted(left.flat().Taint.With(c.sum().flat().Taint).Compared())
		case "as":
			c.at++
			if start, name := c.at, c.take(); c.python && start < c.end {
				c.assign(name, left, start)
			}
		default:
			return left
		}
	}
	return left
}

// sum evaluates arithmetic, which on strings is joining and formatting.
func (c *cursor) sum() value {
	start, left := c.at, c.operand()
	for {
		t := c.peek()
		if c.machine.Exhausted() || t.kind != operator || t.end-t.start > 1 || strings.IndexByte("+-*/%^&|", t.char) < 0 {
			return left
		}
		c.at++
		switch right := c.operand(); {
		case left.Taint.Has(flow.Clock) && (t.char == '-' || t.char == '+' && !left.Known()):
			left = tainted(left.Taint.With(right.flat().Taint).Turned(flow.Clock, flow.Elapsed))
		case t.char == '+' && left.list() != nil:
			left = value{object: &object{items: left.items[:len(left.items):len(left.items)], taint: left.flat().Taint}}
			left.extend(right)
		case t.char == '+':
			left = plain(left.flat().Plus(right.flat()))
		case t.char == '/' && c.python:
			left = plain(left.flat().Plus(flow.Text("/")).Plus(right.flat()))
		case t.char == '%' && left.Known() && right.list() != nil:
			left = plain(flow.Format(left.Value, flatten(right.items)))
		case t.char == '%' && left.Known():
			left = plain(flow.Format(left.Value, []flow.Value{right.flat()}))
		case t.char == '^':
			left = plain(flow.Decode(c.since(start), "XOR", left.flat().Plus(right.flat()), nil))
		default:
			left = tainted(left.flat().Taint.With(right.flat().Taint))
		}
	}
}

func (o *object) extend(more value) {
	o.taint = o.taint.With(more.flat().Taint)
	if more.list() == nil {
		o.add(plain(more.flat().Blurred()))
	}
	for _, item := range more.list() {
		o.add(item)
	}
}

// operand evaluates a primary with its members, indexes and calls, or an assignment to one.
func (c *cursor) operand() value {
	c.skipPrefixes()
	start := c.at
	v := c.primary()
	// owner and key are what the last member was taken from, and by what name.
	owner, key := value{}, ""
	for !c.machine.Exhausted() {
		if c.at > start+1 || c.token(start).kind == word {
			c.machine.Spend(v.weight())
		}
		t := c.peek()
		switch {
		case t.kind == operator && (t.char == '.' && t.end-t.start == 1 || c.sees("?.")):
			if c.at++; c.peek().kind != word {
				continue
			}
			owner, key = v, c.take()
			switch {
			case !c.opens('('):
				v = c.member(owner, key, start)
			case fills(key) || key == "read" || key == "load":
				v = c.invoke(c.ownerOf(owner, start), key, start)
			default:
				v = c.invoke(owner, key, start)
			}
		case t.kind == opening && t.char == '(' && !t.first:
			v = c.invoke(v, "", start)
		case t.kind == opening && t.char == '[' && !t.first:
			owner = v
			v, key = c.index(owner, start)
		case t.kind == opening && t.char == template && !t.first && v.name != "":
			args := &arguments{}
			args.add(c.primary())
			args.at = c.since(start)
			v = c.call(v, args)
		case t.kind == operator && (c.sees("=") || c.sees("+=") || c.sees(":=") || c.sees("||=") || c.sees("??=")) && c.at > start:
			return c.assignment(start, v, owner, key)
		case t.char == '<' && !c.python && c.skipTypeArguments():
		case t.kind == operator && (c.sees("++") || c.sees("--") || c.sees("!") && !t.first):
			c.at++
		default:
			return v
		}
	}
	return v
}

// skipTypeArguments moves past the "<T>" of "f<T>(x)".
func (c *cursor) skipTypeArguments() bool {
	const longest = 12
	for i, n := c.at+1, 0; n < longest && i < c.end && !c.is(i, "&&") && !c.is(i, ";"); i, n = c.after(i), n+1 {
		if c.is(i, ">") && c.opensAt(i+1, '(') {
			c.at = i + 1
			return true
		}
	}
	return false
}

func (c *cursor) skipPrefixes() {
	for {
		t := c.peek()
		if t.kind != word && t.kind != operator {
			return
		}
		switch c.spell(t) {
		case "await", "new", "not", "async", "typeof", "void", "!", "-", "+", "~", "*", "**", "...", "@":
			c.at++
		default:
			return
		}
	}
}

// ownerOf gives a variable an object if it has none, so that a method can put something in it.
func (c *cursor) ownerOf(owner value, start int) value {
	if owner.object != nil {
		return owner
	}
	owner.object = &object{}
	isVariable := c.tokens[start].kind == word && (c.at == start+3 || c.opensAt(start+1, '['))
	if variable, _ := c.scope.lookUp(c.spell(&c.tokens[start])); variable != nil && variable.object == nil && isVariable {
		variable.object = owner.object
	}
	return owner
}

func (c *cursor) assignment(start int, old, owner value, key string) value {
	isVariable := c.at == start+1
	if !isVariable {
		owner = c.ownerOf(owner, start)
	}
	appends := c.take() == "+="
	v := c.expression()
	switch {
	case appends && old.list() != nil:
		old.extend(v)
		return old
	case appends:
		v = plain(old.flat().Plus(v.flat()))
	}
	switch {
	case isVariable:
		c.assign(c.spell(&c.tokens[start]), v, start)
	case isEnvironment(owner.name):
		c.machine.Setenv(c.since(start), key, v.flat())
	case key == "preinstall" || key == "postinstall":
		c.machine.RunCode(c.since(start), flow.Shell, source.Shell, flow.Code{Value: v.flat()})
	case owner.name == "module" && key == "exports":
		if c.exports.set("default", v); v.object != nil {
			for _, f := range v.fields.entries {
				c.exports.set(f.key, f.value)
			}
		}
	case owner.name == "exports" || owner.name == "module.exports":
		c.exports.set(key, v)
	case owner.object == &c.self:
		c.machine.Share(v.flat())
		previous, _ := c.self.fields.get(key)
		c.self.fields.set(key, c.kept(v, start, key).or(previous))
	case owner.object != nil:
		if key == flow.Unknown { // entries gathered under their own names make up the whole again
			v.Taint = v.Taint.Turned(flow.Entry, flow.ProjectSecret)
		}
		owner.set(key, v)
		if root, _ := c.scope.lookUp(c.spell(&c.tokens[start])); root != nil && root.object != nil {
			root.taint = root.taint.With(v.flat().Taint)
		}
	}
	return v
}

func (c *cursor) primary() value {
	t := c.peek()
	if !c.python && (t.kind == word || c.opens('(')) {
		if f, isArrow := c.arrow(); isArrow {
			return f
		}
	}
	switch t.kind {
	case word:
		return c.name()
	case number:
		return text(c.take())
	case literal:
		v := c.literal()
		for c.python && (c.peek().kind == literal || c.opens(template)) && (!c.peek().first || c.inBrackets()) {
			if c.opens(template) {
				v = v.Plus(c.template())
			} else {
				v = v.Plus(c.literal())
			}
		}
		return plain(v)
	case opening:
		return c.bracketed()
	}
	return value{}
}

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
		inner, held := c.enter(), &object{}
		if inner.items(held, bracket); bracket == '(' && len(held.items) == 1 && !c.is(inner.end-1, ",") {
			return held.items[0]
		}
		return value{object: held}
	}
}

func (c *cursor) name() value {
	start, name := c.at, c.take()
	if v, _ := c.scope.lookUp(name); v != nil {
		return *v
	}
	switch name {
	case "self", "this", "cls":
		return value{object: &c.self}
	case "lambda":
		return c.lambda()
	case "function":
		f, _ := c.signature("a function")
		return f
	case "None", "null", "undefined":
		return value{}
	case "True", "true", "False", "false":
		return text(name)
	case flow.Unknown:
		return tainted(c.code.Taint)
	}
	for _, module := range c.starred {
		if v := c.member(module, name, start); v.object != nil || v.Known() || v.Taint != nil || api(v.name) != nil {
			return v
		}
	}
	return value{name: name}
}

func (c *cursor) literal() flow.Value {
	start, t := c.at, c.peek()
	v := flow.Text(c.take())
	if !t.raw && strings.Contains(v.String(), `\`) {
		v = flow.Unescaped(c.since(start), v)
	}
	if !c.code.Verbatim && strings.Contains(v.String(), flow.Unknown) {
		return v.With(c.code.Taint)
	}
	return v
}

func (c *cursor) template() flow.Value {
	parts := make([]flow.Value, 0, 8)
	for pieces := c.enter(); pieces.more(); {
		if pieces.peek().kind != opening {
			parts = append(parts, pieces.literal())
			continue
		}
		code := pieces.enter()
		parts = append(parts, code.expression().flat())
		code.statements()
	}
	return flow.Join(parts, "")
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
			into.extend(v)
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

// spellsOut evaluates "chr(…) for x in codes" once for each code.
func (c *cursor) spellsOut(head cursor, into *object) bool {
	loop := cursor{c.unit, c.frame, head.end + 3, c.end}
	if !head.sees("chr") || !c.is(head.end+2, "in") {
		return false
	}
	codes := loop.expression().list()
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
	if c.spellsOut(head, into) {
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

// invoke reads the arguments of a call and makes it: of a function, or of the method with that name.
func (c *cursor) invoke(callee value, method string, start int) (result value) {
	args, inner := c.spareArguments.take(), c.enter()
	*args = arguments{object: object{items: args.items[:0], fields: table{entries: args.fields.entries[:0]}}}
	inner.items(&args.object, '(')
	if args.at = c.since(start); method == "" {
		result = c.call(callee, args)
	} else {
		result = c.callMethod(callee, method, args)
	}
	c.spareArguments.give(args)
	return result
}

func (c *cursor) index(owner value, start int) (v value, key string) {
	inner := c.enter()
	if inner.end-inner.at == 4 && inner.sees(":") && inner.is(inner.at+2, "-") { // [::-1]
		return reversed(c.since(start), owner), ""
	}
	first := inner.expression()
	if inner.more() { // a slice, or a type
		inner.statements()
		return plain(owner.flat().Blurred()), ""
	}
	return c.lookUp(owner, first, start), first.String()
}

// lookUp returns what a value holds under a key or position.
func (c *cursor) lookUp(owner, key value, start int) value {
	name, exact := key.Exact()
	if exact && name != "" && name[0]-'0' < 10 {
		if position, err := strconv.Atoi(name); err == nil && position < len(owner.list()) {
			return owner.items[position]
		}
	} else if exact {
		return c.member(owner, name, start)
	}
	if isEnvironment(owner.name) {
		return tainted(key.flat().Taint.Only(flow.Environment)).or(c.variablesNamed(key, start))
	}
	return owner.element()
}
