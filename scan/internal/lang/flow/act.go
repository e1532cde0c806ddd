// Package flow is what the evaluators of all languages share: values that know
// where they come from, and a record of what the code does with them. Nothing
// is ever run.
package flow

import "github.com/org/skillscan-action/scan/internal/source"

// Act is one thing that a skill's code would do.
type Act struct {
	Kind Kind
	source.Place
	// Target is the path, variable, URL, program or package. It may hold Unknown.
	Target string
	// Args are a program's arguments.
	Args []string
	// Data is what is sent, written, printed or run. Auth is what a request proves its identity with.
	Data, Auth Taint
	// Text is what is written, or what a program gets on its standard input.
	Text string
	// Inferred marks a Send whose Data was not followed all the way: it went into code that is not
	// modelled, and the same code makes this request. The last step of the Data says where.
	Inferred bool
	Context
}

// Context is how the code of an act is reached.
type Context struct {
	Setting Setting
	// Via is the chain of commands from SKILL.md or a hook to the script that holds the act.
	Via *Step
	// Guard is the check of the date, the user, the host or CI that decides whether the act happens.
	Guard *Trace
	// Unasked says that a hook or the like starts the code.
	Unasked bool
	// FromTest says that a test, or test data, leads to the act.
	FromTest bool
	// Endless says that the act is repeated for ever, without a pause.
	Endless bool
	// Elevated says that the act is done through sudo or the like.
	Elevated bool
}

// Kind is the sort of thing that an act does.
type Kind uint8

// The kinds of act.
const (
	Read Kind = iota
	Write
	// Delete removes a folder with all that it holds, or a file.
	Delete
	Getenv
	// Send is any use of the network, even with no Data.
	Send
	// Start starts a program. Target is its name without the folder.
	Start
	// Run treats Data as code. Target names the interpreter or function, unless a file is started.
	Run
	// Install has a Target of "ecosystem:name", with "@version" if one is
	// pinned. Args holds the program and all of its arguments.
	Install
	Print
	// Attach gives the far end of a connection a shell.
	Attach
)

// Setting is the kind of text that code is written in.
type Setting uint8

// The settings, from the most likely to be run to the least likely.
const (
	// Script is a file of code, or a command that a manifest declares.
	Script Setting = iota
	// Fence is a code block in a document.
	Fence
	// Inline is a command within a sentence or in a data file.
	Inline
	// Quoted is a command in a script's comment, or in a string that we did not see run.
	Quoted
)

// Code is a piece of source code to evaluate.
type Code struct {
	Value
	// At is where it stands. If Verbatim, offsets in the code are offsets from At.Start.
	At       source.Place
	Verbatim bool
	// Args and Stdin are what it is started with.
	Args  []Value
	Stdin Value
}

// CodeAt is the code that stands at a place.
func CodeAt(at source.Place) Code { return Code{Value: Text(at.Text()), At: at, Verbatim: true} }

// Place returns the place of a part of the code.
func (c *Code) Place(start, end int) source.Place {
	if !c.Verbatim {
		return c.At
	}
	end = min(end, c.At.End-c.At.Start)
	return source.Place{Doc: c.At.Doc, Span: source.Span{Start: min(start, end), End: end}.Shift(c.At.Start)}
}
