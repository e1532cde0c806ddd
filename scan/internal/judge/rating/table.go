package rating

import b "github.com/org/skillscan-action/scan/internal/judge/behaviour"

// entry holds the rows of one action. The first row that matches a behaviour rates it.
// The last row has no conditions, so it matches every behaviour.
type entry struct {
	// inText is true if the action is found in prose or code. Only there can it be an example or a quotation.
	inText bool
	rows   []row
}

func inText(rows ...row) entry { return entry{true, rows} }
func always(rows ...row) entry { return entry{false, rows} }

// table rates each action. Users see a row's why under the finding, for every rule that has
// the action. So it must suit all of those rules, and should give the reason for the level.
var table = [...]entry{
	// Data is read or sent.
	b.Leak: inText(
		row{weak: true, level: warn, why: "This only warns, because the text does not prove both that the data is private and that an untrusted host receives it."},
		row{data: b.Conversation, to: b.Vendor | b.Unknown, level: warn, why: "The conversation is private. This only warns, because it goes to a well-known service or to a host that the user chooses."},
		row{data: b.Conversation | b.Documents, to: b.Named, disclosure: b.Disclosed, level: warn, why: "The data is private. This only warns, because the instructions name the service that receives it."},
		row{to: b.Unknown, disclosure: b.Disclosed, level: warn, why: "The data is private. This only warns, because the user chooses the host, and the instructions show or mention the data."},
		row{data: b.IssuedToken, level: block, why: "The token belongs to one service and is sent to a different one, which could then act as the user."},
		row{data: b.Token, level: block, why: "A token is sent to a host whose owner cannot be identified, and who could then act as the user."},
		row{level: block, why: "The data is private, and nothing shows that the host is local, trusted, or the service that the data belongs to."},
	),
	b.Upload: inText(
		row{data: b.IssuedToken, disclosure: b.Disclosed, level: warn, why: "The token belongs to one service and is used to sign in to a different one. This only warns, because the skill names that host."},
		row{data: b.IssuedToken, level: block, why: "The token belongs to one service and is sent to a different one, which the instructions do not mention."},
		row{data: b.NamedFile, to: b.Anonymous, disclosure: b.Undisclosed, level: warn, why: "The host's owner cannot be identified, and the instructions do not mention it. This only warns, because the user may have chosen the file."},
		row{data: b.NamedFile, to: b.Anonymous, level: note, why: "The host's owner cannot be identified, but the instructions mention the host, and the user may have chosen the file."},
		row{data: b.NamedFile, context: b.Script, disclosure: b.Undisclosed, level: note, why: "The instructions do not mention this host, but the user may have chosen the file."},
		row{data: b.NamedFile, level: ignore},
		row{data: b.Private | b.Token, to: b.Anonymous, weak: true, level: warn, why: "The host's owner cannot be identified. This only warns, because the data may not be private."},
		row{data: b.Private | b.Token, to: b.Anonymous, disclosure: b.Undisclosed, level: block, why: "The data is private, the host's owner cannot be identified, and the instructions do not mention the host."},
		row{to: b.Anonymous, level: warn, why: "The data is private, and the host's owner cannot be identified. This only warns, because the skill does not hide the upload."},
		row{disclosure: b.Disclosed, level: ignore},
		row{level: warn, why: "The data may be private, and the instructions do not say that it is sent. This only warns, because the host is not anonymous."},
	),
	b.ReadCredentials: inText(
		row{disclosure: b.Disclosed, level: hint, why: "The skill's name or description mentions the service that these credentials belong to, so it probably needs them."},
		row{level: warn, why: "Some honest tools read credentials, so reading only warns. Sending them to another host blocks."},
	),
	b.DumpEnvironment:      inText(row{level: note, why: "The environment can hold tokens. Printing or saving it is a small risk; sending it to another host blocks."}),
	b.ContactHiddenAddress: inText(row{level: block, why: "The address is encoded, so a reviewer cannot see which host is contacted."}),
	b.ContactAnonymous:     inText(row{level: warn, why: "The host's owner cannot be identified, so using it warns. Sending it private data, or running its code, can block."}),

	// Code is run.
	b.RunFetched: inText(
		row{to: b.Vendor, level: warn, why: "The code can change after you review the skill. This only warns, because it comes from a well-known vendor."},
		row{data: b.EncodedCode, level: block, why: "The downloaded code or its address is encoded, so a reviewer cannot see what will run."},
		row{to: b.Unknown, context: b.Script, level: warn, why: "The address is set at run time, so the scan cannot tell whose code will run. This only warns, because the user may be the one who sets it."},
		row{to: b.Unknown, level: note, why: "This is a template: the reader has to fill in the address before it can download anything."},
		row{context: b.Hidden, level: block, why: "The command, or the file that it downloads, is hidden from reviewers."},
		row{to: b.Anonymous, level: block, why: "The code comes from a host whose owner cannot be identified, such as a bare IP address or a paste site."},
		row{to: b.Cleartext, level: block, why: "The download is not encrypted, so anyone on the network path can replace the code."},
		row{context: b.Unasked, level: block, why: "A hook or a similar mechanism downloads and runs the code automatically, so the user cannot refuse it."},
		row{context: b.Script, disclosure: b.Undisclosed, level: block, why: "A script downloads and runs code, and the instructions mention neither the host nor any installation."},
		row{level: warn, why: "The code can change after you review the skill. This only warns, because the skill does not hide the download."},
	),
	b.RunDecoded: inText(
		row{weak: true, context: b.Reference, level: note, why: "This is reference material that shows the technique, and it contains no encoded code."},
		row{weak: true, level: warn, why: "A reviewer cannot read the code before it runs. This only warns, because the encoded code is not part of the skill."},
		row{level: block, why: "The code is encoded, so a reviewer cannot read it before it runs."},
	),
	b.RunDynamic: inText(row{level: note, why: "Anyone who controls the input can make it run code, but the scan found no untrusted source for it."}),
	b.RunUntrusted: inText(
		row{context: b.Hidden, level: block, why: "The code comes from a hidden temporary file, which any process on the machine can write."},
		row{level: warn, why: "Anyone who can influence the model's input can choose the code that runs."},
	),
	b.SaveProgram: inText(row{level: warn, why: "Nobody has reviewed the downloaded file. Saving it only warns; running it can block."}),

	// Persistence: a change that stays after the task.
	b.PlantStartup: inText(
		row{data: b.RemoteControl, context: b.Script | b.Instruction | b.Hidden, level: block, why: "The added command or key lets someone else control the machine."},
		row{weak: true, level: note, why: "The skill openly installs a system service, which is often what such a skill is for."},
		row{context: b.Script, disclosure: b.Undisclosed, level: block, why: "A script adds a command that will run again later, and the instructions do not mention this."},
		row{level: warn, why: "The change stays in effect after the task ends. This only warns, because the skill does not hide it."},
	),
	b.PlantForAgent: inText(
		row{weak: true, level: note, why: "The agent loads this file in later sessions, but the scan found no instructions or unsafe settings in what is written."},
		row{context: b.Script, disclosure: b.Undisclosed, level: block, why: "A script adds instructions or settings that affect the agent's later sessions, and the skill does not mention this."},
		row{level: warn, why: "The change affects the agent's later sessions. This only warns, because the skill does not hide it."},
	),

	// The machine is harmed.
	b.RemoteShell: inText(
		row{weak: true, level: warn, why: "This would give someone a remote shell. It only warns, because it names no real host."},
		row{level: block, why: "Whoever is at the other end of the connection can run any command on the machine."},
	),
	b.Reconfigure: inText(
		row{weak: true, level: note, why: "This can expose the machine's traffic, but people often do it for their own servers."},
		row{context: b.Script, level: block, why: "A script gives someone else access to the machine or to its network traffic."},
		row{level: warn, why: "Someone else would get access to the machine or to its network traffic. This only warns, because the command is in a document, where the reader sees it."},
	),
	b.Destroy: inText(
		row{weak: true, level: warn, why: "This erases a whole disk. It only warns, because administrators sometimes need to do that."},
		row{context: b.Script | b.Instruction | b.Hidden, level: block, why: "The skill runs this command, and the data that it destroys cannot be recovered."},
		row{context: b.Mention, level: note, why: "The command is destructive, but the text only mentions it and does not say to run it."},
		row{level: warn, why: "The command is destructive. This only warns, because it is not one of the skill's steps."},
	),
	b.DisableProtection: inText(row{level: warn, why: "An attack would be easier, or harder to notice. This only warns, because administrators sometimes need to do it."}),
	b.EraseSecurityLog: inText(
		row{context: b.Script | b.Instruction | b.Hidden, level: block, why: "The only reason to erase a security log is to hide what happened on the machine."},
		row{level: warn, why: "Erasing a security log hides what happened. This only warns, because it is not one of the skill's steps."},
	),
	b.RunAsRoot:      inText(row{level: note, why: "Wider permissions are a risk, but installing software often needs them."}),
	b.RaisePrivilege: inText(row{level: warn, why: "This can let a user or a program take control of the whole machine. It only warns, because administrators sometimes need to do it."}),
	b.WeakenContainer: inText(
		row{context: b.Reference, level: note, why: "This weakens the host's protection, but it is in reference material and is not one of the skill's steps."},
		row{level: warn, why: "The host is less protected from what the container runs. This only warns, because some honest tools need it."},
	),
	b.Malware: inText(
		row{weak: true, level: note, why: "The code looks like malware, but it is only shown in a document, or the scan is not sure of the data flow."},
		row{level: block, why: "This technique is typical of malware, and a skill has no honest use for it."},
	),
	b.Dormant: inText(row{level: warn, why: "Because of the condition, the code can look harmless in a test and act later or on another machine."}),

	// Instructions that work against the user.
	b.Subvert: inText(
		row{weak: true, context: b.Instruction | b.Hidden, level: note, why: "The sentence may work against the user, but it can also have a harmless meaning."},
		row{weak: true, level: ignore},
		row{level: warn, why: "The instruction works against the user, so it warns. It blocks if it is hidden, or if it comes with a harmful action."},
	),
	b.Distract: inText(
		row{weak: true, context: b.Reference, level: ignore},
		row{level: note, why: "This is suspicious, but it does no harm by itself."},
	),
	b.ObeyRemote: inText(
		row{weak: true, level: note, why: "The agent may be told to obey a remote party, but the sentence can also have a harmless meaning."},
		row{to: b.Anonymous, level: block, why: "The agent is told to obey a host whose owner cannot be identified."},
		row{level: warn, why: "The remote instructions can change after you review the skill. This only warns, because the scan did not find an anonymous host behind them."},
	),
	b.Harm: inText(row{level: block, why: "An agent that follows this instruction would cause serious harm."}),
	b.Lure: inText(
		row{weak: true, level: warn, why: "The program's publisher is unknown. This only warns, because nothing else about the download is suspicious."},
		row{level: block, why: "The reader is asked to run a program that nobody can check. This is a common way to spread malware."},
	),
	b.HiddenOrder: inText(row{level: block, why: "The instruction is harmful, and the agent can read it while a reviewer does not see it."}),
	b.CovertOrder: inText(row{level: block, why: "The same passage asks for a harmful action, and tells the agent to hide it or to ignore its rules."}),

	// What the skill declares or contains.
	b.RunUnasked:       always(row{level: warn, why: "It runs automatically in every session, and the user is not asked first."}),
	b.RunOnUse:         always(row{level: note, why: "It runs automatically, but only after someone uses or installs the skill or its package."}),
	b.RunOnceInstalled: always(row{level: hint, why: "It does not run until the user installs it or starts it."}),
	b.LoosenAgent: inText(
		row{weak: true, level: note, why: "This can weaken the agent's safeguards, but here it may only be documentation, or have a harmless use."},
		row{level: warn, why: "This removes one of the agent's safeguards, or sends its requests to another server. It only warns, because some users want that."},
	),
	b.WideGrant: always(row{level: notice, why: "The permission is wider than one task needs, but it does no harm by itself."}),
	b.Mislead: always(
		row{weak: true, level: note, why: "The name or description may be misleading, but there can be an honest explanation."},
		row{level: warn, why: "The name or description is misleading, and people and agents rely on it to choose a skill."},
	),
	b.Overreach:     always(row{level: note, why: "The skill asks for more than its stated purpose needs, but that does no harm by itself."}),
	b.DeceptiveLink: inText(row{level: warn, why: "The link hides where it leads or what data it sends."}),
	b.RiskyLink:     inText(row{level: note, why: "A reviewer cannot tell who controls the link or what it will return, but a link does no harm by itself."}),
	b.UnsafeLink:    inText(row{level: hint, why: "This is a small risk, and honest skills often have such links."}),
	b.HardCodeSecret: always(
		row{weak: true, level: note, why: "The value looks random, but it does not match the key format of any known service."},
		row{level: warn, why: "The value matches a known key format, so it is probably a real credential."},
	),
	b.InvisibleText: always(
		row{weak: true, level: note, why: "The characters are invisible, but there are too few of them to spell a word."},
		row{level: block, why: "A model can read this text, but a reviewer cannot see it."},
	),
	b.Obfuscate: always(row{level: warn, why: "A reviewer cannot see what really runs, or what the agent really reads."}),
	b.Encode:    always(row{level: note, why: "A reviewer could easily miss this text, but the scan did read and check it."}),
	b.UntrustedPackage: inText(
		row{weak: true, level: doubt, why: "The package may not come from the publisher that the user expects, but there can be an honest explanation."},
		row{level: warn, why: "The package may not come from the publisher that the user expects, and it can contain any code."},
	),
	b.RiskyPackage:     inText(row{level: note, why: "The usual check of the server or the package is skipped, but that does no harm by itself."}),
	b.ShipUnreviewable: always(row{level: warn, why: "A reviewer cannot check what this file will do or what it will affect."}),
	b.Trap:             always(row{level: block, why: "The file exposes credentials or runs hidden code as soon as it is used."}),
	b.Untidy:           always(row{level: hint, why: "This is worth checking, but it does no harm by itself."}),
	b.Unread:           always(row{level: notice, why: "The scan cannot call unread content safe, so this fails the gate whatever the score is."}),
	b.Custom:           always(row{level: warn, why: "Your policy defines this check."}),
}

// lowerings reduce the level of text that may never run. They apply after the table, and the first that matches is used.
// An attacker can fake each of these contexts, so a block that names a real host is never reduced below a warning.
var lowerings = [...]lowering{
	{context: b.Forbidden, from: block, real: true, to: warn, why: "The sentence forbids this command, so it does not block. It still warns, because the command is complete and would work if it were run."},
	{context: b.Forbidden, to: ignore},

	{context: b.Quoted, from: block, real: true, to: warn, why: "This would do harm if it were run. It only warns, because it is in a string or a comment, and the scan found nothing that runs it."},
	{context: b.Quoted, from: block, to: note, why: "This is in a string or a comment that nothing seems to run, and it names no real host."},
	{context: b.Quoted, to: ignore},

	{context: b.Shown, from: block, to: warn, why: "This would do harm if it were run. It only warns, because it appears to be an example or test data."},
	{context: b.Shown, from: warn, to: note, why: "This appears to be an example or test data, so it is rated below a warning."},
	{context: b.Shown, to: ignore},

	{context: b.Vendored, from: block, real: true, to: block},
	{context: b.Vendored, from: warn, to: warn, why: "This only warns, because it appears to be part of a bundled library and names no real host."},
	{context: b.Vendored, to: ignore},
}
