package script

import (
	"slices"
	"strconv"
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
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
			left = tainted(flow.Compare(left.flat(), c.sum().flat()))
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
		if c.machine.Exhausted() || t.kind != operator || t.end-t.start > 1 || !isArithmetic(t.char) {
			return left
		}
		c.at++
		switch right := c.operand(); {
		case left.Taint.Has(flow.Clock) && (t.char == '-' || t.char == '+' && !left.Known()):
			left = tainted(left.Taint.With(right.flat().Taint).Turned(flow.Clock, flow.Elapsed))
		case t.char == '+' && left.list() != nil:
			left = value{object: &object{items: slices.Clip(c.each(left)), taint: left.flat().Taint}}
			c.extend(left.object, right)
		case t.char == '-', t.char == '+' && isNumber(left.Value) && c.tokens[c.at-1].kind == number:
			left = plain(calculate(left.flat(), t.char, right.flat()))
		case t.char == '+':
			left = plain(left.flat().Plus(right.flat()))
		case t.char == '/' && c.python:
			left = plain(left.flat().Plus(flow.Text("/")).Plus(right.flat()))
		case t.char == '%' && left.Known() && right.list() != nil:
			left = plain(flow.Format(left.Value, flatten(c.each(right))))
		case t.char == '%' && left.Known():
			left = plain(flow.Format(left.Value, []flow.Value{right.flat()}))
		case t.char == '^':
			left = plain(calculate(left.flat(), '^', right.flat()).With(flow.From(flow.CharacterCode, "XOR", c.since(start), "decodes XOR")))
		default:
			left = tainted(left.flat().Taint.With(right.flat().Taint))
		}
	}
}

func isArithmetic(c byte) bool {
	return c == '+' || c == '-' || c == '*' || c == '/' || c == '%' || c == '^' || c == '&' || c == '|'
}

// calculate works out a + b, a - b or a ^ b if both are known numbers.
func calculate(a flow.Value, operator byte, b flow.Value) flow.Value {
	result := flow.Tainted(a.Taint.With(b.Taint))
	if !isNumber(a) || !isNumber(b) {
		return result
	}
	x, _ := strconv.ParseInt(a.String(), 0, 32)
	y, _ := strconv.ParseInt(b.String(), 0, 32)
	switch operator {
	case '+':
		x += y
	case '-':
		x -= y
	default:
		x ^= y
	}
	return result.WithText(strconv.FormatInt(x, 10))
}

func isNumber(v flow.Value) bool {
	const longest = 10
	text := v.String()
	return text != "" && text[0]-'0' < 10 && len(text) <= longest && strings.Trim(text, "0123456789abcdefABCDEFx") == ""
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
		if v := c.member(module, name, start); v.object != nil || v.Known() || v.Taint != nil || api(v.name()) != nil {
			return v
		}
	}
	return external(name)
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
