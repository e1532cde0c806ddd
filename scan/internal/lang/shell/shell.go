package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
)

// Session is one shell: its variables and functions outlast each piece of code.
type Session struct {
	machine   *flow.Machine
	variables map[string]flow.Value
	functions map[string]*function
	uncalled  []*function
	included  []*source.Document
	// branches counts the enclosing commands that may not run.
	branches int
	// stdin is the input of the command whose words are being expanded.
	stdin flow.Value
	frame
}

// frame is the code being evaluated.
type frame struct {
	code *flow.Code
	// offset is where in the code the positions of the syntax tree count from.
	offset int
	args   []flow.Value
}

type function struct {
	frame
	body  *syntax.Stmt
	calls flow.Memo[flow.Value]
}

// gap is the variable that stands in for an unknown part of the code.
const gap = "_gap_"

// NewSession starts a shell.
func NewSession(m *flow.Machine) *Session {
	return &Session{machine: m, variables: map[string]flow.Value{}, functions: map[string]*function{}}
}

// Evaluate returns what the code prints.
func (s *Session) Evaluate(code flow.Code) (printed flow.Value) {
	defer func(outer frame) { s.frame = outer }(s.frame)
	s.frame = frame{code: &code, args: code.Args}
	text := code.String()
	if code.Verbatim {
		text = strings.ReplaceAll(text, "\x00", " ")
	} else {
		text = strings.ReplaceAll(text, flow.Unknown, "${"+gap+"}")
	}
	if s.machine.Setting != flow.Script {
		text = tidy(text)
	}
	tooDeep := statements(text, func(statement *syntax.Stmt, offset int) {
		s.offset = offset
		printed = printed.Or(s.show(statement, s.statement(statement, code.Stdin)))
	})
	if tooDeep {
		s.machine.GiveUp(code.At, "a shell command in it is too deeply nested, or too long, to parse")
	}
	for len(s.uncalled) > 0 {
		f := s.uncalled[0]
		if s.uncalled = s.uncalled[1:]; f.calls.Empty() {
			s.call(f, nil, flow.Value{})
		}
	}
	return printed
}

// show notes private data that a script prints where the agent reads it.
func (s *Session) show(statement *syntax.Stmt, printed flow.Value) flow.Value {
	if s.code.Verbatim && printed.Taint.Has(flow.Private) {
		s.machine.Record(flow.Act{Kind: flow.Print, Place: s.place(statement), Data: printed.Taint})
	}
	return printed
}

func (s *Session) place(node syntax.Node) source.Place {
	start, end := int(node.Pos().Offset()), int(node.End().Offset())
	return s.code.Place(s.offset+start, s.offset+max(start+1, end))
}

func (s *Session) list(statements []*syntax.Stmt, stdin flow.Value) (printed flow.Value) {
	for _, statement := range statements {
		printed = printed.Or(s.statement(statement, stdin))
	}
	return printed
}

func (s *Session) statement(statement *syntax.Stmt, stdin flow.Value) flow.Value {
	if statement == nil || !s.machine.Enter(s.code.At) {
		return flow.Value{}
	}
	defer s.machine.Leave()
	if len(statement.Redirs) > 0 {
		return s.redirected(statement, stdin)
	}
	return s.command(statement.Cmd, stdin)
}

