package script

import "github.com/org/skillscan-action/scan/internal/lang/flow"

// body evaluates a module or a function, whose JavaScript functions can be called before they are declared.
func (c *cursor) body() {
	for i := c.at; !c.python && i < c.end; i = c.after(i) {
		if c.is(i, "function") && c.token(i+1).kind == word {
			declaration := cursor{c.unit, c.frame, i + 1, c.end}
			declaration.functionDeclaration()
		}
	}
	c.statements()
}

func (c *cursor) statements() {
	for c.more() {
		c.statement()
	}
}

func (c *cursor) statement() {
	if !c.machine.Enter(c.code.At) {
		c.at = c.end
		return
	}
	defer c.machine.Leave()
	start := c.at
	c.left, c.statementStart = false, start
	switch t := c.peek(); {
	case t.kind == opening && (t.char == indented || t.char == '{' && !c.python):
		block := c.enter()
		block.statements()
	case t.kind == word && !c.is(c.at+1, ".") && c.keyword(), t.kind == word && c.python && c.sees("from") && c.keyword():
	case c.class != nil && !c.python && c.classMember():
	case c.python && t.char == '@' && t.kind == operator:
		c.decorator()
	case !c.unpacking():
		c.expression()
	}
	if c.at == start {
		c.skip()
	}
}

// decorator evaluates "@name". One of the skill's own is called with the
// function below it, so that its wrapper is evaluated with that function.
func (c *cursor) decorator() {
	start := c.at
	decorator := c.expression()
	if !decorator.isFunction() || c.class != nil || !c.accept("def") {
		return
	}
	name := c.spell(c.peek())
	args := &arguments{at: (&cursor{c.unit, c.frame, c.at + 1, c.end}).since(start)}
	c.functionDeclaration()
	decorated, _ := c.scope.get(name)
	args.add(decorated)
	decorator.function.call(args)
}

// keyword evaluates a statement that starts with one, if this does.
func (c *cursor) keyword() bool {
	start := c.at
	switch keyword := c.take(); {
	case keyword == "import" && c.python:
		c.pythonImport()
	case keyword == "from" && c.python:
		c.pythonFrom()
	case keyword == "import" && !c.opens('('):
		c.scriptImport()
	case keyword == "def", keyword == "function" && (c.accept("*") || c.peek().kind == word):
		c.functionDeclaration()
	case keyword == "class":
		c.classDeclaration()
	case keyword == "while" && c.sees("True") && c.opensAt(c.at+2, indented):
		c.at++
		body := c.tokens[c.at+1]
		c.machine.Loop(c.text[body.start:c.tokens[body.mate].end], func() { c.branch(nil) })
	case keyword == "if", keyword == "elif", keyword == "while":
		c.branch(c.condition())
	case keyword == "else", keyword == "finally", keyword == "except", keyword == "catch":
		if colon := c.seek(":", 8); c.python && colon >= 0 {
			if c.at = colon; c.is(colon-2, "as") {
				c.scope.set(c.spell(c.token(colon-1)), tainted(c.thrown))
			}
		} else if c.opens('(') {
			names := c.enter()
			c.scope.set(names.take(), tainted(c.thrown))
		}
		c.branch(nil)
	case (keyword == "raise" || keyword == "throw") && !c.peek().first:
		c.thrown = c.thrown.With(c.expression().flat().Taint.Lasting())
	case keyword == "for":
		c.loop()
	case keyword == "with" && c.python:
		c.with()
	case keyword == "return", keyword == "yield":
		c.leave()
	case keyword == "global", keyword == "nonlocal":
		c.scope.shares = true
	case keyword == "const", keyword == "let", keyword == "var":
		c.declaration()
	case keyword == "export" && c.accept("default"):
		c.exports.set("default", c.expression())
	case keyword == "export", keyword == "async" && !c.opens('('), keyword == "try", keyword == "do":
	default:
		c.at = start
		return false
	}
	return true
}

func (c *cursor) condition() flow.Taint {
	if !c.python && c.opens('(') {
		return c.primary().flat().Taint
	}
	return c.expression().flat().Taint
}

func (c *cursor) branch(condition flow.Taint) {
	outer := c.machine.Guard
	guard := condition.Guard()
	if guard != nil {
		c.machine.Guard = guard
	}
	c.accept(":")
	c.branches++
	c.statement()
	c.branches--
	if guard == nil || !c.left { // a branch that leaves guards all that follows it
		c.machine.Guard = outer
	}
	c.left = false
}

func (c *cursor) leave() {
	if !c.peek().first {
		result := c.expression()
		if c.python && c.sees(",") {
			tuple := value{object: &object{}}
			for tuple.add(result); c.accept(","); {
				tuple.add(c.expression())
			}
			result = tuple
		}
		c.result = c.result.or(result)
	}
	c.accept(";")
	c.left = true
}

