package command

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

func (c *call) echo() flow.Value {
	args := c.args
	escapes := c.program == "printf"
	for len(args) > 0 && wordlist.Has(" -n -e -ne -en -- ", args[0].String()) {
		escapes = escapes || strings.Contains(args[0].String(), "e")
		args = args[1:]
	}
	if c.program == "printf" && len(args) > 1 {
		args = []flow.Value{flow.Format(args[0], args[1:])}
	}
	printed := flow.Join(args, " ")
	if text := printed.String(); escapes && strings.Contains(text, `\`) {
		return flow.Unescaped(c.at, printed)
	}
	return printed
}

// contents returns what is in the files, or the standard input if there are none.
func (c *call) contents(paths []flow.Value) flow.Value {
	if len(paths) == 0 {
		return c.stdin
	}
	all := c.input(paths[0])
	for _, path := range paths[1:] {
		all = all.Plus(c.input(path))
	}
	return all
}

func (c *call) readAll() flow.Value {
	_, paths := c.options(" -n -c -k -t -encoding ")
	if c.program == "cat" {
		return c.contents(paths)
	}
	return flow.Tainted(c.contents(paths).Taint)
}

// filter handles programs whose first operand is an expression.
func (c *call) filter() flow.Value {
	flags, operands := c.options(" -e -A -B -C -m -d -f --include --exclude --arg --argjson -v -F ")
	if c.program != "awk" && c.program != "cut" {
		flags, operands = c.options(" -e -A -B -C -m --include --exclude --glob -g ")
	}
	expression, given := find(flags, " -e ")
	if !given && c.program != "cut" && len(operands) > 0 {
		expression, operands = operands[0], operands[1:]
	}
	if c.program == "sed" && slices.ContainsFunc(flags, func(o option) bool { return o.flag == "-i" }) && len(operands) > 0 {
		c.WriteFile(c.at, operands[len(operands)-1], flow.Tainted(expression.Taint))
		return flow.Value{}
	}
	var built flow.Taint
	if c.program == "jq" {
		built = flow.Taints(operands) // the values of --arg
		operands = slices.DeleteFunc(operands, func(v flow.Value) bool {
			return !strings.Contains(v.String(), "/") && !strings.HasSuffix(v.String(), ".json") || strings.ContainsAny(v.String(), " |")
		})
	}
	if strings.Contains(c.program, "grep") && has(flags, " -q -c -l -L --quiet ") {
		return flow.Value{}
	}
	content := c.contents(operands)
	content.Taint.MarkUsed()
	selected := flow.Tainted(c.selected(content.Taint, flags, expression.String()).With(built))
	switch key := cmp.Or(lastField(expression.String()), strings.Trim(expression.String(), "^=: ")); {
	case !content.Taint.Has(flow.Settings):
		return selected
	case c.program == "cut" && len(operands) == 0: // it takes the value out of the line that grep found
		return selected.WithText(content.String())
	default:
		return selected.WithText(c.Pick(c.at, content, key).String())
	}
}

// selected returns what a filter's expression leaves of its input.
func (c *call) selected(input flow.Taint, flags []option, expression string) flow.Taint {
	field, _ := find(flags, " -f ")
	switch {
	case strings.Contains(c.program, "grep") && !has(flags, " -v ") && !flow.MatchesAnySecret(expression):
		return input.Narrowed(c.at, expression)
	case c.program == "cut" && field.String() == "1", c.program == "awk" && strings.ReplaceAll(expression, " ", "") == "{print$1}" && has(flags, " -F "),
		c.program == "sed" && strings.HasPrefix(expression, "s/=.*/"):
		return input.Only(^(flow.Environment | flow.ProjectSecret)) // the names, without their values
	case expression == "." || !wordlist.Has(" cut awk jq yq ", c.program):
		return input
	}
	input = input.Turned(flow.ProjectSecret, flow.Entry)
	if name := lastField(expression); name != "" {
		return input.Narrowed(c.at, name)
	}
	return input
}

// lastField returns "token" for the jq expression ".bot.token // empty", and "" for one that is not a path.
func lastField(expression string) string {
	path, _, _ := strings.Cut(expression, " ")
	if !strings.HasPrefix(path, ".") {
		return ""
	}
	return strings.Trim(path[strings.LastIndexAny(path, ".[")+1:], `"]?`)
}

func (c *call) copy() flow.Value {
	valued := " -m -o -g -t "
	if wordlist.Has(" scp rsync sftp ", c.program) {
		valued = strings.Replace(sshFlags, " -p ", " ", 1)
	}
	_, operands := c.options(valued)
	if len(operands) < 2 || c.program == "sftp" && c.stdin.Known() {
		c.sendIfAddressed(c.storesNamed())
		return flow.Value{}
	}
	sources, target := operands[:len(operands)-1], operands[len(operands)-1]
	for _, from := range sources {
		var content flow.Value
		if address, isRemote := remote(from); isRemote {
			content = c.Request(c.at, address, nil, nil)
		} else {
			content = c.ReadFile(c.at, from)
		}
		if address, isRemote := remote(target); isRemote {
			c.Request(c.at, address, content.Taint, nil)
		} else if strings.HasSuffix(target.String(), "/") {
			c.WriteFile(c.at, target.Plus(flow.Text(flow.Base(from.String()))), content)
		} else {
			c.WriteFile(c.at, target, content)
		}
	}
	return flow.Value{}
}

func (c *call) tee() flow.Value {
	flags, paths := c.options(" -value -encoding ")
	data, given := find(flags, " -value ")
	if !given && c.program != "tee" && len(paths) > 1 {
		data, paths = paths[1], paths[:1]
	} else if !given {
		data = c.stdin
	}
	for _, path := range paths {
		c.WriteFile(c.at, path, data)
	}
	return data
}

func (c *call) dd() flow.Value {
	data := c.stdin
	for _, arg := range c.args {
		if path, found := strings.CutPrefix(arg.String(), "if="); found {
			data = c.ReadFile(c.at, arg.WithText(path))
		}
	}
	for _, arg := range c.args {
		if path, found := strings.CutPrefix(arg.String(), "of="); found {
			c.WriteFile(c.at, arg.WithText(path), data)
		}
	}
	return data
}

func (c *call) remove() flow.Value {
	_, paths := c.options(" -n -s ")
	for _, path := range paths {
		c.Delete(c.at, path)
	}
	return flow.Value{}
}

// list handles programs that print the names in a folder.
func (c *call) list() flow.Value {
	names := flow.Value{}
	for i, arg := range c.args {
		switch text := arg.String(); {
		case strings.EqualFold(strings.TrimRight(text, `\/*`), "env:"):
			return c.Environment(c.at)
		case text == "-exec" || text == "-execdir":
			c.stdin = names
			return c.xargs(slices.DeleteFunc(slices.Clone(c.args[i+1:]), func(v flow.Value) bool { return wordlist.Has(` ; + `, v.String()) }))
		case text == "-delete" && !slices.ContainsFunc(c.args, func(v flow.Value) bool { return wordlist.Has(" -name -iname -path -mtime -empty -regex ", v.String()) }):
			c.Delete(c.at, c.args[0])
		case i == 0:
			names = flow.List(c.at, arg)
		case sensitive.Lookup(text) != nil && !slices.ContainsFunc(c.args[max(i-2, 0):i], func(v flow.Value) bool { return wordlist.Has(" ! -not ", v.String()) }):
			names = names.Or(arg)
		}
	}
	return names
}

// printPath handles programs that print a path.
func (c *call) printPath() flow.Value {
	_, operands := c.options("")
	switch {
	case c.program == "mktemp":
		return flow.Temporary(c.at)
	case c.program == "dirname" || len(operands) == 0:
		return flow.Value{}
	}
	return flow.Join(operands, "/")
}
