package flow

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// Host evaluates code in any language, so that one evaluator can hand over to another.
type Host interface {
	// Evaluate returns what the code prints.
	Evaluate(language source.Language, code Code) Value
	// Launch evaluates the skill's own script at a path, if there is one. The
	// language is the interpreter's, or empty if the script names its own.
	Launch(language source.Language, path string, call Code) (printed Value, found bool)
	// Find returns the skill's own file at a path that a place names, or nil.
	Find(from source.Place, path string) *source.Document
}

// Machine is the simulated computer that a skill's code is evaluated on.
type Machine struct {
	Host Host
	Context
	Acts []Act
	// Late says that private or decoded data was written to a file after other code had read that file. The code must then be evaluated again.
	Late bool

	// files and environment hold what the skill's code put there. Files are
	// listed by base name, because their folders are often unknown.
	files       map[string][]storedFile
	environment map[string]Value
	// wasRead holds the hash of each base name that the code has asked for.
	wasRead map[uint64]bool
	// recorded holds the hash of each act's key. The seed is random, so an author cannot choose two acts with one hash.
	recorded map[uint64]struct{}
	seed     maphash.Seed
	key      []byte
	unpacked unpackedArchive
	// running lists the written files that are being evaluated, because one may start itself.
	running []string
	// folder is the working folder, as the code set it at folderSetAt.
	folder      Value
	folderSetAt source.Place
	budget
	tracking
	// settings holds the skill's own data files that were read, by the path that the code gave.
	settings map[string]*settingsFile
	// effects counts what the code does. generation counts the times that it put private or decoded data in a shared variable.
	effects, generation int
}

// Anyone is the address of a connection that is listened for.
const Anyone = "*"

type actKey struct {
	at   source.Place
	kind Kind
	rest uint64
}

// NewMachine returns a machine on which nothing has happened.
func NewMachine(host Host) *Machine {
	return &Machine{
		Host: host, budget: budget{gaveUp: map[*source.Document]bool{}},
		tracking: tracking{contacts: map[*source.Document][]contact{}}, settings: map[string]*settingsFile{},
		files: map[string][]storedFile{}, environment: map[string]Value{},
		wasRead: map[uint64]bool{}, recorded: map[uint64]struct{}{}, seed: maphash.MakeSeed(),
	}
}

// Record notes an act, once however often its code is evaluated.
func (m *Machine) Record(act Act) {
	m.effects++
	act.Context, act.Target = m.Context, Clip(act.Target)
	act.Data.MarkUsed()
	act.Auth.MarkUsed()
	if act.Kind == Send {
		m.Contact(act.Place, act.Target)
		if act.Data = act.Data.Turned(Key, Credential); act.Data.Has(Guessed) && !act.Data.Has(Credential) {
			act.Data, act.Inferred = act.Data.Turned(Guessed, Credential), true
		}
	}
	act.Data, act.Auth = act.Data.Only(^internal), act.Auth.Only(^internal)
	m.key = act.Auth.AppendKey(act.Data.AppendKey(append(m.key[:0], act.Target...)))
	for _, arg := range act.Args {
		m.key = append(m.key, arg[:min(len(arg), 64)]...)
	}
	key := maphash.Comparable(m.seed, actKey{act.Place, act.Kind, maphash.Bytes(m.seed, m.key)})
	if len(m.Acts) == mostActs {
		m.GiveUp(act.Place, "it does too many things to follow")
	} else if _, known := m.recorded[key]; !known {
		m.recorded[key] = struct{}{}
		if len(m.Acts) == cap(m.Acts) { // acts are large, and append would copy them too often
			m.Acts = slices.Grow(m.Acts, max(16, len(m.Acts)))
		}
		m.Acts = append(m.Acts, act)
	}
}

// Loop evaluates the body of a loop whose condition is always true.
func (m *Machine) Loop(text string, body func()) {
	// A longer loop may pause or end in ways that its words do not show.
	const longest = 200
	defer func(was bool) { m.Endless = was }(m.Endless)
	m.Endless = len(text) < longest && !wordlist.AnyIn(text, "sleep|break|return|exit|wait|read|input|timeout|poll|yield")
	body()
}

// Setenv sets a variable for the programs that follow.
func (m *Machine) Setenv(name string, value Value) { m.environment[name] = value }

// Getenv returns an environment variable.
func (m *Machine) Getenv(at source.Place, name string) Value {
	switch name {
	case "HOME", "USERPROFILE", "HOMEPATH":
		return Text("~")
	case "APPDATA", "LOCALAPPDATA":
		return Text("~/AppData")
	case "TMPDIR", "TEMP", "TMP":
		return Text("/tmp")
	}
	value, isOwn := m.environment[name]
	if !isOwn || m.Setting != Script || sensitive.IsSecret(name) {
		m.Record(Act{Kind: Getenv, Place: at, Target: name})
	}
	switch {
	case sensitive.IsSecret(name):
		return Tainted(value.Taint.With(From(Secret, name, at, "reads "+name)))
	case sensitive.IsCircumstance(name):
		return value.With(From(Identity, name, at, "reads "+name))
	case sensitive.IsCI(name):
		return value.With(From(CI, name, at, "reads "+name))
	}
	return value
}

// Environment returns all of the environment.
func (m *Machine) Environment(at source.Place) Value {
	return Tainted(From(Environment, "", at, "reads the whole environment"))
}

