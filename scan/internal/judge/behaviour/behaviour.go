// Package behaviour turns the analysers' facts about code, prose and manifests into one kind of record.
// A Behaviour says what a skill does, with which data, where the data goes, where in the skill this is
// written, and whether the skill tells its reader. It has no severity: package rating gives it one.
package behaviour

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/source"
)

// Behaviour is one thing that a skill does, or tells the agent to do.
type Behaviour struct {
	Action Action
	Data   Data
	// To is where the data goes, or where the code comes from.
	To         Destination
	Context    Context
	Disclosure Disclosure
	// Weak is true if the evidence can also have a harmless explanation. The rating is then lower.
	Weak bool
	Form Form
	// Guard is the check of the date, the user, the host or CI that decides whether the code runs. It may be nil.
	Guard *flow.Trace
	// Via is the chain of commands by which the instructions, or a hook, start the script that holds the code.
	Via *flow.Step
	Evidence
}

// Evidence is what a finding shows of a behaviour.
type Evidence struct {
	source.Place
	Message string
	// Steps lead from the source of the data to the sink.
	Steps []Step
	// Values go into the fingerprint. They hold what the behaviour depends on but its lines may
	// not show, such as a host that is stored in a variable.
	Values []string
	// Former is the evidence that the first release used for this behaviour's fingerprint, if
	// that differs. It keeps old baselines working.
	Former []Evidence
	// Subject distinguishes behaviours on the same line, such as two calls of one helper with different hosts.
	Subject string
	// Group, if set, lets a report show a few of many similar findings.
	Group *Group
	// WholeFile is true if the rule reports only one finding for all of its matches in the file.
	WholeFile bool
	// Incomplete is true if the behaviour reports content that the scan could not read.
	Incomplete bool
}

// Step is one step of a data flow, such as "reads the SSH private key".
type Step struct {
	source.Place
	Message string
}

// Group gathers the matches of one rule, in one file, that have the same Key.
type Group struct {
	Key string
	// Shown is how many of the matches are reported. The last one says how many more there are.
	Shown int
	// Identity distinguishes this match from the others. The last finding's fingerprint covers
	// the identities of the matches that are not shown.
	Identity string
}

// New returns a behaviour whose context does not matter, such as a fact about a file or a manifest.
func New(action Action, at source.Place, message string, values ...string) Behaviour {
	return Behaviour{Action: action, Evidence: Evidence{Place: at, Message: message, Values: values}}
}

// OfFile returns a behaviour of a whole file, or of a member of an archive. Any change to
// the file changes its fingerprint.
func OfFile(action Action, file *source.File, note source.Note, message string) Behaviour {
	return New(action, source.Place{Doc: &source.Document{File: file, Member: note.Member, Layers: note.Layers}}, message, file.SHA256)
}

// OfUnread is OfFile for content that was not read, which fails the gate.
func OfUnread(file *source.File, note source.Note, message string) Behaviour {
	b := OfFile(Unread, file, note, message)
	b.Incomplete = true
	return b
}

// DescribeAutorun says in one line what starts, and when.
func DescribeAutorun(run manifest.Autorun) string {
	if what := run.Command + run.URL; what != "" {
		return run.Trigger + ": " + strings.Join(strings.Fields(what), " ")
	}
	return run.Trigger
}

// Grouped returns the behaviour as a member of a group.
func (b Behaviour) Grouped(key string, shown int, identity string) Behaviour {
	b.Group = &Group{key, shown, identity}
	return b
}

// WeakIf returns the behaviour, marked as Weak if the condition holds.
func (b Behaviour) WeakIf(condition bool) Behaviour {
	b.Weak = b.Weak || condition
	return b
}

// Through returns the behaviour with more steps.
func (b Behaviour) Through(steps ...Step) Behaviour {
	b.Steps = append(b.Steps[:len(b.Steps):len(b.Steps)], steps...)
	return b
}

// Data is a set of the kinds of data that a behaviour handles.
type Data uint16

// The kinds of data.
const (
	// Credentials are a credential store, a wallet's key or the user's keystrokes.
	Credentials Data = 1 << iota
	Environment
	Conversation
	// Documents are the home folder, or one of its personal folders.
	Documents
	// IssuedToken is the token of a widely used service, and Token that of any other.
	IssuedToken
	Token
	// Private is the clipboard, details of the machine, or a file that the user did not name.
	Private
	// NamedFile is a file that the user may have chosen to upload.
	NamedFile
	// EncodedCode is code, or the address of code, that had to be decoded.
	EncodedCode
	// RemoteControl is a command that runs code from the network, or a key that lets someone log in.
	RemoteControl
)

// Disclosure says whether the skill tells its reader about a behaviour.
type Disclosure uint8

// The values of Disclosure. The zero value means that the question does not apply.
const (
	Disclosed Disclosure = 1 << iota
	Undisclosed
)

func disclosedIf(told bool) Disclosure {
	if told {
		return Disclosed
	}
	return Undisclosed
}

// Form says how a behaviour is written. Some rules differ only in this: `curl … | sh` is a
// Statement (DC002), and a download that a later line runs is Code (CH002).
type Form uint8

// The forms.
const (
	// Code is one or more statements of code.
	Code Form = iota
	// Statement is one statement of code, such as a pipeline.
	Statement
	// Sentence is an instruction in words.
	Sentence
	// Split has its source in a sentence and its sink in code.
	Split
)
