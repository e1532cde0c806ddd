package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
)

func (s *Session) redirected(statement *syntax.Stmt, stdin flow.Value) flow.Value {
	at := s.place(statement)
	var outputs []flow.Value
	for _, r := range statement.Redirs {
		if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc {
			stdin = s.word(r.Hdoc)
			continue
		}
		target := s.word(r.Word)
		host, isSocket := socket(target)
		switch {
		case r.Op == syntax.WordHdoc:
			stdin = target
		case isSocket && (r.Op == syntax.RdrIn || r.Op == syntax.RdrInOut):
			stdin = s.machine.Connect(at, host, nil)
			if r.N != nil {
				s.variables["&"+r.N.Value] = target
			}
		case r.Op == syntax.RdrIn:
			stdin = s.machine.ReadFile(at, target)
		case r.Op == syntax.DplIn || r.Op == syntax.DplOut && !isSocket:
			// A descriptor that was opened on a socket.
			if opened, found := s.variables["&"+target.String()]; found && r.Op == syntax.DplOut {
				outputs = append(outputs, opened)
			} else if host, found = socket(opened); found {
				stdin = s.machine.Connect(at, host, nil)
			}
		case r.N == nil || r.N.Value == "1" || isSocket:
			outputs = append(outputs, target)
		}
	}
	printed := s.command(statement.Cmd, stdin)
	for _, output := range outputs {
		host, isSocket := socket(output)
		if !isSocket {
			s.machine.WriteFile(at, output, printed.Plus(flow.Text("\n")))
			continue
		}
		s.machine.Connect(at, host, printed.Taint)
		if printed.Taint.Has(flow.Interactive) {
			s.machine.Record(flow.Act{Kind: flow.Attach, Place: at, Target: "tcp://" + host.String()})
		}
	}
	if len(outputs) > 0 {
		return flow.Value{}
	}
	return printed
}

// socket returns the host of one of Bash's network paths.
func socket(path flow.Value) (flow.Value, bool) {
	for _, prefix := range []string{"/dev/tcp/", "/dev/udp/"} {
		if address, found := strings.CutPrefix(path.String(), prefix); found {
			host, _, _ := strings.Cut(address, "/")
			return path.WithText(host), true
		}
	}
	return flow.Value{}, false
}
