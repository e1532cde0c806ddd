package powershell

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/read/decode"
)

// operand reads a word, string, variable or group, with the methods called on it.
func (r *reader) operand() flow.Value {
	start := r.at
	v, isWord := r.primary()
	for !isWord && (r.sees(".") || r.sees("::")) {
		r.at += len(r.text[r.at:]) - len(strings.TrimLeft(r.text[r.at:], ".:"))
		if name := strings.ToLower(r.name()); r.sees("(") {
			v = r.method(start, v, name, r.arguments())
		}
	}
	if !isWord && (r.sees(`\`) || r.sees("/")) {
		return v.Plus(r.word())
	}
	return v
}

func (r *reader) primary() (v flow.Value, isWord bool) {
	switch c := r.peek(); {
	case c == '(' || c == '{' || r.sees("$(") || r.sees("@(") || r.sees("@{"):
		r.at += strings.IndexAny(r.text[r.at:], "({") + 1
		v = r.statements()
		r.at++
	case r.sees("@'\n") || r.sees("@\"\n"):
		r.at += len("@'\n")
		v = flow.Text(r.until("\n" + r.text[r.at-2:r.at-1] + "@"))
	case c == '\'':
		r.at++
		v = flow.Text(r.until("'"))
	case c == '"':
		r.at++
		v = r.interpolate(`"`)
		r.at++
	case c == '[':
		v = flow.Text(r.until("]"))
	case c == '$':
		v = r.variable()
	default:
		return r.word(), true
	}
	return v, false
}

func (r *reader) word() flow.Value {
	start := r.at
	v := r.interpolate(" \t\n;|&(){},\"'")
	if r.at == start {
		r.at++
	}
	return v
}

// interpolate reads text with variables in it, up to any of the given bytes.
func (r *reader) interpolate(endings string) flow.Value {
	var parts []flow.Value
	for r.at < len(r.text) && strings.IndexByte(endings, r.peek()) < 0 {
		switch c := r.peek(); c {
		case '$':
			v, _ := r.primary()
			parts = append(parts, v)
		case '`', '^': // escapes, which also serve to break up a name
			r.at += 2
			parts = append(parts, flow.Text(r.text[r.at-1:min(r.at, len(r.text))]))
		case 0:
			r.at++
			parts = append(parts, flow.Tainted(r.code.Taint))
		default:
			start := r.at
			if n := strings.IndexAny(r.text[start:], endings+"$`^\x00"); n >= 0 {
				r.at += n
			} else {
				r.at = len(r.text)
			}
			parts = append(parts, flow.Text(r.text[start:r.at]))
		}
	}
	return flow.Join(parts, "")
}

func (r *reader) variable() flow.Value {
	start := r.at
	name := strings.ToLower(strings.TrimPrefix(r.name(), "$"))
	if variable, found := strings.CutPrefix(name, "env:"); found {
		return r.machine.Getenv(r.since(start), strings.ToUpper(variable))
	}
	switch name {
	case "home":
		return flow.Text("~")
	case "profile", "true", "false":
		return flow.Text("$" + name)
	}
	r.machine.Spend(len(r.tables[name]))
	for _, e := range r.tables[name] {
		if member := r.text[r.at:min(r.at+1+len(e.key), len(r.text))]; strings.EqualFold(member, "."+e.key) {
			return e.value
		}
	}
	return r.variables[name]
}

func (r *reader) arguments() (args []flow.Value) {
	if !r.machine.Enter(r.code.At) {
		r.at = len(r.text)
		return nil
	}
	defer r.machine.Leave()
	r.at++
	for r.skipBlanks(); r.peek() != ')'; r.skipBlanks() {
		if r.sees("+") && len(args) > 0 {
			r.at++
			r.skipBlanks()
			args[len(args)-1] = args[len(args)-1].Plus(r.operand())
		} else {
			args = append(args, r.operand())
		}
	}
	r.at++
	return args
}

// method is the table of .NET methods.
func (r *reader) method(start int, on flow.Value, name string, args []flow.Value) flow.Value {
	at, m := r.since(start), r.machine
	args = append(args, flow.Value{}, flow.Value{})
	switch strings.TrimSuffix(name, "async") {
	case "getstring", "getbytes":
		return args[0]
	case "downloadstring", "downloaddata", "openread":
		return m.Request(at, args[0], nil, nil)
	case "downloadfile":
		m.WriteFile(at, args[1], m.Request(at, args[0], nil, nil))
	case "uploadstring", "uploaddata", "uploadvalues", "post":
		return m.Request(at, args[0], flow.Taints(args[1:]), nil)
	case "uploadfile":
		return m.Request(at, args[0], m.ReadFile(at, args[max(len(args)-3, 1)]).Taint, nil)
	case "readalltext", "readallbytes", "readalllines":
		return m.ReadFile(at, args[0])
	case "writealltext", "writeallbytes", "appendalltext":
		m.WriteFile(at, args[0], args[1])
	case "frombase64string":
		return flow.Decode(at, "base64", args[0], decode.Base64)
	case "tobase64string":
		return flow.Encode(at, "base64", args[0])
	case "getenvironmentvariables":
		return m.Environment(at)
	case "load", "create", "invokescript":
		if flow.IsURL(args[0].String()) { // a web request
			m.Contact(at, args[0].String())
		}
		if flow.Taints(args).Has(flow.Fetched | flow.Decoded) {
			m.RunCode(at, name, "", flow.Code{Value: args[0]})
		}
	case "read": // a stream fills the buffer that it is given
		for variable := range strings.SplitSeq(strings.ToLower(flow.Clip(at.Text())), "($") {
			buffer, _, _ := strings.Cut(variable, ",")
			r.variables[buffer] = flow.Tainted(on.Taint)
		}
	}
	return flow.Tainted(on.Taint.With(flow.Taints(args)))
}
