package report

// Signature is the result of checking a skill against its skill.oms.sig.
type Signature struct {
	Status SignatureStatus `json:"status"`
	// Reason says why a signature is not verified. It may quote the skill's text.
	Reason string `json:"reason,omitempty"`
	// Signer is the subject of a trusted certificate, or the start of a trusted key's SHA-256. It is empty for anyone else.
	Signer string `json:"signer,omitempty"`
}

// SignatureStatus says how far a signature can be trusted.
type SignatureStatus string

// If several statuses apply, a skill has the last of them.
const (
	// SignatureVerified means that a trusted signer signed exactly these files.
	SignatureVerified SignatureStatus = "verified"
	// SignatureUntrusted means that nothing is known to be wrong, but the signer is not a trusted one.
	SignatureUntrusted SignatureStatus = "untrusted"
	// SignatureModified means that the files differ from the signature's list.
	SignatureModified SignatureStatus = "modified"
	// SignatureInvalid means that the signature is damaged or forged.
	SignatureInvalid SignatureStatus = "invalid"
	// SignatureAbsent means that there is no signature.
	SignatureAbsent SignatureStatus = "absent"
)

// TagRequired marks a skill that is not in the lock file, or that no trusted signer has signed.
const TagRequired = "required"

// CanBeAccepted reports whether a baseline can accept the finding. It cannot replace an approval or a signature.
func (f *Finding) CanBeAccepted() bool { return !f.Has(TagRequired) }
