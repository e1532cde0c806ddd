package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/command"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
)

func (s *Session) simple(call *syntax.CallExpr, stdin flow.Value) flow.Value {
	for _, assign := range call.Assigns {
		s.assign(assign, len(call.Args) > 0)
	}
	outer := s.stdin
	s.stdin = stdin
	argv := s.words(call.Args)
	s.stdin = outer
	if len(argv) == 0 {
		return flow.Value{}
	}
	at := s.place(call)
	switch name := argv[0].String(); {
	case s.functions[name] != nil && !s.functions[name].calls.Running():
		return s.call(s.functions[name], argv[1:], stdin)
	case isTest(name):
		return flow.Tainted(flow.Compare(argv...))
	case name == "read" || name == "mapfile":
		for _, variable := range argv[1:] {
			if flags := variable.String(); strings.HasPrefix(flags, "-") && strings.Contains(flags, "s") {
				stdin = stdin.With(flow.Password(at))
			}
			s.variables[variable.String()] = stdin.Blurred()
		}
		return flow.Value{}
	case len(argv) == 1 && name == strings.ToUpper(name) && sensitive.IsSecret(name): // $(API_TOKEN), as make and people write it
		return s.machine.Getenv(at, name)
	case name == "trap" && len(argv) > 1:
		s.machine.Repeat(len(argv[1].String()))
		return s.Evaluate(flow.Code{Value: argv[1], At: at})
	case (name == "source" || name == ".") && len(argv) > 1:
		s.include(at, argv[1].String())
	case name == "cd" || name == "pushd" || name == "popd":
		s.machine.ChangeFolder(at, argv[len(argv)-1])
	case name == "set" && len(argv) > 1 && argv[1].String() == "--":
		s.args = argv[2:]
	case name == "printf" && len(argv) > 3 && argv[1].String() == "-v":
		s.variables[argv[2].String()] = flow.Format(argv[3], argv[4:])
		return flow.Value{}
	case name == "alias":
		s.alias(at, argv[1:])
	}
	return command.Run(s.machine, at, argv, stdin)
}

// include gives this shell the variables and functions of one of the skill's files.
func (s *Session) include(at source.Place, path string) {
	doc := s.machine.Host.Find(at, path)
	if doc == nil || doc == at.Doc || slices.Contains(s.included, doc) {
		return
	}
	s.included = append(s.included, doc)
	s.machine.Spend(len(doc.Text))
	if s.machine.Enter(at) {
		defer func(outer flow.Context) { s.machine.Context = outer }(s.machine.Context)
		s.machine.Setting = flow.Script
		s.Evaluate(flow.CodeAt(doc.Whole()))
		s.machine.Leave()
	}
}

// alias makes a short alias a function, and evaluates any other as if it were used.
func (s *Session) alias(at source.Place, definitions []flow.Value) {
	for _, definition := range definitions {
		if name, text, found := strings.Cut(definition.String(), "="); found {
			code := &flow.Code{At: at}
			if parsed, err := parse(text + ` "$@"`); err == nil && len(parsed) == 1 {
				f := &function{frame: frame{code: code}, body: parsed[0]}
				s.functions[name], s.uncalled = f, append(s.uncalled, f)
			}
		}
	}
}

func (s *Session) call(f *function, args []flow.Value, stdin flow.Value) flow.Value {
	size := int(f.body.End().Offset() - f.body.Pos().Offset())
	return f.calls.Do(s.machine, append(args[:len(args):len(args)], stdin), size, func() flow.Value {
		defer func(outer frame) { s.frame = outer }(s.frame)
		s.frame = frame{f.code, f.offset, args}
		return s.statement(f.body, stdin)
	})
}

func (s *Session) declare(clause *syntax.DeclClause) flow.Value {
	exports := clause.Variant.Value == "export"
	for _, assign := range clause.Args {
		s.assign(assign, exports)
	}
	if len(clause.Args) == 1 && clause.Args[0].Value != nil && (clause.Args[0].Value.Lit() == "-p" || clause.Args[0].Value.Lit() == "-x") {
		return s.machine.Environment(s.place(clause))
	}
	return flow.Value{}
}

func (s *Session) assign(assign *syntax.Assign, exported bool) {
	value := s.word(assign.Value)
	if assign.Name == nil || assign.Naked {
		return
	}
	if assign.Array != nil {
		var items []flow.Value
		for _, element := range assign.Array.Elems {
			items = append(items, s.word(element.Value))
		}
		value = flow.Join(items, itemSeparator)
	}
	name := assign.Name.Value
	if name == "PROMPT_COMMAND" { // Bash runs it before every prompt
		s.machine.RunCode(s.place(assign), name, source.Shell, flow.Code{Value: value})
	}
	value.Taint = value.Taint.Through(s.place(assign), "kept in", name)
	switch old, set := s.variables[name]; {
	case assign.Append && assign.Array != nil:
		value = old.Plus(flow.Text(itemSeparator)).Plus(value)
	case assign.Append:
		value = old.Plus(value)
	case set && (s.branches > 0 || assign.Index != nil):
		value = value.Either(old)
	}
	if s.variables[name] = value; exported {
		s.machine.Setenv(name, value)
	}
}
