package script

import (
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

func isEnvironment(name string) bool {
	return name == "os.environ" || name == "process.env" || name == "os.environb" || name == "Bun.env" || name == "Deno.env"
}

// keys returns the keys of a dictionary. They say nothing of its values.
func keys(v value) value {
	return tainted(v.flat().Taint.Turned(flow.Environment, flow.VariableName).Only(flow.VariableName))
}

// iterated is what a loop over the value goes through. For the environment, that is the names of the variables.
func (v value) iterated() value {
	if isEnvironment(v.name()) {
		return keys(v)
	}
	return v
}

// nextCondition returns the condition of the "if" that follows the header of a
// loop or a comprehension. It is empty if there is none, or if the "if" skips what it matches.
func (c *cursor) nextCondition() cursor {
	const reach = 4
	for i := c.at; i < min(c.at+reach, len(c.tokens)); i++ {
		test := cursor{c.unit, c.frame, i, len(c.tokens)}
		if !test.accept("if") {
			continue
		}
		end := test.at
		for end < test.end && test.tokens[end].kind != closing && !test.is(end, ":") && (c.python || end == test.at) {
			end = test.after(end)
		}
		if !test.is(end, "continue") && !test.is(end+1, "continue") && !test.is(end+2, "continue") {
			test.end = end
			return test
		}
	}
	return cursor{unit: c.unit}
}

// filtered returns the part of the environment that passes the test at the
// cursor, if that test picks names, as k.startswith("NOTES_") does.
func (c cursor) filtered(all value) value {
	const longestTest = 48
	taint := all.flat().Taint
	if !taint.Has(flow.Environment|flow.VariableName) || c.end-c.at > longestTest || !c.more() {
		return all
	}
	var patterns []string
	start := c.at
	for ; c.more(); c.at++ {
		if t := c.peek(); t.kind == literal {
			patterns = append(patterns, c.spell(t))
		} else if wordlist.Has(" not ! != !== ", c.spell(t)) {
			return all
		}
	}
	return tainted(taint.Filtered(c.since(start), patterns))
}
