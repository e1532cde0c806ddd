// Package shell evaluates POSIX and Bash code on a flow.Machine.
package shell

import (
	"errors"
	"iter"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

var parsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.RecoverErrors(4)) }}

var errTooDeep = errors.New("too deep or too long")

// guardedReader stops the parser before nesting overflows its stack, which
// cannot be recovered from. The parser reads as it descends, so the depth of
// the stack during a read bounds every kind of nesting at once. It also bounds
// the tree of one statement, by the bytes that could each start a node.
type guardedReader struct {
	strings.Reader
	nodes int
}

func (r *guardedReader) Read(p []byte) (int, error) {
	const deepestStack, mostNodes = 4000, 250_000
	var frame [1]uintptr
	if r.nodes > mostNodes || r.nodes > deepestStack/16 && runtime.Callers(deepestStack, frame[:]) > 0 {
		return 0, errTooDeep
	}
	n, err := r.Reader.Read(p)
	if r.Size() < deepestStack { // too short to matter, as most fences are
		return n, err
	}
	for _, b := range p[:n] {
		r.nodes += int(mayStartNode[b])
	}
	return n, err
}

// mayStartNode has 1 for each byte that may start a node of the syntax tree.
var mayStartNode = func() (table [256]uint8) {
	for b := range table {
		if b < '0' && b != '/' && b != '.' || b == ';' || b == '<' || b == '>' || b >= '[' && b <= '`' || b >= '{' && b <= '~' {
			table[b] = 1
		}
	}
	return table
}()

// parse returns the statements up to the first error.
func parse(text string) (statements []*syntax.Stmt, err error) {
	for statement, err := range stream(text) {
		if err != nil {
			return statements, err
		}
		statements = append(statements, statement)
	}
	return statements, nil
}

func stream(text string) iter.Seq2[*syntax.Stmt, error] {
	return func(yield func(*syntax.Stmt, error) bool) {
		parser := parsers.Get().(*syntax.Parser)
		defer parsers.Put(parser)
		var reader guardedReader
		reader.Reset(text)
		// The parser's iterator goes on after it is told to stop.
		stopped := false
		parser.StmtsSeq(&reader)(func(statement *syntax.Stmt, err error) bool {
			reader.nodes = 0
			stopped = stopped || !yield(statement, err) || err != nil
			return !stopped
		})
	}
}

// statements calls each with every statement that can be made out, and with
// the offset that its positions count from. It reports whether it met nesting
// too deep to parse. A shell runs the lines before an error, and an agent those after it.
func statements(text string, each func(statement *syntax.Stmt, offset int)) (tooDeep bool) {
	// Each try may read to the end, so after a few the rest is taken line by line.
	const tries = 6
	for offset, failures := 0, 0; offset < len(text); failures++ {
		done := offset
		if failures < tries {
			var err error
			if done, err = run(text, offset, each); err == nil {
				break
			}
			if errors.Is(err, errTooDeep) {
				tooDeep, failures = true, tries
			}
		}
		done += len(text[done:]) - len(strings.TrimLeft(text[done:], " \t\n;&"))
		offset = done + lineLength(text[done:])
		parsed, start := salvage(text[done:offset])
		for _, statement := range parsed {
			each(statement, done+start)
		}
	}
	return tooDeep
}

// run goes through the text from an offset. It returns how far it got.
func run(text string, offset int, each func(*syntax.Stmt, int)) (done int, err error) {
	done = offset
	for statement, err := range stream(text[offset:]) {
		if err != nil {
			return done, err
		}
		each(statement, offset)
		done = max(done, min(offset+int(statement.End().Offset()), len(text)))
	}
	return len(text), nil
}

// lineLength includes the lines that a backslash or a pipe continues.
func lineLength(text string) (length int) {
	for line := range strings.Lines(text) {
		length += len(line)
		if end := strings.TrimRight(line, " \t\n"); !strings.HasSuffix(end, `\`) && !strings.HasSuffix(end, "|") {
			break
		}
	}
	return length
}

// salvage parses what it can of one line: what follows a keyword whose
// partner is on another line, up to the first error.
func salvage(line string) (parsed []*syntax.Stmt, start int) {
	for _, keyword := range []string{"if ", "elif ", "then ", "else ", "while ", "until ", "do ", "{ "} {
		if strings.HasPrefix(line[start:], keyword) {
			start += len(keyword)
		}
	}
	parsed, err := parse(line[start:])
	var bad syntax.ParseError
	if errors.As(err, &bad) && bad.Pos.IsValid() {
		parsed, _ = parse(line[start:min(start+int(bad.Pos.Offset()), len(line))])
	}
	return parsed, start
}

// tidy blanks what documents add to commands and a shell would reject: a prompt,
// the ">" of a block quote, and the angle brackets of a <placeholder>. Offsets are kept.
func tidy(text string) string {
	if !strings.Contains(text, "<") && !strings.Contains(text, "$ ") && !strings.Contains(text, "> ") {
		return text
	}
	tidied := []byte(text)
	offset := 0
	for line := range strings.Lines(text) {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if rest := line[indent:]; strings.HasPrefix(rest, "$ ") || strings.HasPrefix(rest, "> ") && !strings.HasSuffix(text[:offset], "\\\n") {
			tidied[offset+indent] = ' '
		}
		for i := 0; i < len(line); i++ {
			if n := placeholderLength(line, i); n > 0 {
				copy(tidied[offset+i:], "${"+strings.Repeat("_", n-3)+"}")
				i += n - 1
			}
		}
		offset += len(line)
	}
	return string(tidied)
}

func placeholderLength(line string, at int) int {
	const longest = 64
	if line[at] != '<' || at > 0 && line[at-1] == '<' {
		return 0
	}
	rest := line[at+1 : min(len(line), at+longest)]
	end := strings.IndexAny(rest, ">(<~$&\n\"'")
	if end < 2 || rest[end] != '>' || strings.ContainsAny(rest[:1], " /.") || rest[end-1] == ' ' {
		return 0
	}
	return end + 2
}
