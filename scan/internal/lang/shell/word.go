package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/command"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
)

// itemSeparator stands between the items of an array, or of "$@", in one value.
const itemSeparator = "\x1f"

// words expands a command line into its arguments.
func (s *Session) words(words []*syntax.Word) []flow.Value {
	args := make([]flow.Value, 0, len(words))
	for _, w := range words {
		v := s.word(w)
		text := v.String()
		if !slices.ContainsFunc([]byte(text), func(b byte) bool { return b <= ' ' }) { // most words
			args = append(args, v)
			continue
		}
		separators := itemSeparator
		if !isQuoted(w) {
			separators = itemSeparator + " \n"
		}
		if !strings.ContainsAny(text, separators) {
			args = append(args, v)
			continue
		}
		for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
			args = append(args, v.WithText(field))
			s.machine.Spend(command.ArgumentCost)
		}
	}
	return args
}

func isQuoted(w *syntax.Word) bool {
	for _, part := range w.Parts {
		switch p := part.(type) {
		case *syntax.SglQuoted, *syntax.DblQuoted:
			return true
		case *syntax.Lit:
			if strings.Contains(p.Value, `\ `) {
				return true
			}
		}
	}
	return false
}

func (s *Session) word(w *syntax.Word) flow.Value {
	if w == nil {
		return flow.Text("")
	}
	return s.parts(w.Parts, false)
}

func (s *Session) parts(parts []syntax.WordPart, quoted bool) flow.Value {
	if len(parts) == 1 {
		return s.part(parts[0], quoted)
	}
	values := make([]flow.Value, len(parts))
	for i, part := range parts {
		values[i] = s.part(part, quoted)
	}
	return withoutEmptyParts(values)
}

// withoutEmptyParts joins the parts of a word. A variable that is not set is
// empty when the script runs, so "cu${nil}rl" is "curl". But the user may set
// it, so it stays unknown unless the word without it is a program, or a
// sensitive path, that we know.
func withoutEmptyParts(parts []flow.Value) flow.Value {
	whole := flow.Join(parts, "")
	text := whole.String()
	gap := strings.Index(text, flow.Unknown)
	if gap < 0 || whole.Taint.Has(^flow.Input) || strings.ContainsAny(text, " \n") {
		return whole
	}
	lead := ""
	if strings.HasPrefix(text, flow.Unknown+"/") { // an unknown folder
		lead = flow.Unknown
	}
	if strings.Contains(text, "/"+flow.Unknown) && strings.HasSuffix(text, flow.Unknown) { // an unknown file
		return whole
	}
	closed := whole.WithText(lead + strings.ReplaceAll(text, flow.Unknown, ""))
	if flow.Store(closed) != nil && flow.Store(whole) == nil || gap > 0 && !strings.HasSuffix(text, flow.Unknown) && !strings.Contains(text, "/"+flow.Unknown) && command.Known(closed.String()) {
		return closed
	}
	return whole
}

func (s *Session) part(part syntax.WordPart, quoted bool) flow.Value {
	switch p := part.(type) {
	case *syntax.Lit:
		return s.literal(unquote(p.Value, quoted))
	case *syntax.SglQuoted:
		if p.Dollar {
			return flow.Unescaped(s.place(p), flow.Text(p.Value))
		}
		return s.literal(p.Value)
	case *syntax.DblQuoted:
		return s.parts(p.Parts, true)
	case *syntax.ParamExp:
		return s.expand(p)
	case *syntax.CmdSubst:
		if len(p.Stmts) == 1 && p.Stmts[0].Cmd == nil && len(p.Stmts[0].Redirs) == 1 { // $(<file)
			return s.machine.ReadFile(s.place(p), s.word(p.Stmts[0].Redirs[0].Word))
		}
		return s.list(p.Stmts, flow.Value{})
	case *syntax.ProcSubst:
		at := s.place(p)
		path := flow.Temporary(at)
		if p.Op == syntax.CmdOut { // as in: tee >(command)
			s.list(p.Stmts, s.stdin)
			return path
		}
		s.machine.WriteFile(at, path, s.list(p.Stmts, flow.Value{}))
		return path
	case *syntax.ArithmExp:
		return flow.Tainted(flow.Taints(s.operands(p)).Turned(flow.Clock, flow.Elapsed))
	}
	return flow.Value{}
}

