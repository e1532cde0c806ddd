package script

import (
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
)

// cursor walks the tokens between a pair of brackets.
type cursor struct {
	*unit
	*frame
	at, end int
}

// frame is the state of a module's top level, or of one call.
type frame struct {
	scope  *scope
	result value
	// thrown is what the code has raised, for a handler in the same function.
	thrown flow.Taint
	// branches counts the enclosing blocks that may not run.
	branches int
	// statementStart is the index of the first token of the statement being read.
	statementStart int
	// class is the one whose body is being read.
	class *object
	// left says that the last statement read leaves the function or the program.
	left bool
}

var noToken token

func (c *cursor) more() bool { return c.at < c.end }

func (c *cursor) peek() *token { return c.token(c.at) }

func (c *cursor) token(index int) *token {
	if index >= c.end {
		return &noToken
	}
	return &c.tokens[index]
}

func (c *cursor) spell(t *token) string { return c.text[t.start:t.end] }

// after returns the index past a token, and past all that it opens.
func (c *cursor) after(index int) int {
	if t := c.token(index); t.kind == opening {
		return int(t.mate) + 1
	}
	return min(index+1, c.end)
}

func (c *cursor) skip() { c.at = c.after(c.at) }

// take returns the next token's text and moves past it.
func (c *cursor) take() string {
	spelling := c.spell(c.peek())
	c.skip()
	return spelling
}

// is reports whether the token at an index is this keyword or operator.
func (c *cursor) is(index int, spelling string) bool {
	t := c.token(index)
	return int(t.end-t.start) == len(spelling) && (t.kind == word || t.kind == operator) && c.spell(t) == spelling
}

func (c *cursor) sees(spelling string) bool { return c.is(c.at, spelling) }

func (c *cursor) accept(spelling string) bool {
	seen := c.sees(spelling)
	if seen {
		c.at++
	}
	return seen
}

func (c *cursor) opensAt(index int, bracket byte) bool {
	t := c.token(index)
	return t.kind == opening && t.char == bracket
}

func (c *cursor) opens(bracket byte) bool { return c.opensAt(c.at, bracket) }

// enter returns a cursor over what the next bracket holds, and moves past it.
func (c *cursor) enter() cursor {
	inner := cursor{c.unit, c.frame, c.at + 1, int(c.peek().mate)}
	c.skip()
	return inner
}

// seek returns the index of a keyword or operator within the next few tokens of this line, or -1.
func (c *cursor) seek(spelling string, within int) int {
	for i := c.at; i < c.end && within > 0 && (i == c.at || !c.tokens[i].first) && !c.is(i, ";"); i, within = c.after(i), within-1 {
		if c.is(i, spelling) {
			return i
		}
	}
	return -1
}

// since returns the place from a token up to the cursor.
func (c *cursor) since(index int) source.Place {
	first, last := &c.tokens[index], &c.tokens[max(min(c.at, len(c.tokens))-1, index)]
	start, end := int(first.start), int(last.end)
	if first.kind == literal {
		start = max(start-1, 0)
	}
	if last.kind == literal {
		end++
	}
	return c.code.Place(start, max(end, start+1))
}
