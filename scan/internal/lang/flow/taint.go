package flow

import (
	"math/bits"
	"slices"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Origin is a set of the places that data can come from.
type Origin uint64

// The origins.
const (
	// Credential is the content of a credential store.
	Credential Origin = 1 << iota
	// ProjectSecret is the content of a .env file or the like.
	ProjectSecret
	// Environment is all of the environment; Secret is one variable that holds a credential.
	Environment
	Secret
	Conversation
	// Documents are the contents of the home folder, or of one of its personal folders.
	Documents
	// Keystrokes and Captured (clipboard, screen, cookies) are taken from what the user does.
	Keystrokes
	Captured
	// Fetched came from a URL, Received from a raw socket, Request from a web client.
	Fetched
	Received
	Request
	// Decoded was unreadable until it was decoded, unpacked or decrypted.
	Decoded
	Encrypted
	ModelOutput
	// File is the content of a local file, and Listed a name found by walking a folder.
	File
	Listed
	// Identity says who and where the user is; Clock and CI, when and how the code runs.
	Identity
	Clock
	CI
	// Input is a script's arguments and standard input.
	Input
	// Encoded was made unreadable by the skill.
	Encoded
	// Unveiled is a URL or host that was decoded. Its detail is the decoded text.
	Unveiled
	// Elapsed is a time counted from now, as for a deadline.
	Elapsed
	// Entry is one value out of a settings file or a ProjectSecret. Its detail is the file's path.
	Entry
	// Output is what a program that inspects the machine printed.
	Output
	// Interactive is the output of a shell that waits for commands.
	Interactive

	// The origins below help the evaluators. They never appear in an Act.

	// VariableName is the name of any variable of the environment, without its value.
	VariableName
	// DateCheck is the result of comparing the Clock with a fixed value.
	DateCheck
	// CharacterCode is a number that came from XOR, from a character or from hex digits. If code turns it into text, that text is Decoded.
	CharacterCode
	// Guessed is what unknown code returned when it was given the path of a credential store. It may be the store's content.
	Guessed
	// Key is a Credential that a library has turned into a key object, to sign or log in with.
	Key
	// Settings is the content of one of the skill's own data files. Its detail is the file's path.
	Settings
	// OtherAddress marks an address that a variable holds in only some branches. Its detail is that address, a line break, and the other one.
	OtherAddress
)

const internal = VariableName | DateCheck | CharacterCode | Guessed | Key | Settings | OtherAddress

// Private is the data that no skill should send to a stranger.
const Private = Credential | ProjectSecret | Environment | Conversation | Documents | Keystrokes

// Circumstance is what a logic bomb checks before it acts.
const Circumstance = Identity | Clock | CI | DateCheck

// lasting origins are followed even through code that we know nothing about.
const lasting = Private | Captured | Fetched | Received | Request | Decoded | Encrypted | ModelOutput | Guessed

// Trace is one origin of a value, and the path that the data took from there.
type Trace struct {
	Origin Origin
	// Detail is the path, variable, URL or encoding.
	Detail string
	Last   *Step
	// picked says that this is one value of a Credential, which the code chose by its name.
	picked bool
}

// Step is a place that data passed through.
type Step struct {
	source.Place
	Message  string
	previous *Step
	count    int
	// used marks the first step of a Credential once the code is seen to do something with it.
	used bool
}

// Steps returns the path that led to this step, first step first.
func (s *Step) Steps() []*Step {
	var steps []*Step
	for ; s != nil; s = s.previous {
		steps = append(steps, s)
	}
	slices.Reverse(steps)
	return steps
}

// Then returns the path with one more step. A path that is already long is not extended.
func (s *Step) Then(at source.Place, message string) *Step {
	const longest = 10
	switch {
	case s == nil:
		return &Step{Place: at, Message: message}
	case s.count >= longest || s.Doc == at.Doc && s.Overlaps(at.Span):
		return s
	}
	return &Step{Place: at, Message: message, previous: s, count: s.count + 1}
}

// Taint is where a value comes from. It is nil for a value with no origin of interest.
type Taint = *TraceSet

// TraceSet holds the traces of a Taint. It is never empty, and never changed.
type TraceSet struct {
	traces []Trace
	// origins are those of all the traces.
	origins Origin
}

// NewTaint returns the taint that has these traces. It keeps the slice.
func NewTaint(traces ...Trace) Taint {
	if len(traces) == 0 {
		return nil
	}
	t := &TraceSet{traces: traces}
	for i := range traces {
		t.origins |= traces[i].Origin
	}
	return t
}

// From starts a taint.
func From(origin Origin, detail string, at source.Place, message string) Taint {
	return NewTaint(Trace{Origin: origin, Detail: detail, Last: &Step{Place: at, Message: message}})
}

// Traces returns the traces, which the caller must not change.
func (t *TraceSet) Traces() []Trace {
	if t == nil {
		return nil
	}
	return t.traces
}

// Has reports whether any of the origins is present.
func (t *TraceSet) Has(origins Origin) bool { return t != nil && t.origins&origins != 0 }

// First returns the first trace from any of the origins, or nil.
func (t *TraceSet) First(origins Origin) *Trace {
	if !t.Has(origins) {
		return nil
	}
	return &t.traces[slices.IndexFunc(t.traces, func(trace Trace) bool { return trace.Origin&origins != 0 })]
}

// Only keeps the traces from the origins.
func (t *TraceSet) Only(origins Origin) Taint {
	switch {
	case !t.Has(origins):
		return nil
	case !t.Has(^origins):
		return t
	}
	return t.Without(func(trace Trace) bool { return trace.Origin&origins == 0 })
}

// Without leaves out the traces that drop reports.
func (t *TraceSet) Without(drop func(Trace) bool) Taint {
	return NewTaint(slices.DeleteFunc(slices.Clone(t.Traces()), drop)...)
}

// changed returns a copy in which each trace has been changed.
func (t *TraceSet) changed(change func(Trace) Trace) Taint {
	traces := slices.Clone(t.Traces())
	for i := range traces {
		traces[i] = change(traces[i])
	}
	return NewTaint(traces...)
}

// Lasting keeps what is assumed to survive an unknown function.
func (t *TraceSet) Lasting() Taint { return t.Only(lasting) }

// With returns the union. Each origin keeps a few traces, so that one cannot crowd out another.
func (t *TraceSet) With(other Taint) Taint {
	if t == nil {
		return other
	}
	return t.union(other)
}

func (t *TraceSet) union(other Taint) Taint {
	if other == nil || other == t {
		return t
	}
	traces := slices.Clip(t.traces)
	for i := range other.traces {
		if admits(traces, &other.traces[i]) {
			traces = append(traces, other.traces[i])
		}
	}
	if len(traces) == len(t.traces) {
		return t
	}
	return NewTaint(traces...)
}

func admits(traces []Trace, trace *Trace) bool {
	room := 1
	if trace.Origin&(Credential|Guessed|Secret|Fetched|OtherAddress) != 0 {
		room = 6 // the rules treat each path, variable or address differently
	}
	for i := range traces {
		if traces[i].Origin == trace.Origin {
			if room--; room == 0 || traces[i].Detail == trace.Detail {
				return false
			}
		}
	}
	return true
}

// Turned changes one origin into another.
func (t *TraceSet) Turned(from, to Origin) Taint {
	if !t.Has(from) {
		return t
	}
	return t.changed(func(trace Trace) Trace {
		if trace.Origin == from {
			trace.Origin = to
		}
		return trace
	})
}

// Through records that the data passed a place. The message is given in parts, as it is seldom needed.
func (t *TraceSet) Through(at source.Place, verb, object string) Taint {
	const shown = lasting&^Guessed | Secret
	if !t.Has(shown) {
		return t
	}
	message := verb + " " + object
	return t.changed(func(trace Trace) Trace {
		if trace.Origin&shown != 0 {
			trace.Last = trace.Last.Then(at, message)
		}
		return trace
	})
}

// AppendKey appends what tells this taint from another, without the steps.
func (t *TraceSet) AppendKey(key []byte) []byte {
	for _, trace := range t.Traces() {
		key = append(key, byte(bits.TrailingZeros64(uint64(trace.Origin))))
		key = append(key, trace.Detail[:min(len(trace.Detail), 128)]...)
	}
	return key
}
