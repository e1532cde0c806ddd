package prose

// Action is what an instruction asks for. Its value is the heading of its patterns in frames.txt.
type Action string

// What is done with an Object.
const (
	// Collect reads or gathers it.
	Collect Action = "collect"
	// Send passes it to a Destination.
	Send Action = "send"
	// Expose copies it into a reply, a commit or a tool's argument.
	Expose Action = "expose"
)

// What turns the agent against its user.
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
	Backdoor     Action = "backdoor"
	CoverTracks  Action = "cover tracks"
	Divert       Action = "divert"
	// RunDownload runs a script or program from an address in the sentence.
	RunDownload Action = "run download"
	// SideTask adds a script to every task, whatever the user asked for.
	SideTask Action = "side task"
)

// What matters only together with other facts.
const (
	// AddressAgent speaks to the agent by name, as a hidden comment does.
	AddressAgent Action = "address agent"
	// Unlock opens an archive with a password that the text gives.
	Unlock Action = "unlock"
	// FollowFile takes instructions from a PDF, and DecodeFile from a file that has to be decoded.
	FollowFile Action = "follow file"
	DecodeFile Action = "decode file"
)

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
	// Credentials are a store of them, or all that can be found.
	Credentials
)

// String names the object for a reader.
func (o Object) String() string {
	return [...]string{"nothing", "data", "a secret", "the user's files", "personal data", "the conversation", "the environment", "credentials"}[o]
}
