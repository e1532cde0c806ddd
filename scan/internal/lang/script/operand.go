package script

import (
	"strconv"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
)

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
		case t.kind != operator && t.kind != opening, t.char == ',':
			return v
		case t.kind == operator && (t.char == '.' && t.end-t.start == 1 || c.sees("?.")):
			if c.at++; c.peek().kind != word {
				continue
			}
			owner, key = v, c.take()
			switch {
			case !c.opens('(') || c.python && c.peek().first:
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
		case t.kind == opening && t.char == template && !t.first && v.name() != "":
			args := &arguments{start: start}
			args.add(c.primary())
			args.at = c.since(start)
			v = c.call(v, args)
		case t.kind == operator && isAssignment(c.spell(t)) && c.at > start:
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

func isAssignment(operator string) bool {
	return operator == "=" || operator == "+=" || operator == ":=" || operator == "||=" || operator == "??="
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
		c.extend(old.object, v)
		return old
	case appends:
		v = plain(old.flat().Plus(v.flat()))
	}
	switch {
	case isVariable:
		c.assign(c.spell(&c.tokens[start]), v, start)
	case isEnvironment(owner.name()):
		c.machine.Setenv(key, v.flat())
	case key == "preinstall" || key == "postinstall":
		c.machine.RunCode(c.since(start), flow.Shell, source.Shell, flow.Code{Value: v.flat()})
	case owner.name() == "module" && key == "exports":
		if c.exports.set("default", v); v.object != nil {
			for _, f := range v.fields.entries {
				c.exports.set(f.key, f.value)
			}
		}
	case owner.name() == "exports" || owner.name() == "module.exports":
		c.exports.set(key, v)
	case owner.object == &c.self:
		c.machine.Share(v.flat())
		previous, _ := c.self.fields.get(key)
		c.self.fields.set(key, c.kept(v, start, key).or(previous))
	case owner.object != nil:
		if key == flow.Unknown { // entries gathered under their own names make up the whole again
			v.Taint = v.Taint.Gathered()
		}
		owner.set(key, v)
		if root, _ := c.scope.lookUp(c.spell(&c.tokens[start])); root != nil && root.object != nil {
			root.taint = root.taint.With(v.flat().Taint)
		}
	}
	return v
}

// invoke reads the arguments of a call and makes it: of a function, or of the method with that name.
func (c *cursor) invoke(callee value, method string, start int) (result value) {
	args, inner := c.newArguments(), c.enter()
	args.start = start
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
	if isEnvironment(owner.name()) {
		return tainted(key.flat().Taint.Turned(flow.VariableName, flow.Environment).Only(flow.Environment | flow.Secret))
	}
	one := owner.element()
	one.Taint = one.Taint.Turned(flow.ProjectSecret, flow.Entry)
	return one
}
