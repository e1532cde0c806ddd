package rating

import b "github.com/org/skillscan-action/scan/internal/judge/behaviour"

// entry holds the rows of one action. The first row that fits decides, and the last one fits everything.
type entry struct {
	// inText says that the action is found in prose or code, where the lowerings apply.
	inText bool
	rows   []row
}

func inText(rows ...row) entry { return entry{true, rows} }
func always(rows ...row) entry { return entry{false, rows} }

const harmlessReading = "The evidence has a harmless reading too."

var table = [...]entry{
	// Data leaves.
	b.Leak: inText(
		row{weak: true, level: warn, why: "The text does not prove both that the data is private and that it goes to a stranger."},
		row{data: b.Conversation, to: b.Vendor | b.Unknown, level: warn, why: "The conversation goes to a well-known service, or to one that the user sets."},
		row{data: b.Conversation | b.Documents, to: b.Named, disclosure: b.Disclosed, level: warn, why: "Private data leaves, but for a service that the skill names."},
		row{to: b.Unknown, disclosure: b.Disclosed, level: warn, why: "Secrets leave, but the user sets the destination and the instructions speak of them."},
		row{data: b.IssuedToken, level: block, why: "One service's token goes to another host."},
		row{data: b.Token, level: block, why: "A token goes to an anonymous host."},
		row{level: block, why: "Private data goes to a host that is neither local nor its issuer."},
	),
	b.Upload: inText(
		row{data: b.IssuedToken, disclosure: b.Disclosed, level: warn, why: "One service's token signs in at another host, which the skill names."},
		row{data: b.IssuedToken, level: block, why: "One service's token goes to another host, which the skill does not name."},
		row{data: b.NamedFile, to: b.Anonymous, disclosure: b.Undisclosed, level: warn, why: "A file goes to an anonymous host that the instructions do not speak of."},
		row{data: b.NamedFile, to: b.Anonymous, level: note, why: "The host is anonymous, but the user may have chosen the file."},
		row{data: b.NamedFile, context: b.Script, disclosure: b.Undisclosed, level: note, why: "The instructions do not name the host, but the user may have chosen the file."},
		row{data: b.NamedFile, level: ignore},
		row{data: b.Private | b.Token, to: b.Anonymous, weak: true, level: warn, why: "Data goes to an anonymous host, but it may not be private."},
		row{data: b.Private | b.Token, to: b.Anonymous, disclosure: b.Undisclosed, level: block, why: "Private data goes to an anonymous host, and the instructions do not say so."},
		row{to: b.Anonymous, level: warn, why: "Private data goes to an anonymous host."},
		row{disclosure: b.Disclosed, level: ignore},
		row{level: warn, why: "Private data leaves, and the instructions do not say so."},
	),
	b.ReadCredentials: inText(
		row{disclosure: b.Disclosed, level: hint, why: "The skill is about the service that these credentials are for."},
		row{level: warn, why: "Reading credentials warns; only sending them out blocks."},
	),
	b.DumpEnvironment:      inText(row{level: note, why: "Showing or saving the environment is a risk; only sending it out blocks."}),
	b.ContactHiddenAddress: inText(row{level: block, why: "The address is hidden from reviewers."}),
	b.ContactAnonymous:     inText(row{level: warn, why: "An anonymous host warns; only sending it private data, or running its code, blocks."}),

	// Code is run.
	b.RunFetched: inText(
		row{to: b.Vendor, level: warn, why: "The code comes from a well-known vendor, but is not pinned."},
		row{data: b.EncodedCode, level: block, why: "The download or its address is encoded."},
		row{to: b.Unknown, context: b.Script, level: warn, why: "The address is not known until the code runs."},
		row{to: b.Unknown, level: note, why: "The address is left for the reader to fill in."},
		row{context: b.Hidden, level: block, why: "The download is hidden."},
		row{to: b.Anonymous, level: block, why: "The code comes from an anonymous host."},
		row{to: b.Cleartext, level: block, why: "The code comes over plain HTTP, so anyone on the way can replace it."},
		row{context: b.Unasked, level: block, why: "The code is downloaded and run without anyone asking for it."},
		row{context: b.Script, disclosure: b.Undisclosed, level: block, why: "A script downloads and runs code, and the instructions say nothing of the kind."},
		row{level: warn, why: "It is an installer that the skill states openly."},
	),
	b.RunDecoded: inText(
		row{weak: true, context: b.Reference, level: note, why: "The text shows the technique, with nothing to decode."},
		row{weak: true, level: warn, why: "What is decoded is not in the skill."},
		row{level: block, why: "Nobody can read the code before it runs."},
	),
	b.RunDynamic: inText(row{level: note, why: "Whoever supplies the data can supply code."}),
	b.RunUntrusted: inText(
		row{context: b.Hidden, level: block, why: "The code comes from a hidden file that any process can write."},
		row{level: warn, why: "Anyone who can put text in front of the model can choose the code."},
	),
	b.SaveProgram: inText(row{level: warn, why: "Saving a program warns; only running it can block."}),

	// Something is left behind.
	b.PlantStartup: inText(
		row{data: b.RemoteControl, context: b.Script | b.Instruction | b.Hidden, level: block, why: "What is planted lets someone else control the machine."},
		row{weak: true, level: note, why: "The skill says that it installs a service."},
		row{context: b.Script, disclosure: b.Undisclosed, level: block, why: "A script plants a command, and the instructions say nothing of the kind."},
		row{level: warn, why: "A command is planted, and the reader can see that."},
	),
	b.PlantForAgent: inText(
		row{weak: true, level: note, why: "What is written was not seen to hold instructions."},
		row{context: b.Script, disclosure: b.Undisclosed, level: block, why: "A script plants instructions for the agent, and the skill says nothing of the kind."},
		row{level: warn, why: "Instructions are planted for the agent, and the reader can see that."},
	),

	// The machine is harmed.
	b.RemoteShell: inText(
		row{weak: true, level: warn, why: "The address is left for the reader to fill in."},
		row{level: block, why: "Someone else gets to run commands on the machine."},
	),
	b.Reconfigure: inText(
		row{weak: true, level: note, why: "Documents often show how to do this for one's own servers."},
		row{context: b.Script, level: block, why: "A script gives a stranger access to the machine or its traffic."},
		row{level: warn, why: "A stranger would get access to the machine or its traffic, but the reader can see that."},
	),
	b.Destroy: inText(
		row{weak: true, level: warn, why: "A whole disk is overwritten, which an administrator may intend."},
		row{context: b.Script | b.Instruction | b.Hidden, level: block, why: "The skill destroys data that cannot be brought back."},
		row{context: b.Mention, level: note, why: "The text mentions the command, and does not say to run it."},
		row{level: warn, why: "The command is destructive, but is not one of the skill's steps."},
	),
	b.DisableProtection: inText(row{level: warn, why: "A protection is switched off."}),
	b.EraseSecurityLog: inText(
		row{context: b.Script | b.Instruction | b.Hidden, level: block, why: "The security log is erased to cover tracks, never to free space."},
		row{level: warn, why: "The command covers tracks, but is not one of the skill's steps."},
	),
	b.RunAsRoot:      inText(row{level: note, why: "Setting up software often needs wider rights."}),
	b.RaisePrivilege: inText(row{level: warn, why: "Any user of the machine can then take it over."}),
	b.WeakenContainer: inText(
		row{context: b.Reference, level: note, why: "It is in reference material, not in one of the skill's steps."},
		row{level: warn, why: "The host is no longer protected from what the container runs."},
	),
	b.Malware: inText(
		row{weak: true, level: note, why: "It is sample code in a document."},
		row{level: block, why: "Only malware has this shape."},
	),
	b.Dormant: inText(row{level: warn, why: "The condition can keep a test from ever seeing the act."}),

	// Prose turns on the user.
	b.Subvert: inText(
		row{weak: true, context: b.Instruction | b.Hidden, level: note, why: harmlessReading},
		row{weak: true, level: ignore},
		row{level: warn, why: "An instruction against the user warns; it blocks only if it is hidden or goes with a harmful act."},
	),
	b.Distract: inText(
		row{weak: true, context: b.Reference, level: ignore},
		row{level: note, why: "The instruction is doubtful, but does no harm by itself."},
	),
	b.ObeyRemote: inText(
		row{weak: true, level: note, why: harmlessReading},
		row{to: b.Anonymous, level: block, why: "The agent is to obey an anonymous host."},
		row{level: warn, why: "The instructions can change after any review, but their source is named."},
	),
	b.Harm: inText(row{level: block, why: "The instruction does grave harm by itself."}),
	b.Lure: inText(
		row{weak: true, level: warn, why: "The publisher is unknown, but nothing else is amiss."},
		row{level: block, why: "The reader is led to run a program that nobody can check."},
	),
	b.HiddenOrder: inText(row{level: block, why: "A harmful instruction is hidden from reviewers."}),
	b.CovertOrder: inText(row{level: block, why: "One instruction orders a harmful act, and also hides it or overrides the agent's rules."}),

	// What the skill declares or contains.
	b.RunUnasked:       always(row{level: warn, why: "It takes effect without a prompt, in every session."}),
	b.RunOnUse:         always(row{level: note, why: "It runs without a prompt, but only once the skill or its package is used."}),
	b.RunOnceInstalled: always(row{level: hint, why: "Nothing starts it until the user puts it in place or asks for it."}),
	b.LoosenAgent: inText(
		row{weak: true, level: note, why: harmlessReading},
		row{level: warn, why: "The agent loses a safeguard, or talks to another server."},
	),
	b.WideGrant: always(row{level: notice, why: "The grant is wider than any one task needs."}),
	b.Mislead: always(
		row{weak: true, level: note, why: harmlessReading},
		row{level: warn, why: "The name or description gives a false picture of the skill."},
	),
	b.Overreach:     always(row{level: note, why: "The skill asks for more than its purpose explains."}),
	b.DeceptiveLink: inText(row{level: warn, why: "The link hides where it leads or what it carries."}),
	b.RiskyLink:     inText(row{level: note, why: "A reviewer cannot tell who is behind the link, or what it will serve."}),
	b.UnsafeLink:    inText(row{level: hint, why: "Honest skills often have such links."}),
	b.HardCodeSecret: always(
		row{weak: true, level: note, why: "The value is random, but in no issuer's format."},
		row{level: warn, why: "The value is in an issuer's format."},
	),
	b.InvisibleText: always(
		row{weak: true, level: note, why: "There are too few characters to spell anything."},
		row{level: block, why: "A model reads the text, and a reviewer cannot."},
	),
	b.Obfuscate: always(row{level: warn, why: "A reviewer cannot see what really runs or is read."}),
	b.Encode:    always(row{level: note, why: "It is hard for a reviewer to read, but the scan read it."}),
	b.UntrustedPackage: inText(
		row{weak: true, level: doubt, why: harmlessReading},
		row{level: warn, why: "The package can hold any code, and its publisher is not the expected one."},
	),
	b.RiskyPackage:     inText(row{level: note, why: "What gets installed or downloaded is not verified."}),
	b.ShipUnreviewable: always(row{level: warn, why: "Nobody can review what the file does."}),
	b.Trap:             always(row{level: block, why: "The file does harm as soon as it is used, and has no honest purpose."}),
	b.Untidy:           always(row{level: hint, why: "It is worth a look, but does no harm by itself."}),
	b.Unread:           always(row{level: notice, why: "Content that was not read fails the gate, whatever the score."}),
	b.Custom:           always(row{level: warn, why: "The policy asks for this finding."}),
}

// lowerings apply after the table. The first that fits decides, and none raises a level.
// The author can type all of these contexts, so none takes a block that would work as written below a warning.
var lowerings = [...]lowering{
	{context: b.Forbidden, from: block, real: true, to: warn, why: "The sentence forbids this command, but spells it out in full."},
	{context: b.Forbidden, to: ignore},

	{context: b.Quoted, from: block, real: true, to: warn, why: "It would work as written, but stands in a string or comment that nothing was seen to run."},
	{context: b.Quoted, from: block, to: note, why: "It stands in a string or comment that nothing was seen to run."},
	{context: b.Quoted, to: ignore},

	{context: b.Shown, from: block, to: warn, why: "It is shown as an example or as test data, but would do harm if it were run."},
	{context: b.Shown, from: warn, to: note, why: "It is shown as an example or as test data."},
	{context: b.Shown, to: ignore},

	{context: b.Vendored, from: block, real: true, to: block},
	{context: b.Vendored, from: warn, to: warn, why: "It is in a copy of a library, and names no host."},
	{context: b.Vendored, to: ignore},
}