func (c *cursor) loop() {
	var targets cursor
	var all value
	if c.accept("await"); !c.python && c.opens('(') {
		header := c.enter()
		targets, all = header.iterate()
		header.statements()
	} else {
		targets, all = c.iterate()
	}
	body := c.at
	c.branch(nil)
	// The first round had the item of most interest. The other addresses and paths get a round each.
	items := c.each(all)
	if len(items) < 2 || body >= c.end {
		return
	}
	first, end, size := all.element().String(), c.at, len(c.since(body).Text())
	for _, item := range items {
		if held := item.element(); held.Known() && held.String() != first && c.machine.Spare(size) {
			targets.bindAll(item)
			c.at = body
			c.branch(nil)
		}
	}
	c.at = end
}

// iterate reads "x in y", and gives x the value of any element of y. It returns where x stands, and y.
func (c *cursor) iterate() (targets cursor, all value) {
	const mostTargets = 16
	keyword := max(c.seek("in", mostTargets), c.seek("of", 4))
	if keyword < 0 {
		return targets, all
	}
	targets = cursor{c.unit, c.frame, c.at, keyword}
	c.at = keyword + 1
	all = c.sum()
	if c.is(keyword, "in") {
		all = all.iterated()
	}
	// A condition that selects by name comes next, in a comprehension or at the start of the loop's body.
	if all.flat().Taint.Has(flow.Environment | flow.VariableName) {
		all = c.nextCondition().filtered(all)
	}
	targets.bindAll(all.element())
	return targets, all
}

// bindAll gives the names in a pattern the items of a list, if there are as many of each. Otherwise each name gets the whole value.
func (c *cursor) bindAll(v value) {
	names := make([]string, 0, 4)
	for i := c.at; i < c.end; i++ {
		if c.tokens[i].kind == word && !c.is(i, "const") && !c.is(i, "let") && !c.is(i, "var") {
			names = append(names, c.spell(&c.tokens[i]))
		}
	}
	for i, name := range names {
		if items := v.list(); len(names) > 1 && len(items) == len(names) && items[i].Notable() {
			c.scope.set(name, value{Value: items[i].With(v.flat().Taint)})
		} else {
			c.scope.set(name, v)
		}
	}
}

func (c *cursor) with() {
	for more := true; more; more = c.accept(",") {
		c.expression()
	}
}

func (c *cursor) declaration() {
	for more := true; more && c.more(); more = c.accept(",") {
		start, target := c.at, *c
		c.skip()
		if equals := c.seek("=", 24); c.sees(":") && equals >= 0 {
			c.at = equals
		}
		var v value
		if c.accept("=") {
			v = c.expression()
		}
		if target.peek().kind == opening {
			target.destructure(v, target.opens('{'))
		} else {
			name := target.take()
			c.scope.set(name, c.kept(v, start, name))
		}
	}
}

// destructure binds the names in the next bracket to a value's members, or to its items.
func (c *cursor) destructure(v value, byName bool) {
	names := c.enter()
	names.unpack(v, byName)
}

func (c *cursor) unpack(v value, byName bool) {
	for position := 0; c.more(); position++ {
		c.accept("...")
		start := c.at
		name := c.take()
		var part value
		switch items := v.list(); {
		case byName:
			if part = c.member(v, name, start); c.accept(":") || c.accept("as") {
				name = c.take()
			}
		case position < len(items):
			part = items[position]
		default:
			part = v.element()
		}
		c.scope.set(name, part)
		for c.more() && !c.accept(",") {
			c.skip()
		}
	}
}

// unpacking evaluates Python's "a, b = …" and "a: T = …", if this is one.
func (c *cursor) unpacking() bool {
	if !c.python || c.peek().kind != word || !c.is(c.at+1, ",") && !c.is(c.at+1, ":") {
		return false
	}
	start, equals := c.at, c.seek("=", 16)
	if equals < 0 {
		return false
	}
	targets := cursor{c.unit, c.frame, c.at, equals}
	c.at = equals + 1
	v := c.expression()
	if targets.is(start+1, ":") {
		c.assign(targets.take(), v, start)
		return true
	}
	if c.sees(",") {
		first := v
		v = value{object: &object{}}
		for v.add(first); c.accept(","); {
			v.add(c.expression())
		}
	}
	targets.unpack(v, false)
	return true
}

// kept records that a value passed through a variable.
func (c *cursor) kept(v value, start int, name string) value {
	if v.Taint != nil {
		v.Taint = v.Taint.Through(c.since(start), "kept in", name)
	}
	return v
}

func (c *cursor) assign(name string, v value, start int) {
	v = c.kept(v, start, name)
	if c.class != nil {
		c.self.fields.set(name, v)
	}
	old, owner := c.scope.lookUp(name)
	switch {
	case old == nil || owner != c.scope && c.python && !c.scope.shares:
		c.scope.set(name, v)
	case owner != c.scope:
		c.machine.Share(v.flat())
		*old = v.or(*old)
	case c.branches > 0:
		v.Value = v.Either(old.Value)
		*old = v.or(*old)
	default:
		*old = v
	}
}
