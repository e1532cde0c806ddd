// Package signature creates and verifies skill.oms.sig, a signature in the OpenSSF Model
// Signing format. It does no network I/O.
package signature

import (
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/org/skillscan-action/scan/report"
)

// FileName is the signature's name, at the top of the folder that it covers.
const FileName = "skill.oms.sig"

// largestSignature limits the size of a signature file. It is enough for about 70,000 files.
const largestSignature = 16 << 20

// Status says how far a signature can be trusted.
type Status = report.SignatureStatus

// Package report describes each status.
const (
	Verified  = report.SignatureVerified
	Untrusted = report.SignatureUntrusted
	Modified  = report.SignatureModified
	Invalid   = report.SignatureInvalid
	Absent    = report.SignatureAbsent
)

// Result is the outcome for one folder. Its strings may contain untrusted text from the skill.
type Result struct {
	Status Status `json:"status"`
	// Reason says why the status is not Verified.
	Reason string `json:"reason,omitempty"`
	// Signer is the subject of a trusted certificate, or the start of a trusted key's SHA-256. It is empty for anyone else.
	Signer string `json:"signer,omitempty"`
	// Changed, Added and Missing are the files that differ from the signature's list.
	Changed []string `json:"changed,omitempty"`
	Added   []string `json:"added,omitempty"`
	Missing []string `json:"missing,omitempty"`
	// Ignored are the files under paths that the signature excludes. They are not signed, so
	// anyone could have changed them.
	Ignored []string `json:"ignored,omitempty"`
}

// Verify checks a folder against its signature. Certificates must be valid at the time now.
// The folder must keep symlinks from leading out of it, as os.Root does.
func Verify(folder fs.FS, signers Signers, now time.Time) Result {
	info, err := fs.Lstat(folder, FileName)
	if errors.Is(err, fs.ErrNotExist) {
		return Result{Status: Absent, Reason: "there is no " + FileName}
	}
	var signature *parsed
	if err != nil || !info.Mode().IsRegular() {
		err = errors.New("it is not a file that can be read")
	} else {
		signature, err = read(folder)
	}
	var result Result
	var distrust string
	if err == nil {
		result.Signer, distrust, err = signature.identify(signers, now)
	}
	if _, ok := errors.AsType[unsupportedError](err); ok {
		return Result{Status: Untrusted, Reason: FileName + " cannot be checked: " + err.Error()}
	} else if err != nil {
		return Result{Status: Invalid, Reason: FileName + " is invalid: " + err.Error()}
	}
	result.compare(folder, &signature.Predicate)
	switch differences := result.differences(); {
	case differences != "":
		result.Status, result.Reason = Modified, "the files differ from the signature: "+differences
	case distrust != "":
		result.Status, result.Reason = Untrusted, distrust
	case slices.ContainsFunc(result.Ignored, func(name string) bool { return strings.EqualFold(name, "SKILL.md") }):
		result.Status, result.Reason = Untrusted, "the signature does not cover SKILL.md"
	default:
		result.Status = Verified
	}
	return result
}

func read(folder fs.FS) (*parsed, error) {
	file, err := folder.Open(FileName)
	if err != nil {
		return nil, errors.New("it cannot be opened")
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, largestSignature+1))
	if err != nil || len(data) > largestSignature {
		return nil, fmt.Errorf("it cannot be read, or is larger than %d MiB", largestSignature>>20)
	}
	return parse(data)
}

// differences names the first file of each list.
func (r *Result) differences() string {
	var parts []string
	describe := func(names []string, what string) {
		if len(names) == 1 {
			parts = append(parts, what+" "+names[0])
		} else if len(names) > 1 {
			parts = append(parts, fmt.Sprintf("%s %s and %d more", what, names[0], len(names)-1))
		}
	}
	describe(r.Changed, "changed")
	describe(r.Added, "added")
	describe(r.Missing, "missing")
	return strings.Join(parts, "; ")
}

var errForged = errors.New("its list of files was not signed by the key that it names")

const (
	noSigners   = "no trusted signer was given"
	otherSigner = "it was not signed by a trusted signer"
)

// identify returns the trusted signer, or else the reason why there is none. An error means
// that the signature is invalid.
func (p *parsed) identify(signers Signers, now time.Time) (signer, distrust string, err error) {
	if len(p.certificates) == 0 {
		return p.identifyByKey(signers)
	}
	leaf := p.certificates[0]
	key, err := signingKey(leaf.PublicKey)
	switch {
	case err != nil:
		return "", "", err
	case !p.Envelope.isSignedBy(key):
		return "", "", errForged
	case signers.keys[hintOf(key)] != nil:
		return keyName(hintOf(key)), "", nil
	case p.Material.Certificate != nil && len(p.Material.LogEntries) > 0:
		return "", "it is a keyless Sigstore signature, and skillscan does not check Sigstore's transparency log", nil
	case signers.roots == nil: // package x509 would use the system's roots
		return "", noSigners, nil
	}
	if distrust = p.checkChain(signers.roots, now); distrust != "" {
		return "", distrust, nil
	}
	return leaf.Subject.String(), "", nil
}

func (p *parsed) identifyByKey(signers Signers) (signer, distrust string, err error) {
	// The hint is not signed, and early signatures have none, so every key is tried.
	for hint, key := range signers.keys {
		if p.Envelope.isSignedBy(key) {
			return keyName(hint), "", nil
		}
	}
	switch {
	case signers.keys[p.Material.PublicKey.Hint] != nil:
		return "", "", errForged
	case signers.roots == nil:
		return "", noSigners, nil
	case len(signers.keys) == 0:
		return "", "it was signed with a key and no certificate, and no trusted public key was given", nil
	}
	return "", otherSigner, nil
}

func keyName(hint string) string { return "key " + hint[:16] }

// checkChain returns why the certificates do not lead to a trusted root, or "".
func (p *parsed) checkChain(roots *x509.CertPool, now time.Time) string {
	leaf, issuers := p.certificates[0], x509.NewCertPool()
	for _, issuer := range p.certificates[1:] {
		issuers.AddCert(issuer)
	}
	_, err := leaf.Verify(x509.VerifyOptions{Roots: roots, Intermediates: issuers, CurrentTime: now, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning}})
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	maySign := leaf.KeyUsage&x509.KeyUsageDigitalSignature != 0 || slices.Contains(leaf.ExtKeyUsage, x509.ExtKeyUsageCodeSigning)
	switch {
	case isInvalid && invalid.Reason == x509.Expired:
		return fmt.Sprintf("a certificate in it is valid only from %s to %s", invalid.Cert.NotBefore.Format(time.DateOnly), invalid.Cert.NotAfter.Format(time.DateOnly))
	case isInvalid && invalid.Reason == x509.IncompatibleUsage, err == nil && !maySign:
		return "its certificate is not meant for signing code"
	case err != nil:
		return otherSigner
	}
	return ""
}
