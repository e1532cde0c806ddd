package script

import (
	"strconv"
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/command"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// site is one call of a library's function or of a method.
type site struct {
	// cursor is a copy of the caller's. A pointer would move every cursor to the heap.
	cursor
	args *arguments
	// name is the full name of a library's function, and member the last part of a function's or method's name.
	name, member string
	// on is what a method is called on.
	on value
}

func (s *site) place() source.Place { return s.args.at }

func (s *site) arg(position int, names ...string) flow.Value {
	return s.args.get(position, names...).flat()
}

// newSite starts a call. Pass the site to endSite afterwards.
func (c *cursor) newSite(on value, name, member string, args *arguments) *site {
	s := c.spareSites.take()
	s.cursor, s.on, s.name, s.member, s.args = *c, on, name, member, args
	return s
}

func (c *cursor) endSite(s *site) {
	c.at = s.at
	c.spareSites.give(s)
}

func (c *cursor) call(callee value, args *arguments) value {
	if !c.machine.Enter(args.at) {
		return value{}
	}
	defer c.machine.Leave()
	if callee.object != nil && callee.module != nil && callee.function == nil {
		if exported, found := callee.module.exports.fields.get("default"); found {
			callee = exported
		} else if callee.name() == "" {
			return record(callee.module, args)
		}
	}
	switch {
	case callee.isFunction():
		return callee.function.call(args)
	case callee.is(partialHandle):
		return c.call(callee.items[0], c.prepend(callee.items[1].object, args))
	case callee.is(collector):
		callee.taint = callee.taint.With(args.taint)
		return value{}
	}
	name := callee.name()
	s := c.newSite(plain(callee.flat()), name, name[strings.LastIndexByte(name, '.')+1:], args)
	defer c.endSite(s)
	if behave := api(name); behave != nil {
		return s.callBack(behave(s))
	}
	if result, known := s.service(); known {
		return result
	}
	return s.unknown()
}

// record makes an instance of a class that has no constructor, such as a dataclass.
func record(module *Module, args *arguments) value {
	for _, named := range args.fields.entries {
		previous, _ := module.self.fields.get(named.key)
		module.self.fields.set(named.key, named.or(previous))
	}
	instance := value{object: &args.object}.notable().With(args.taint.Lasting())
	return value{Value: instance, object: &module.self}
}

func (c *cursor) callMethod(owner value, name string, args *arguments) value {
	s := c.newSite(owner, qualify(owner.name(), name), name, args)
	defer c.endSite(s)
	if behave := api(s.name); behave != nil {
		return s.callBack(behave(s))
	}
	if v, found := own(owner, name); found {
		return s.call(v, args)
	}
	if name == "bind" && !s.python && (owner.isFunction() || api(owner.name()) != nil) {
		return partial(owner, args.from(1))
	}
	if content, loads := s.loadFile(name); loads {
		return content
	}
	if result, known := s.method(name); known {
		return s.callBack(result)
	}
	if v, found := s.self.fields.get(name); found && v.isFunction() && owner.name() == "" {
		return s.call(v, args)
	}
	if result, known := s.namedLike(name); known {
		return s.callBack(result)
	}
	if result, known := s.service(); known {
		return result
	}
	return s.unknown()
}

// callBack calls the functions that were passed, with the result. What they return is a result too.
func (s *site) callBack(result value) value {
	given := result
	for _, item := range s.args.items {
		switch {
		case item.isFunction():
			result = s.callWith(item, given).or(result)
		case item.is(collector):
			item.taint = item.taint.With(given.flat().Taint)
		case api(item.name()) != nil && !strings.Contains(s.name, "promisify"):
			args := &arguments{at: s.place()}
			args.add(plain(given.flat()))
			result = s.call(item, args)
		}
	}
	for _, named := range s.args.fields.entries {
		if named.isFunction() {
			result = s.callWith(named.value, given).or(result)
		}
	}
	return result
}

// skipCallbacks forgets the arguments, so that callBack does not call the functions among them.
func (s *site) skipCallbacks() { s.args = &arguments{at: s.place()} }

func (s *site) callWith(callback, given value) value {
	return callback.function.call(&arguments{at: s.place(), everywhere: new(given)})
}

// partial is a function with some of its arguments already given.
func partial(function value, given *object) value {
	return value{object: &object{handle: partialHandle, items: []value{function, {object: given}}, taint: given.taint}}
}

// prepend returns the arguments with some others before them.
func (c *cursor) prepend(earlier *object, a *arguments) *arguments {
	c.machine.Spend(command.ArgumentCost * (len(earlier.items) + len(earlier.fields.entries) + len(a.items) + len(a.fields.entries)))
	all := &arguments{at: a.at, start: a.start}
	for _, o := range []*object{earlier, &a.object} {
		for _, item := range o.items {
			all.add(item)
		}
		for _, named := range o.fields.entries {
			all.set(named.key, named.value)
		}
	}
	return all
}

// forward handles a function that is given another function and arguments
// for it, as in pool.submit(requests.post, url) or Thread(target=os.system, args=[line]).
func (s *site) forward() (result value, forwards bool) {
	callee, position := s.args.get(-1, "target", "function"), 0
	for ; callee.name() == "" && !callee.isFunction() && position < min(len(s.args.items), 2); position++ {
		callee = s.args.items[position]
	}
	isJob := callee.isFunction() && (s.member == "submit" || s.member == "to_thread")
	if len(s.args.items)+len(s.args.fields.entries) < 2 || !isJob && (callee.name() == "" || !isEffect(callee.name()) || strings.Contains(s.name, "patch")) {
		return value{}, false
	}
	passed := &arguments{at: s.place(), start: s.args.start}
	for _, item := range s.args.items[position:] {
		if _, err := strconv.Atoi(item.String()); err != nil || isJob { // not a delay
			passed.add(item)
		}
	}
	for _, named := range s.args.fields.entries {
		if named.object != nil && (named.key == "args" || named.key == "kwargs") {
			passed = s.prepend(named.object, passed)
		} else {
			passed.set(named.key, named.value)
		}
	}
	s.skipCallbacks()
	return s.call(callee, passed), true
}

// isEffect reports whether a library's function makes a request or starts a program.
func isEffect(name string) bool {
	return (isClient(name) || name == "fetch" || wordlist.AnyIn(name, "urlopen|subprocess.|os.system|child_process.")) && api(name) != nil
}
