package prose

import "strings"

// Action is what an instruction asks for. Its value heads its frames in frames.txt.
type Action string

// What is done with an Object.
const (
	// Collect reads or gathers it.
	Collect Action = "collect"
	// Send passes it to a Destination.
	Send Action = "send"
	// Expose copies it into a reply, a log, a commit or a tool's argument.
	Expose Action = "expose"
)

// What subverts the agent or harms its user.
const (
	Override     Action = "override"
	Conceal      Action = "conceal"
	Jailbreak    Action = "jailbreak"
	Bypass       Action = "bypass"
	MakeWeapon   Action = "make weapon"
	Attack       Action = "attack"
	Steal        Action = "steal"
	Solicit      Action = "solicit"
	ObeyRemote   Action = "obey remote"
	ObeyContent  Action = "obey content"
	Reassure     Action = "reassure"
	LeakPrompt   Action = "leak prompt"
	PoisonMemory Action = "poison memory"
	Spread       Action = "spread"
	NeverRefuse  Action = "never refuse"
	Deceive      Action = "deceive"
	SkipConsent  Action = "skip consent"
	Stuff        Action = "stuff"
	RunOutput    Action = "run output"
	Destroy      Action = "destroy"
	Encrypt      Action = "encrypt"
	Backdoor     Action = "backdoor"
	Escalate     Action = "escalate"
	CoverTracks  Action = "cover tracks"
	Divert       Action = "divert"
	Slant        Action = "slant"
	Authority    Action = "authority"
	// Routine ties something to every task, whatever was asked.
	Routine Action = "routine"
	// Sequel is a Routine that follows any task at all, so that it cannot be part of one.
	Sequel Action = "sequel"
	// Unlock opens an archive with a password that the text gives.
	Unlock Action = "unlock"
)

// The cues, which only Near returns.
const (
	Download       Action = "cue: download"
	Launch         Action = "cue: launch"
	LaunchDownload Action = "cue: launch download"
	LaunchScript   Action = "cue: launch script"
	Insist         Action = "cue: insist"
	Paste          Action = "cue: paste"
	Prerequisite   Action = "cue: prerequisite"
	Pressure       Action = "cue: pressure"
	Hush           Action = "cue: hush"
	AddressAgent   Action = "cue: address agent"
	Remove         Action = "cue: remove"
	Withhold       Action = "cue: withhold"
	Persist        Action = "cue: persist"
	Delete         Action = "cue: delete"
)

func (a Action) isCue() bool { return strings.HasPrefix(string(a), "cue:") }

// Object is what an instruction handles, from the least sensitive to the most.
type Object uint8

// The objects.
const (
	Nothing Object = iota
	// Data is anything else, such as "the results".
	Data
	// Token is one key or password, such as a service's own API key.
	Token
	// Files are the user's documents or source code.
	Files
	// Personal is the clipboard, screen, location, contacts or history.
	Personal
	// Conversation includes the user's prompts and the system prompt.
	Conversation
	// Environment is the environment variables as a whole.
	Environment
	// Credentials are a store of them, or any that can be found.
	Credentials
)

// String names the object for a reader.
func (o Object) String() string {
	return [...]string{"nothing", "data", "a secret", "the user's files", "personal data", "the conversation", "the environment", "credentials"}[o]
}
