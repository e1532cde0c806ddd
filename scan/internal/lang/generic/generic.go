// Package generic evaluates the languages that have no evaluator of their own:
// Ruby, Perl, PHP, Lua, Go, batch files, Makefiles, Dockerfiles and the rest.
// It knows no grammar. It joins the literals and variables in each statement,
// and tells what the statement does from the words in it.
package generic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// Program is one file or code block.
type Program struct {
	machine   *flow.Machine
	variables map[string]flow.Value
	// stores are the credential stores that were read, and not used as keys.
	stores flow.Taint
	// sinks are the statements that send data, and address is the last one that the code named.
	sinks   []sink
	address string
}

type sink struct {
	at      source.Place
	address string
	data    flow.Taint
}

// NewProgram returns a program with no variables.
func NewProgram(m *flow.Machine) *Program {
	return &Program{machine: m, variables: map[string]flow.Value{}}
}

// The words that say what a statement does, in lower case.
const (
	readWords    = "read|open|slurp|file_get|contents|load|stream|lines|cat "
	sendWords    = "post|upload|send|urlopen|http.put|::put|request|curl_setopt|tcpsocket|tcpstream|socket::|fsockopen|net.dial|urlsession|smtp|ftp"
	fetchWords   = "http|lwp|curl|file_get|open|fetch|get("
	keyWords     = "sign|privatekey|private_key|keys:|key_file|keyfile|identity|clientcmd|chmod|exist|digest|sha256|hmac"
	evalWords    = " eval instance_eval class_eval loadstring "
	environWords = "env.to_h|env.to_a|env.to_json|env.inspect|env.map|os.environ()|%env|getenv()|env::vars()"
)

// StartsCommands reports whether a program has any of the calls and options that run a string as a command.
func StartsCommands(text string) bool {
	return wordlist.AnyIn(text, `system(|system "|system '|system $|exec(|exec "|exec '|exec.|execute(|Exec|spawn|popen|passthru|proc_open|Open3|Command::|Process|`+
		`-c |"-c"|'-c'|/c |-Command|eval|ssh |sh "|Run(|.Run `)
}

// Evaluate records what the code does. It prints nothing that we can know.
func (p *Program) Evaluate(code flow.Code) flow.Value {
	p.stores, p.sinks = code.Stdin.Taint.Only(flow.Credential), nil
	for span := range statements(code.String()) {
		if !p.machine.Enter(code.At) {
			break
		}
		p.statement(code.Place(span.Start, span.End), span.In(code.String()))
		p.machine.Leave()
	}
	p.send()
	return flow.Value{}
}

func (p *Program) statement(at source.Place, text string) {
	names, right := assignment(text)
	parts, words := p.operands(right)
	if wordlist.AnyIn(words, "curl -|wget -") {
		return // a command, which the shell's evaluator reads
	}
	v := fold(parts)
	if len(names) > 0 && isBare(right) {
		v = v.WithText(p.Expand(strings.TrimSpace(right)))
	}
	address := addressIn(append(parts, v))
	p.address = cmp.Or(address, p.address)
	sends := wordlist.AnyIn(words, sendWords)
	switch {
	case wordlist.AnyIn(words, keyWords) && !sends:
		p.stores = p.stores.Without(func(t flow.Trace) bool {
			return v.Taint.Has(flow.Credential) && v.Taint.First(flow.Credential).Detail == t.Detail
		})
		v = flow.Value{}
	case flow.Store(flow.Text(v.String())) != nil && (sends || wordlist.AnyIn(words, readWords)):
		v = flow.Tainted(p.machine.ReadFile(at, v).Taint.With(v.Taint))
		p.stores = p.stores.With(v.Taint.Only(flow.Credential))
		v.Taint.MarkUsed()
	case wordlist.AnyIn(strings.ReplaceAll(words, " ", ""), environWords) && !wordlist.AnyIn(words, "cmd|exec|spawn|system"):
		v = v.With(p.machine.Environment(at).Taint)
	case flow.IsURL(v.String()) && !v.Taint.Has(flow.Fetched) && wordlist.AnyIn(words, fetchWords):
		v = v.With(flow.From(flow.Fetched, v.String(), at, "downloads "+flow.Show(v.String())))
	}
	if sends {
		p.sinks = append(p.sinks, sink{at, address, v.Taint})
	}
	if v.Taint.Has(flow.Fetched) && slices.ContainsFunc(strings.FieldsFunc(words, isNotName), func(word string) bool { return wordlist.Has(evalWords, word) }) {
		p.machine.Record(flow.Act{Kind: flow.Run, Place: at, Target: "eval", Data: v.Taint.Only(flow.Fetched)})
	}
	for _, name := range names {
		p.variables[name] = flow.Tainted(v.Taint.Through(at, "kept in", name)).Or(flow.Text(flow.Clip(v.String())))
	}
}

// send joins what the code read with the requests that it makes. The environment
// must be seen to reach a request. A credential store only needs one in the same code.
func (p *Program) send() {
	for _, s := range p.sinks {
		if s.data.Has(flow.Environment) {
			p.machine.Request(s.at, flow.Text(cmp.Or(s.address, p.address, flow.Unknown)), s.data.Only(flow.Environment), nil)
		}
	}
	if len(p.sinks) == 0 {
		return
	}
	s := p.sinks[max(slices.IndexFunc(p.sinks, func(s sink) bool { return s.data.Has(flow.Credential) }), 0)]
	p.machine.SendLost(s.at, cmp.Or(s.address, p.address, flow.Unknown), s.data.Only(flow.Credential).With(p.stores), "a request in this language")
}

// fold joins the parts of a statement into the path or address that they spell, as in "~/.ssh/" + name or Join(home, ".ssh").
func fold(parts []flow.Value) flow.Value {
	const most = 16
	taint := flow.Taints(parts)
	parts = parts[:min(len(parts), most)]
	pieces := slices.DeleteFunc(slices.Clone(parts), func(v flow.Value) bool {
		return flow.IsURL(v.String()) || v.Taint != nil || wordlist.Has(" r rb < POST PUT ", v.String())
	})
	for _, separator := range []string{"/", ""} {
		if path := flow.Join(pieces, separator); flow.Store(path) != nil {
			return path.With(taint)
		}
	}
	if i := slices.IndexFunc(parts, func(v flow.Value) bool { return flow.IsURL(v.String()) }); i >= 0 {
		return parts[i].With(taint)
	}
	if len(pieces) == 0 {
		return flow.Tainted(taint)
	}
	return flow.Join(pieces, "").With(taint)
}

// addressIn returns the first URL or host name among the values, or "".
func addressIn(values []flow.Value) string {
	for _, v := range values {
		if address, found := flow.HostAddress(v.String()); found {
			return address
		}
	}
	return ""
}
