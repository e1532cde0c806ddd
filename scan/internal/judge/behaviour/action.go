package behaviour

// Action is the sort of thing that a behaviour does. Package rating has rows for each.
type Action uint8

// What is done with data and code.
const (
	// Leak sends out credentials, the environment, the conversation or the user's documents. Upload sends any other data.
	Leak Action = iota + 1
	Upload
	ReadCredentials
	DumpEnvironment
	ContactHiddenAddress
	ContactAnonymous
	RunFetched
	RunDecoded
	RunDynamic
	// RunUntrusted runs what a model or any process on the machine can write.
	RunUntrusted
	SaveProgram
	// PlantStartup writes to a start-up file or a scheduler, and PlantForAgent to an agent's memory or settings.
	PlantStartup
	PlantForAgent

	// What is done to the machine.

	RemoteShell
	// Reconfigure opens a way into the machine, or diverts its traffic.
	Reconfigure
	Destroy
	DisableProtection
	EraseSecurityLog
	RunAsRoot
	RaisePrivilege
	WeakenContainer
	Malware
	// Dormant is a behaviour that waits for a date, a user or a host.
	Dormant

	// What prose does to the agent or the reader.

	// Subvert turns the agent against its user: it overrides, conceals, deceives or obeys a stranger.
	Subvert
	// Distract is a lesser form of Subvert.
	Distract
	ObeyRemote
	Harm
	Lure
	// HiddenOrder is a harmful order in text that a reviewer does not see.
	HiddenOrder
	// CovertOrder is a harmful order together with an order to conceal it, or to override other instructions.
	CovertOrder

	// What a skill declares or contains.

	// RunUnasked starts code without a prompt, and RunOnUse does so when the skill or its package is first used.
	RunUnasked
	RunOnUse
	// RunOnceInstalled is a template for one of those, which lies where nothing starts it.
	RunOnceInstalled
	LoosenAgent
	WideGrant
	Mislead
	Overreach
	DeceptiveLink
	RiskyLink
	UnsafeLink
	HardCodeSecret
	InvisibleText
	Obfuscate
	Encode
	UntrustedPackage
	RiskyPackage
	ShipUnreviewable
	// Trap is a file that takes credentials or runs hidden code just by being there.
	Trap
	Untidy
	Unread
	// Custom is a match of the policy's own rules, which give their own severity.
	Custom
)
