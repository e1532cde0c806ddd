package script

// token is a word, literal, operator or bracket. The brackets pair up, which
// makes a slice of tokens a tree that can be walked without being built.
type token struct {
	kind kind
	// char is the first byte of an operator, or which bracket this is.
	char byte
	// first says that the token starts its line; raw, that a literal's backslashes are not escapes.
	first, raw bool
	// start and end are in the text. A literal's leave out its quotes.
	start, end int32
	// mate is the index of an opening bracket's closing one.
	mate int32
}

type kind uint8

const (
	none kind = iota
	word
	number
	literal
	operator
	opening
	closing
)

// Brackets that no source spells as one byte.
const (
	// indented is a Python block.
	indented = ':'
	// template is an f-string or template literal: literals, and code in braces.
	template = '`'
)