// literal restores an unknown part inside single quotes. The script that built this command filled it in before the shell read the quotes.
func (s *Session) literal(text string) flow.Value {
	const written = "${" + gap + "}"
	if s.code.Verbatim || !strings.Contains(text, written) {
		return flow.Text(text)
	}
	return s.code.WithText(strings.ReplaceAll(text, written, flow.Unknown))
}

// unquote drops the backslashes that the shell would. Those of a Windows path are kept.
func unquote(text string, quoted bool) string {
	if !strings.Contains(text, `\`) || strings.Contains(text, `:\`) || strings.Contains(text, `\.`) && !quoted {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0) {
			i++
		}
		plain = append(plain, text[i])
	}
	return string(plain)
}

func (s *Session) expand(p *syntax.ParamExp) flow.Value {
	if p.Param == nil || p.Length {
		return flow.Value{}
	}
	if !s.machine.Enter(s.code.At) {
		return flow.Value{}
	}
	defer s.machine.Leave()
	v := s.variable(p)
	s.machine.Spend(len(v.String()))
	switch {
	case p.Excl:
		if name, exact := v.Exact(); exact {
			return s.lookUp(p, name)
		}
		return flow.Tainted(v.Taint)
	case p.Exp != nil:
		operand := s.word(p.Exp.Word)
		switch p.Exp.Op {
		case syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
			return v.Or(operand)
		case syntax.AssignUnset, syntax.AssignUnsetOrNull:
			s.variables[p.Param.Value] = v.Or(operand)
			return v.Or(operand)
		case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
			return operand
		}
		return v
	case p.Repl != nil:
		old, exact := s.word(p.Repl.Orig).Exact()
		if with := s.word(p.Repl.With); exact && old != "" && len(with.String()) <= len(old) {
			return v.WithText(strings.ReplaceAll(v.String(), old, with.String()))
		}
		return v.Blurred()
	case p.Slice != nil:
		return flow.Tainted(v.Taint.Lasting())
	}
	return v
}

func (s *Session) variable(p *syntax.ParamExp) flow.Value {
	name := p.Param.Value
	position, err := 0, strconv.ErrSyntax
	if name != "" && name[0]-'1' < 9 {
		position, err = strconv.Atoi(name)
	}
	switch {
	case name == "@" || name == "*":
		return flow.Join(s.args, itemSeparator).Or(flow.Value{})
	case err == nil && position <= len(s.args):
		return s.args[position-1]
	case err == nil:
		return flow.Tainted(flow.Taints(s.args).Only(flow.Input))
	}
	return s.lookUp(p, name)
}

func (s *Session) lookUp(p *syntax.ParamExp, name string) flow.Value {
	if v, set := s.variables[name]; set {
		// A document sets a secret to a placeholder, where the reader will put the real one.
		if _, exact := v.Exact(); exact && s.machine.Setting != flow.Script && name == strings.ToUpper(name) && sensitive.IsSecret(name) {
			return s.machine.Getenv(s.place(p), name)
		}
		return v
	}
	switch {
	case name == gap && p.Pos().Offset() == 0 && s.offset == 0 && s.code.CleanStart():
		return flow.Value{}
	case name == gap:
		return flow.Tainted(s.code.Taint)
	case name == "IFS":
		return flow.Text(" ")
	case name == "SHELL":
		return flow.Text("sh")
	case len(name) < 2 || name[0]-'A' >= 26 || name != strings.ToUpper(name) || isShellVariable(name):
		return flow.Value{}
	}
	return s.machine.Getenv(s.place(p), name)
}

func isShellVariable(name string) bool {
	switch name {
	case "PWD", "OLDPWD", "RANDOM", "LINENO", "SECONDS", "OPTARG", "OPTIND", "REPLY", "PIPESTATUS", "FUNCNAME", "UID", "EUID", "PPID", "OSTYPE":
		return true
	}
	return strings.HasPrefix(name, "BASH")
}

// operands evaluates the words in a test or in arithmetic.
func (s *Session) operands(node syntax.Node) (values []flow.Value) {
	syntax.Walk(node, func(inner syntax.Node) bool {
		if w, ok := inner.(*syntax.Word); ok {
			values = append(values, s.word(w))
			return false
		}
		if inner == nil {
			s.machine.Leave()
			return true
		}
		return s.machine.Enter(s.code.At)
	})
	return values
}