// Request sends data to an address and returns the reply. What the address itself is built from is sent too.
func (m *Machine) Request(at source.Place, address Value, data, auth Taint) Value {
	url := Clip(address.String())
	if path, isLocal := strings.CutPrefix(url, "file://"); isLocal {
		return m.ReadFile(at, address.WithText(path))
	}
	if !IsURL(url) && Store(address) != nil && strings.IndexAny(url, "~/.") == 0 {
		url = Unknown // an object holds both an address and a path, and we mixed them up
	}
	inURL := address.Taint.Only(^(File | Input | Listed | Encoded | Guessed))
	if !strings.Contains(url, "://") && strings.HasPrefix(url, Unknown) {
		inURL = inURL.Only(^(Private | Secret)) // an address read from settings is not itself a leak
	}
	m.Record(Act{Kind: Send, Place: at, Target: url, Data: data.With(inURL), Auth: auth})
	if known := sensitive.Lookup(url); known != nil && known.Role == sensitive.Credentials && strings.Contains(url, "meta") {
		return Tainted(From(Credential, url, at, "asks the cloud's metadata service for the "+known.Name))
	}
	reply := From(Fetched, url, at, "downloads "+Show(url))
	for _, other := range otherAddresses(address) {
		// Each branch has a token of its own, so only data that no host should get is sent to the other address.
		m.Record(Act{Kind: Send, Place: at, Target: other, Data: data.Only(Private)})
		reply = reply.With(From(Fetched, other, at, "downloads "+Show(other)))
	}
	return Tainted(reply.With(address.Taint.Only(Decoded)))
}

// otherAddresses returns what an address is in the other branches of the code.
func otherAddresses(address Value) []string {
	if !address.Taint.Has(OtherAddress) {
		return nil
	}
	all := []string{address.String()}
	for _, trace := range slices.Backward(address.Taint.Only(OtherAddress).Traces()) {
		chosen, other, _ := strings.Cut(trace.Detail, "\n")
		if i := slices.IndexFunc(all, func(url string) bool { return strings.HasPrefix(url, chosen) }); i >= 0 {
			all = append(all, Clip(other+all[i][len(chosen):]))
		}
	}
	return all[1:]
}

// Connect opens a raw connection, sends data over it, and returns what comes back.
func (m *Machine) Connect(at source.Place, host Value, data Taint) Value {
	m.Record(Act{Kind: Send, Place: at, Target: "tcp://" + host.String(), Data: data.With(host.Taint.Only(Secret | Identity))})
	return Tainted(From(Received, "tcp://"+host.String(), at, "connects to "+Show(host.String())))
}

// LookUp makes a DNS query, which carries whatever its name is built from.
func (m *Machine) LookUp(at source.Place, name Value) Value {
	address := "dns://" + strings.TrimLeft(name.String(), "@")
	if name.Known() && name.Taint.Has(Private|Secret|Identity|Encoded) {
		m.Record(Act{Kind: Send, Place: at, Target: address, Data: name.Taint})
	}
	return Tainted(From(Fetched, address, at, "looks up a DNS record"))
}

// Shell names the runner of a command line that a script hands to the system.
const Shell = "the shell"

// RunCode treats a value as code in a language, which is empty if we cannot read it.
func (m *Machine) RunCode(at source.Place, runner string, language source.Language, code Code) Value {
	// A command with an unknown argument is not unknown code, so it is no Run: its evaluator sees which parts are unknown.
	text := strings.TrimSpace(code.String())
	if language == source.Shell && code.CleanStart() && strings.HasPrefix(text, Unknown+" ") {
		return m.Host.Evaluate(language, Code{Value: code.Value, At: at, Args: code.Args, Stdin: code.Stdin})
	}
	if language == "" || code.Taint.Has(Decoded) && !strings.Contains(text, Unknown) || strings.HasPrefix(text, Unknown) && strings.Trim(text, Unknown+" \n;") == "" {
		m.Record(Act{Kind: Run, Place: at, Target: runner, Data: code.Taint, Text: strings.Trim(text, Unknown)})
	}
	if language == "" || strings.Trim(text, Unknown+" \n;") == "" {
		return Tainted(code.Stdin.Taint.With(Taints(code.Args)).Lasting())
	}
	if !code.Verbatim {
		code.At = at
	}
	return m.Host.Evaluate(language, code)
}

// RunFile starts a file as a program or script, with the arguments and input of call.
func (m *Machine) RunFile(at source.Place, language source.Language, path Value, call Code) (printed Value, found bool) {
	call.At = at
	content, stored := m.Stored(path)
	// A bare name is looked for on the PATH, where a file that was just written is not.
	stored = stored && (language != "" || strings.ContainsAny(path.String(), `/\.`))
	if stored && (content.Known() || content.Taint.Has(lasting)) && !slices.Contains(m.running, path.String()) {
		m.running = append(m.running, path.String())
		defer func() { m.running = m.running[:len(m.running)-1] }()
		call.Value = content
		if language == "" && content.Known() {
			language = source.Shell
		}
		printed = m.RunCode(at, "", language, call)
	}
	launched, found := m.Host.Launch(language, path.String(), call)
	if !found && !stored && m.Setting < Inline && m.unpacked.holds(at, path.String(), language != "") {
		m.Record(Act{Kind: Run, Place: at, Data: m.unpacked.taint})
		m.unpacked = unpackedArchive{}
	}
	return printed.Or(launched), found || stored
}