func (s *Session) command(node syntax.Command, stdin flow.Value) flow.Value {
	switch c := node.(type) {
	case *syntax.CallExpr:
		return s.simple(c, stdin)
	case *syntax.BinaryCmd:
		return s.chain(c, stdin)
	case *syntax.Block:
		return s.list(c.Stmts, stdin)
	case *syntax.Subshell:
		return s.list(c.Stmts, stdin)
	case *syntax.TimeClause:
		return s.statement(c.Stmt, stdin)
	case *syntax.CoprocClause:
		return s.statement(c.Stmt, stdin)
	case *syntax.IfClause:
		return s.conditional(c, stdin)
	case *syntax.WhileClause:
		if loop := s.place(c).Text(); strings.HasPrefix(loop, "while true") || strings.HasPrefix(loop, "while :") {
			var printed flow.Value
			s.machine.Loop(loop, func() { printed = s.branch(nil, c.Do, stdin) })
			return printed
		}
		return s.branch(s.list(c.Cond, stdin).Taint.Only(^flow.Circumstance), c.Do, stdin)
	case *syntax.ForClause:
		return s.forEach(c, stdin)
	case *syntax.CaseClause:
		subject, printed := s.word(c.Word), flow.Value{}
		for _, item := range c.Items {
			printed = printed.Or(s.branch(flow.Compare(append(s.words(item.Patterns), subject)...), item.Stmts, stdin))
		}
		return printed
	case *syntax.FuncDecl:
		if c.Name != nil {
			f := &function{frame: s.frame, body: c.Body}
			s.functions[c.Name.Value], s.uncalled = f, append(s.uncalled, f)
		}
	case *syntax.DeclClause:
		return s.declare(c)
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		return flow.Tainted(flow.Compare(s.operands(c)...))
	}
	return flow.Value{}
}

func (s *Session) forEach(clause *syntax.ForClause, stdin flow.Value) (printed flow.Value) {
	loop, overWords := clause.Loop.(*syntax.WordIter)
	if !overWords {
		return s.branch(nil, clause.Do, stdin)
	}
	items := s.args
	if loop.InPos.IsValid() {
		items = s.words(loop.Items)
	}
	for _, item := range s.machine.Rounds(items, int(clause.End().Offset()-clause.Pos().Offset())) {
		s.variables[loop.Name.Value] = item
		printed = printed.Or(s.branch(nil, clause.Do, stdin))
	}
	return printed
}

// chain walks "a | b && c" without recursion, as its tree is as deep as it is long.
func (s *Session) chain(last *syntax.BinaryCmd, stdin flow.Value) flow.Value {
	links := []*syntax.BinaryCmd{last}
	for {
		first := links[len(links)-1].X
		inner, ok := first.Cmd.(*syntax.BinaryCmd)
		if !ok || len(first.Redirs) > 0 {
			break
		}
		links = append(links, inner)
	}
	printed := s.statement(links[len(links)-1].X, stdin)
	for i := len(links) - 1; i >= 0; i-- {
		if link := links[i]; link.Op == syntax.Pipe || link.Op == syntax.PipeAll {
			printed = s.statement(link.Y, printed)
		} else {
			printed = printed.Or(s.branch(testResult(link.X, printed), []*syntax.Stmt{link.Y}, stdin))
		}
	}
	return printed
}

// testResult returns what a test depends on, and nothing for any other command.
func testResult(statement *syntax.Stmt, result flow.Value) flow.Taint {
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok && (len(call.Args) == 0 || !isTest(call.Args[0].Lit())) {
		return nil
	}
	return result.Taint
}

func isTest(program string) bool { return program == "[" || program == "test" }

func (s *Session) conditional(clause *syntax.IfClause, stdin flow.Value) (printed flow.Value) {
	var condition flow.Taint
	for ; clause != nil; clause = clause.Else {
		condition = condition.With(s.list(clause.Cond, stdin).Taint)
		printed = printed.Or(s.branch(condition, clause.Then, stdin))
	}
	return printed
}

func (s *Session) branch(condition flow.Taint, body []*syntax.Stmt, stdin flow.Value) flow.Value {
	outer := s.machine.Guard
	guard := condition.Guard()
	if guard != nil {
		s.machine.Guard = guard
	}
	s.branches++
	printed := s.list(body, stdin)
	s.branches--
	if guard == nil || !leaves(body) {
		s.machine.Guard = outer
	}
	return printed
}

// leaves reports whether a branch only exits. Its condition then guards all the code after it.
func leaves(body []*syntax.Stmt) bool {
	if len(body) != 1 {
		return false
	}
	call, ok := body[0].Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && call.Args[0].Lit() == "exit"
}
