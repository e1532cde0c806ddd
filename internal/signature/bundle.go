package signature

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/org/skillscan-action/internal/system/textfile"
)

// A signature is a Sigstore bundle. It holds a DSSE envelope, whose payload is an in-toto statement that lists the files.
const (
	bundleType    = "application/vnd.dev.sigstore.bundle.v0.3+json"
	payloadType   = "application/vnd.in-toto+json"
	statementType = "https://in-toto.io/Statement/v1"
	predicateType = "https://model_signing/signature/v1.0"
	// earlyPredicateType is what model_signing wrote before its version 1.0.
	earlyPredicateType = "https://model_signing/Digests/v0.1"
)

type bundle struct {
	MediaType string   `json:"mediaType"`
	Material  material `json:"verificationMaterial"`
	Envelope  envelope `json:"dsseEnvelope"`
}

// material names the signer in one of three ways. A single certificate with log entries is a keyless signature.
type material struct {
	PublicKey   *keyHint          `json:"publicKey,omitempty"`
	Chain       *chain            `json:"x509CertificateChain,omitempty"`
	Certificate *certificate      `json:"certificate,omitempty"`
	LogEntries  []json.RawMessage `json:"tlogEntries"`
}

type keyHint struct {
	Hint string `json:"hint"`
}

type chain struct {
	Certificates []certificate `json:"certificates"`
}

type certificate struct {
	DER []byte `json:"rawBytes"`
}

type envelope struct {
	Payload     []byte `json:"payload"`
	PayloadType string `json:"payloadType"`
	Signatures  []seal `json:"signatures"`
}

// seal is an ECDSA signature, encoded in ASN.1.
type seal struct {
	Sig   []byte `json:"sig"`
	KeyID string `json:"keyid"`
}

// signedBytes returns DSSE's pre-authentication encoding, which is what the key signs.
func (e *envelope) signedBytes() []byte {
	return fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(e.PayloadType), e.PayloadType, len(e.Payload), e.Payload)
}

type statement struct {
	Type          string    `json:"_type"`
	Subjects      []subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     manifest  `json:"predicate"`
}

type subject struct {
	Name   string            `json:"name"`
	Digest map[string]string `json:"digest"`
}

type manifest struct {
	Serialization serialization `json:"serialization"`
	Resources     []resource    `json:"resources"`
}

type serialization struct {
	Method        string   `json:"method"`
	HashType      string   `json:"hash_type"`
	AllowSymlinks bool     `json:"allow_symlinks"`
	IgnorePaths   []string `json:"ignore_paths"`
}

type resource struct {
	Name      string `json:"name"`
	Algorithm string `json:"algorithm"`
	Digest    string `json:"digest"`
}

// rootDigest is the SHA-256 of the files' digests, joined in the order of the list.
func (m *manifest) rootDigest() (string, error) {
	root, seen := sha256.New(), map[string]bool{}
	for _, r := range m.Resources {
		digest, err := hex.DecodeString(r.Digest)
		if err != nil || len(digest) != sha256.Size || r.Algorithm != "sha256" {
			return "", fmt.Errorf("it has no SHA-256 digest for %.100q", r.Name)
		}
		if !fs.ValidPath(r.Name) || seen[r.Name] {
			return "", fmt.Errorf("it lists %.100q twice, or outside the folder", r.Name)
		}
		seen[r.Name] = true
		root.Write(digest)
	}
	return hex.EncodeToString(root.Sum(nil)), nil
}

// parsed is a signature that is well formed. Nothing in it has been verified.
type parsed struct {
	bundle
	statement
	// certificates start with the signer's. There are none if the signature only names a key.
	certificates []*x509.Certificate
}

// unsupportedError reports a valid kind of signature that we cannot check.
type unsupportedError string

func (e unsupportedError) Error() string { return string(e) }

func parse(data []byte) (*parsed, error) {
	var p parsed
	if json.Unmarshal([]byte(textfile.Decode(data)), &p.bundle) != nil || p.MediaType != bundleType {
		return nil, errors.New("it is not a Sigstore bundle of version 0.3")
	}
	if len(p.Envelope.Signatures) != 1 || len(p.Envelope.Signatures[0].Sig) == 0 {
		return nil, errors.New("its envelope must hold exactly one signature")
	}
	if p.Envelope.PayloadType != payloadType || json.Unmarshal(p.Envelope.Payload, &p.statement) != nil || p.Type != statementType {
		return nil, errors.New("its envelope does not hold an in-toto statement")
	}
	if err := p.checkManifest(); err != nil {
		return nil, err
	}
	return &p, p.parseCertificates()
}

func (p *parsed) checkManifest() error {
	switch how := p.Predicate.Serialization; {
	case p.PredicateType == earlyPredicateType:
		return unsupportedError("it was made by model_signing before version 1.0")
	case p.PredicateType != predicateType || len(p.Subjects) != 1:
		return errors.New("its statement is not in the form of OpenSSF Model Signing 1.0")
	case how.Method == "shards" || how.HashType == "blake2b" || how.HashType == "blake3":
		return unsupportedError("it hashes the files in shards or with BLAKE, and skillscan checks only SHA-256 of whole files")
	case how.Method != "files" || how.HashType != "sha256":
		return errors.New("it does not say how the files were hashed")
	}
	root, err := p.Predicate.rootDigest()
	if err == nil && root != p.Subjects[0].Digest["sha256"] {
		return errors.New("its list of files does not match its own digest")
	}
	return err
}

func (p *parsed) parseCertificates() error {
	const longestChain = 10
	var listed []certificate
	switch m := p.Material; {
	case m.Chain != nil:
		listed = m.Chain.Certificates
	case m.Certificate != nil:
		listed = []certificate{*m.Certificate}
	case m.PublicKey != nil:
		return nil
	}
	if len(listed) == 0 || len(listed) > longestChain {
		return fmt.Errorf("it must name a public key, or hold 1 to %d certificates", longestChain)
	}
	for _, c := range listed {
		cert, err := x509.ParseCertificate(c.DER)
		if err != nil {
			return errors.New("one of its certificates is damaged")
		}
		p.certificates = append(p.certificates, cert)
	}
	return nil
}
