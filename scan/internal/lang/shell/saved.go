package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// SavedFile is a here-document that a command saves, as in `cat > run.sh <<EOF`.
type SavedFile struct{ Path, Text string }

// SavedFiles returns the here-documents that cat or tee saves in a piece of code. Variables are left as they are written.
func SavedFiles(code string) (saved []SavedFile) {
	if !strings.Contains(code, "<<") {
		return nil
	}
	statements(code, func(statement *syntax.Stmt, offset int) {
		text := func(word *syntax.Word) string {
			end := min(offset+int(word.End().Offset()), len(code))
			return code[min(offset+int(word.Pos().Offset()), end):end]
		}
		for node := range syntax.Preorder(statement) {
			if s, isStatement := node.(*syntax.Stmt); isStatement {
				if body, file := heredocAndFile(s); body != nil && file != nil {
					// The parser counts the closing word as part of the body.
					content := text(body)
					saved = append(saved, SavedFile{strings.Trim(text(file), `"'`), content[:strings.LastIndexByte(content, '\n')+1]})
				}
			}
		}
	})
	return saved
}

func heredocAndFile(s *syntax.Stmt) (body, file *syntax.Word) {
	if pipe, isList := s.Cmd.(*syntax.BinaryCmd); isList && pipe.Op == syntax.Pipe { // cat <<EOF | sudo tee FILE
		_, file = heredocAndFile(pipe.Y)
		if _, isList := pipe.X.Cmd.(*syntax.BinaryCmd); !isList {
			body, _ = heredocAndFile(pipe.X)
		}
		return body, file
	}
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
