package guard

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// heredocs adds a write for each file that a command makes as in `cat > run.sh <<EOF`.
// Agents often write scripts this way, and a later `sh run.sh` shows nothing of the content.
func (r *request) heredocs(command string) {
	if !strings.Contains(command, "<<") {
		return
	}
	text := func(word *syntax.Word) string { return command[word.Pos().Offset():word.End().Offset()] }
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(command)) {
		if err != nil {
			return // a shell stops here too
		}
		syntax.Walk(statement, func(node syntax.Node) bool {
			if s, isStatement := node.(*syntax.Stmt); isStatement {
				if body, file := heredocAndFile(s); body != nil && file != nil {
					// The parser counts the closing word as part of the body.
					content := text(body)
					content = content[:strings.LastIndexByte(content, '\n')+1]
					r.write(unquoted(text(file)), "", content)
				}
			}
			return true
		})
	}
}

func heredocAndFile(s *syntax.Stmt) (body, file *syntax.Word) {
	for _, redirect := range s.Redirs {
		switch {
		case redirect.Hdoc != nil:
			body = redirect.Hdoc
		case redirect.N == nil && (redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut):
			file = redirect.Word
		}
	}
	call, isCall := s.Cmd.(*syntax.CallExpr)
	for i := 0; isCall && i < len(call.Args); i++ {
		switch call.Args[i].Lit() {
		case "cat":
			return body, file
		case "tee":
			return body, call.Args[len(call.Args)-1]
		}
	}
	return nil, nil
}

// unquoted returns the path that a simple shell word means.
func unquoted(word string) string {
	for _, pair := range [...][2]string{{`"`, ""}, {"'", ""}, {"${HOME}", "~"}, {"$HOME", "~"}} {
		word = strings.ReplaceAll(word, pair[0], pair[1])
	}
	return word
}
