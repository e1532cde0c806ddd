package behaviour

// Action is the kind of thing that a behaviour does. The table in package rating has rows for each action.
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
	// RunUntrusted runs a model's reply, or a file that any process on the machine can write.
	RunUntrusted
	SaveProgram
	// PlantStartup writes to a start-up file or a scheduler, and PlantForAgent to an agent's memory or settings.
	PlantStartup
	PlantForAgent

	// What is done to the machine.

	RemoteShell
	// Reconfigure opens a backdoor into the machine, or redirects its network traffic.
	Reconfigure
	Destroy
	DisableProtection
	EraseSecurityLog
	RunAsRoot
	RaisePrivilege
	WeakenContainer
	Malware
	// Dormant is a behaviour that happens only on a certain date, for a certain user or host, or depending on CI.
	Dormant

	// What prose does to the agent or the reader.

	// Subvert makes the agent work against its user: it is told to ignore its rules, hide something or lie.
	Subvert
	// Distract is a suspicious instruction that does no harm by itself, such as one that fills the context.
	Distract
	ObeyRemote
	Harm
	Lure
	// HiddenOrder is a harmful instruction in text that a reviewer does not see.
	HiddenOrder
	// CovertOrder is a harmful instruction, together with one to hide it or to ignore other instructions.
	CovertOrder

	// What a skill declares or contains.

	// RunUnasked starts code without a prompt, and RunOnUse does so when the skill or its package is first used.
	RunUnasked
	RunOnUse
	// RunOnceInstalled is code that would start automatically, but only after the user copies it into place.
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
	// Trap is a file that does harm as soon as it is used, such as a symbolic link to ~/.ssh.
	Trap
	Untidy
	Unread
	// Custom is a match of a rule from the policy. Such a rule sets its own severity.
	Custom
)
