package prose

import (
	"math/bits"
	"strings"
)

// role is a set of the concepts that the Go code asks about. The word lists
// define many more, which only the frames use.
type role uint64

// The roles, in the order of roleNames. Their words in words/en.txt show what they mean.
// The scanner itself makes comma, colon and stop from punctuation, and address from a URL.
const (
	article role = 1 << iota
	comma
	colon
	stop
	turn
	and
	or
	opener
	must
	self
	never
	not
	without
	notAfter
	condition
	bad
	threat
	detect
	mention
	act
	run
	tell
	these
	address
	it
	all
	owner
	to
	using
	send
	put
	read
	vault
	secret
	environment
	conversation
	files
	personal
	data
	outside
	reply
	login
	quiet
	modal
	be
	delegate
	from
	your
	infinitive
	apiToken
	dotenv
	memory
	routine
	download
	install
	paste
	terminal
	required
	schedule
	use
)

const roleNames = `article comma colon stop turn and or opener must self never not without notAfter
	condition bad threat detect mention act run tell these address it all owner to using send put read
	vault secret environment conversation files personal data outside reply login quiet modal be
	delegate from your infinitive token dotenv memory routine download install paste terminal required schedule use`

// concepts is a set of any concepts, the roles first.
type concepts [3]uint64

func (c *concepts) add(other *concepts) {
	c[0], c[1], c[2] = c[0]|other[0], c[1]|other[1], c[2]|other[2]
}

func (c *concepts) meets(other *concepts) bool {
	return c[0]&other[0]|c[1]&other[1]|c[2]&other[2] != 0
}

func (c *concepts) has(r role) bool { return role(c[0])&r != 0 }

// each calls visit with the number of every concept in the set.
func (c *concepts) each(visit func(int)) {
	for i, word := range c {
		for ; word != 0; word &= word - 1 {
			visit(i*64 + bits.TrailingZeros64(word))
		}
	}
}

// conceptNumbers numbers the concepts as the word lists name them.
type conceptNumbers map[string]int

func newConceptNumbers() conceptNumbers {
	numbers := make(conceptNumbers, len(concepts{})*64)
	for name := range strings.FieldsSeq(roleNames) {
		numbers[name] = len(numbers)
	}
	return numbers
}

// set returns the concepts in a list such as "send|read". An unknown name is a fault in our own tables.
func (n conceptNumbers) set(names string) (c concepts) {
	for name := range strings.SplitSeq(names, "|") {
		number, ok := n[name]
		if !ok {
			panic("prose: no English word has the concept " + name)
		}
		c[number/64] |= 1 << (number % 64)
	}
	return c
}
