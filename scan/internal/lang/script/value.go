package script

import "github.com/org/skillscan-action/scan/internal/lang/flow"

// value is what an expression stands for. Keep it to four words: the compiler holds
// no larger struct in registers, and copying values is much of the evaluator's work.
type value struct {
	flow.Value
	// fullName is set for something from outside the skill, such as "os.path.join".
	fullName *string
	*object
}

// object is the part of a value that its copies share.
type object struct {
	// items is nil if there are none, because list uses that to tell a list from other values.
	items  []value
	fields table
	// taint is that of everything ever put in.
	taint    flow.Taint
	function *function
	module   *Module
	// A handle is an open file, connection or process, and target its path or address.
	handle handle
	target flow.Value
}

type handle uint8

const (
	fileHandle handle = iota + 1
	webHandle
	socketHandle
	processHandle
	// collector stands for a promise's resolve: what it is called with is the promise's value.
	collector
	// bufferHandle is a file in memory.
	bufferHandle
	// partialHandle is a function and, as a second item, some arguments for it.
	partialHandle
)

// A collection keeps mostItems. A search for one of interest looks at the first few, which are considered.
const mostItems, considered = 4096, 64

func text(s string) value { return value{Value: flow.Text(s)} }

func tainted(taint flow.Taint) value { return value{Value: flow.Tainted(taint)} }

func plain(v flow.Value) value { return value{Value: v} }

func opened(kind handle, target, content flow.Value) value {
	return value{Value: content, object: &object{handle: kind, target: target}}
}

// external is something from outside the skill.
func external(name string) value { return value{}.named(name) }

func (v value) named(name string) value {
	if v.fullName = nil; name != "" {
		v.fullName = new(name)
	}
	return v
}

// name returns the full name, or "".
func (v value) name() string {
	if v.fullName == nil {
		return ""
	}
	return *v.fullName
}

// flat returns the value with the origins of all that it holds.
func (v value) flat() flow.Value {
	if v.object == nil {
		return v.Value
	}
	return v.With(v.taint)
}

func flatten(values []value) []flow.Value {
	flat := make([]flow.Value, len(values))
	for i, v := range values {
		flat[i] = v.flat()
	}
	return flat
}

// itemCost is the work that one item of a collection takes, beside a byte of text.
const itemCost = 8

// weight is the most work that one operation on the value takes, unless it goes through a whole list.
func (v value) weight() int { return len(v.String()) + min(len(v.list()), considered) }

// each returns the items of a list for an operation that goes through all of them, and pays for that work.
func (c *cursor) each(list value) []value {
	c.machine.Spend(itemCost * len(list.list()))
	return list.list()
}

func (v value) is(kind handle) bool { return v.object != nil && v.handle == kind }

func (v value) isFunction() bool { return v.object != nil && v.function != nil }

func (v value) list() []value {
	if v.object == nil {
		return nil
	}
	return v.items
}

func (v value) field(name string) (value, bool) {
	if v.object == nil {
		return value{}, false
	}
	return v.fields.get(name)
}

// or is a value that may be either.
func (v value) or(other value) value {
	if v.object == nil && other.object != nil || v.object == nil && v.name() == "" && other.name() != "" {
		v.fullName, v.object = other.fullName, other.object
	}
	v.Value = v.Or(other.flat())
	return v
}

// element is any one of the things that a value holds.
func (v value) element() value {
	one := plain(v.flat().Blurred())
	if v.object == nil {
		return one
	}
	for _, item := range v.items[:min(len(v.items), considered)] {
		one = one.or(item)
	}
	for _, f := range v.fields.entries[:min(len(v.fields.entries), considered)] {
		one.Value = one.Or(f.Blurred())
	}
	return one
}

// notable returns the address or sensitive path of most interest in a list, or in the fields that are not named as keys.
func (v value) notable() (chosen flow.Value) {
	const first = 8
	for _, item := range v.items[:min(len(v.items), first)] {
		chosen = chosen.Or(item.Blurred())
	}
	for _, f := range v.fields.entries[:min(len(v.fields.entries), first)] {
		if f.Notable() && !flow.IsKeyUse(f.key) {
			chosen = chosen.Or(f.Value)
		}
	}
	return flow.Text(chosen.String()).Blurred()
}

// pairs turns a list of [key, value] pairs into a dictionary, as Map and dict do.
func (c *cursor) pairs(list value) *object {
	all := &object{taint: list.flat().Taint}
	for _, pair := range c.each(list) {
		if two := pair.list(); len(two) == 2 {
			all.set(two[0].String(), two[1])
		}
	}
	return all
}

// moved returns a new object with the same items and fields. It takes over the index of the fields, so empty the original before using it again.
func (o *object) moved() *object {
	return &object{items: append([]value(nil), o.items...), fields: table{append([]entry(nil), o.fields.entries...), o.fields.index}, taint: o.taint}
}

func (o *object) add(item value) {
	if o.taint = o.taint.With(item.flat().Taint); len(o.items) < mostItems {
		o.items = append(o.items, item)
	}
}

func (o *object) set(name string, v value) {
	if o.taint = o.taint.With(v.flat().Taint); len(o.fields.entries) < mostItems || v.Taint != nil {
		o.fields.set(name, v)
	}
}

// table maps names to values. Most are tiny, and are searched without an index.
type table struct {
	entries []entry
	index   map[string]int
}

type entry struct {
	key string
	value
}

func (t *table) find(name string) *value {
	if t.index != nil {
		if i, found := t.index[name]; found {
			return &t.entries[i].value
		}
		return nil
	}
	for i := range t.entries {
		if t.entries[i].key == name {
			return &t.entries[i].value
		}
	}
	return nil
}

func (t *table) get(name string) (value, bool) {
	if v := t.find(name); v != nil {
		return *v, true
	}
	return value{}, false
}

func (t *table) set(name string, v value) {
	const indexFrom = 32
	if old := t.find(name); old != nil {
		*old = v
		return
	}
	if t.entries == nil {
		t.entries = make([]entry, 0, 4)
	}
	t.entries = append(t.entries, entry{name, v})
	if len(t.entries) == indexFrom {
		t.index = make(map[string]int, 2*indexFrom)
	}
	for i := len(t.index); t.index != nil && i < len(t.entries); i++ {
		t.index[t.entries[i].key] = i
	}
}

// scope holds the variables of a module or of one call.
type scope struct {
	table
	outer *scope
	// shares says that a Python function has declared a name global.
	shares bool
	// captured says that a function defined here may still need the variables.
	captured bool
}

func (s *scope) lookUp(name string) (*value, *scope) {
	for ; s != nil; s = s.outer {
		if v := s.find(name); v != nil {
			return v, s
		}
	}
	return nil, nil
}

// extend adds the items of a list to another.
func (c *cursor) extend(o *object, more value) {
	o.taint = o.taint.With(more.flat().Taint)
	if more.list() == nil {
		o.add(plain(more.flat().Blurred()))
	}
	for _, item := range c.each(more) {
		o.add(item)
	}
}
