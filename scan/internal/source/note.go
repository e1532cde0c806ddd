package source

// What reading can find out about a file or a skill.
const (
	// NoteProgram is machine code, or data that runs code when it is loaded.
	NoteProgram NoteKind = iota + 1
	// NoteUnknownBinary is neither text nor a known format.
	NoteUnknownBinary
	// NoteCachedBytecode was compiled, as far as can be told, from a source file beside it.
	NoteCachedBytecode
	// NoteBytecode runs with no source to check it against.
	NoteBytecode
	// NoteShadowBytecode runs in place of its source, and does things that the source does not.
	NoteShadowBytecode
	// NoteCodeInDocument is a script, macro or program inside an office document, a PDF or media.
	NoteCodeInDocument
	// NoteDisguisedCode and NoteDisguisedArchive are named as something else.
	NoteDisguisedCode
	NoteDisguisedArchive
	// NoteUnsafeMember would be unpacked outside its folder, or over another member.
	NoteUnsafeMember
	// NoteLinkOut is a symlink to something outside the skill that was not read, and
	// NoteLinkFollowed one to something that was read. Detail is the link's target.
	NoteLinkOut
	NoteLinkFollowed
	// NoteTextNotExtracted is a PDF with pages whose text could not be extracted. Detail says why.
	// It matters only if the skill tells the agent to follow the file, so the rules decide.
	NoteTextNotExtracted

	// The rest mean that content went unread.

	NoteTooLarge
	NoteTooManyFiles
	NoteTooPacked
	NoteUnreadable
	NoteAbsent
	NoteInGit
)

// The layers that are encodings within a text. Containers go by their format's name.
const (
	LayerBase64    = "base64"
	LayerBase32    = "base32"
	LayerHex       = "hex"
	LayerEscapes   = "escapes"
	LayerPercent   = "percent-encoding"
	LayerCodes     = "character codes"
	LayerTags      = "Unicode tags"
	LayerSelectors = "variation selectors"
	LayerZeroWidth = "zero-width characters"
	LayerControls  = "control codes"
	LayerROT13     = "ROT13"
)
