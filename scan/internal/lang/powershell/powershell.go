// Package powershell evaluates PowerShell and cmd code on a flow.Machine, at
// the level of tokens: pipelines, variables, strings and a few .NET methods.
package powershell

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/command"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
)

// Session is one shell: its variables outlast each piece of code.
type Session struct {
	machine   *flow.Machine
	variables map[string]flow.Value
	// tables holds the entries of the variables that are hash tables.
	tables map[string][]entry
}

type entry struct {
	key   string
	value flow.Value
}

// NewSession starts a shell.
func NewSession(m *flow.Machine) *Session {
	return &Session{m, map[string]flow.Value{}, map[string][]entry{}}
}

// reader evaluates code as it reads it.
type reader struct {
	*Session
	code flow.Code
	text string
	at   int
	// entries are those of the hash table that is being read.
	entries []entry
}

// Evaluate returns what the code prints.
func (s *Session) Evaluate(code flow.Code) (printed flow.Value) {
	r := &reader{Session: s, code: code, text: code.String()}
	for ; r.at < len(r.text); r.at++ {
		printed = printed.Or(r.statements())
	}
	return printed
}

func (r *reader) peek() byte {
	if r.at < len(r.text) {
		return r.text[r.at]
	}
	return ')'
}

func (r *reader) sees(prefix string) bool {
	return strings.HasPrefix(r.text[min(r.at, len(r.text)):], prefix)
}

func (r *reader) since(start int) source.Place {
	start = min(start, len(r.text))
	return r.code.Place(start, start+len(strings.TrimRight(r.text[start:min(r.at, len(r.text))], " \t\n")))
}

// until returns the text up to an ending, and moves past that.
func (r *reader) until(ending string) string {
	body, _, _ := strings.Cut(r.text[min(r.at, len(r.text)):], ending)
	r.at = min(r.at+len(body)+len(ending), len(r.text))
	return body
}

func (r *reader) skipBlanks() {
	for {
		switch c := r.peek(); {
		case c == ' ' || c == '\t' || c == ',':
			r.at++
		case r.sees("`\n") || r.sees("^\n"):
			r.at += 2
		case r.sees("<#"):
			r.until("#>")
		case c == '#':
			r.at += len(r.text[r.at:]) - len(strings.TrimLeftFunc(r.text[r.at:], func(c rune) bool { return c != '\n' }))
		default:
			return
		}
	}
}

// statements reads up to a closing bracket.
func (r *reader) statements() (printed flow.Value) {
	if !r.machine.Enter(r.code.At) {
		r.at = len(r.text)
		return printed
	}
	defer r.machine.Leave()
	for {
		r.skipBlanks()
		switch r.peek() {
		case ')', '}':
			return printed
		case '\n', ';', '&', '|':
			r.at++
		default:
			printed = printed.Or(r.statement())
		}
	}
}

func (r *reader) statement() flow.Value {
	start := r.at
	name := strings.ToLower(strings.TrimPrefix(r.name(), "$"))
	r.skipBlanks()
	appends := r.sees("+=")
	if name == "" || !appends && !r.sees("=") {
		r.at = start
		return r.pipeline()
	}
	r.until("=")
	outer := r.entries
	r.entries = nil
	v := r.pipeline()
	table := r.entries
	r.entries = outer
	v.Taint = v.Taint.Through(r.since(start), "kept in", name)
	if appends {
		v = r.variables[name].Plus(v)
	}
	if r.text[start] != '$' {
		r.entries = append(r.entries, entry{name, v})
		return v
	}
	r.variables[name], r.tables[name] = v, table
	return flow.Value{}
}

func (r *reader) name() string {
	start := r.at
	for c := r.peek(); (c|0x20)-'a' < 26 || c-'0' < 10 || c == '_' || c == '$' && r.at == start || c == ':' && !r.sees("::"); c = r.peek() {
		r.at++
	}
	return r.text[min(start, len(r.text)):min(r.at, len(r.text))]
}

func (r *reader) pipeline() flow.Value {
	printed := r.command(r.code.Stdin)
	for r.sees("|") && !r.sees("||") {
		r.at++
		for r.skipBlanks(); r.sees("\n"); r.skipBlanks() {
			r.at++
		}
		r.variables["_"] = printed
		printed = r.command(printed)
	}
	return printed
}

func (r *reader) command(stdin flow.Value) flow.Value {
	r.skipBlanks()
	start := r.at
	isCommand := strings.IndexByte(`$"'([{@`, r.peek()) < 0 || strings.HasSuffix(strings.TrimRight(r.text[max(start-4, 0):min(start, len(r.text))], " "), "&")
	var words []flow.Value
	var output *flow.Value
	for r.skipBlanks(); strings.IndexByte("\n;|&)}", r.peek()) < 0; r.skipBlanks() {
		switch {
		case r.sees("+") && len(words) > 0:
			r.at++
			r.skipBlanks()
			words[len(words)-1] = words[len(words)-1].Plus(r.operand())
		case r.sees("@") && len(words) > 0 && !r.sees("@(") && !r.sees("@{") && !r.sees("@'") && !r.sees(`@"`):
			words = append(words, r.splat()...)
		case r.sees(">"):
			r.at += len(r.text[r.at:]) - len(strings.TrimLeft(r.text[r.at:], "> "))
			output = new(r.operand())
		default:
			words = append(words, r.operand())
		}
	}
	printed := r.run(r.since(start), words, isCommand, stdin)
	if output != nil {
		r.machine.WriteFile(r.since(start), *output, printed)
	}
	return printed
}

// splat reads "@name", which passes the entries of a hash table as named arguments. For a program such as curl it is a plain word.
func (r *reader) splat() (args []flow.Value) {
	word := r.operand()
	table := r.tables[strings.ToLower(strings.TrimPrefix(word.String(), "@"))]
	if table == nil {
		return []flow.Value{word}
	}
	r.machine.Spend(command.ArgumentCost * len(table))
	for _, e := range table {
		args = append(args, flow.Text("-"+e.key), e.value)
	}
	return args
}

func (r *reader) run(at source.Place, words []flow.Value, isCommand bool, stdin flow.Value) flow.Value {
	if len(words) == 0 {
		return flow.Value{}
	}
	switch first := strings.ToLower(words[0].String()); {
	case !isCommand && len(words) == 1:
		return words[0]
	case first == "new-object" && len(words) > 2 && strings.HasSuffix(strings.ToLower(words[1].String()), "tcpclient"):
		return r.machine.Connect(at, words[2], nil)
	case !isCommand, isKeyword(first):
		return flow.Tainted(flow.Taints(words).With(stdin.Taint))
	}
	return command.Run(r.machine, at, words, stdin)
}

func isKeyword(word string) bool {
	switch word {
	case "if", "elseif", "else", "foreach", "for", "while", "do", "try", "catch", "finally", "switch", "function", "param", "return", "throw",
		"new-object", "foreach-object", "%", "where-object", "?", "select-object", "out-string", "convertto-json", "convertfrom-json", "rem":
		return true
	}
	return false
}
