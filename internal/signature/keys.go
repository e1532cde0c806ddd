package signature

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	_ "crypto/sha512" // for crypto.SHA384 and crypto.SHA512
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/org/skillscan-action/internal/system/textfile"
)

// hashFor returns the hash that goes with a key, if the format allows its curve.
func hashFor(key *ecdsa.PublicKey) (hash crypto.Hash, ok bool) {
	switch key.Curve {
	case elliptic.P256():
		return crypto.SHA256, true
	case elliptic.P384():
		return crypto.SHA384, true
	case elliptic.P521():
		return crypto.SHA512, true
	}
	return 0, false
}

var errKeyType = errors.New("the key is not ECDSA on P-256, P-384 or P-521, as OpenSSF Model Signing requires")

func signingKey(key crypto.PublicKey) (*ecdsa.PublicKey, error) {
	if key, isECDSA := key.(*ecdsa.PublicKey); isECDSA {
		if _, ok := hashFor(key); ok {
			return key, nil
		}
	}
	return nil, errKeyType
}

// digestFor hashes the bytes that a key signs. The key must come from signingKey.
func (e *envelope) digestFor(key *ecdsa.PublicKey) (crypto.Hash, []byte) {
	kind, _ := hashFor(key)
	hash := kind.New()
	hash.Write(e.signedBytes())
	return kind, hash.Sum(nil)
}

func (e *envelope) isSignedBy(key *ecdsa.PublicKey) bool {
	_, digest := e.digestFor(key)
	return ecdsa.VerifyASN1(key, digest, e.Signatures[0].Sig)
}

// hintOf returns a key's hint, which is how the format identifies it: the SHA-256 of its PEM form.
func hintOf(key *ecdsa.PublicKey) string {
	der, _ := x509.MarshalPKIXPublicKey(key) // it fails only for other curves
	sum := sha256.Sum256(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
	return hex.EncodeToString(sum[:])
}

// pemBlocks returns every block of a file. Package pem alone would skip a damaged one.
func pemBlocks(data []byte) (blocks []*pem.Block, err error) {
	text := textfile.Decode(data)
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, block)
	}
	switch begun := strings.Count(text, "-----BEGIN "); {
	case begun == 0:
		return nil, errors.New(`it is not in PEM form, which starts with "-----BEGIN"`)
	case begun != len(blocks):
		return nil, errors.New("a PEM block in it is damaged")
	}
	return blocks, nil
}

// Signers are the root certificates and public keys that a user trusts. The zero value trusts nobody.
type Signers struct {
	roots *x509.CertPool
	// keys are trusted with any certificate, or with none. The map's key is the hint; see hintOf.
	keys map[string]*ecdsa.PublicKey
}

// Add trusts every certificate and public key in a PEM file. An error starts with the name.
func (s *Signers) Add(name string, data []byte) error {
	blocks, err := pemBlocks(data)
	for i := 0; i < len(blocks) && err == nil; i++ {
		err = s.add(blocks[i])
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (s *Signers) add(block *pem.Block) error {
	if s.roots == nil {
		s.roots, s.keys = x509.NewCertPool(), map[string]*ecdsa.PublicKey{}
	}
	switch block.Type {
	case "CERTIFICATE":
		root, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return fmt.Errorf("the certificate is damaged: %w", err)
		}
		s.roots.AddCert(root)
	case "PUBLIC KEY":
		parsed, err := x509.ParsePKIXPublicKey(block.Bytes)
		if err != nil {
			return errors.New("the public key is damaged, or of an unknown type")
		}
		key, err := signingKey(parsed)
		if err != nil {
			return err
		}
		s.keys[hintOf(key)] = key
	default:
		return fmt.Errorf("a signer is a CERTIFICATE or a PUBLIC KEY, and this is %.40q", block.Type)
	}
	return nil
}

// Key is a private key, with the certificates that go into its signatures.
type Key struct {
	private *ecdsa.PrivateKey
	chain   []certificate
}

// ParseKey reads a PEM file with one private key that has no password. The file may
// also hold the key's certificate, and then its issuers. An error starts with the name.
func ParseKey(name string, data []byte) (*Key, error) {
	key, err := parseKey(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return key, nil
}

func parseKey(data []byte) (*Key, error) {
	blocks, err := pemBlocks(data)
	if err != nil {
		return nil, err
	}
	var key Key
	var certificates []*x509.Certificate
	for _, block := range blocks {
		switch {
		case block.Type == "CERTIFICATE":
			cert, err := x509.ParseCertificate(block.Bytes)
			if err != nil {
				return nil, fmt.Errorf("a certificate is damaged: %w", err)
			}
			certificates, key.chain = append(certificates, cert), append(key.chain, certificate{block.Bytes})
		case !strings.HasSuffix(block.Type, "PRIVATE KEY"): // such as the EC PARAMETERS that openssl writes first
		case key.private != nil:
			return nil, errors.New("it holds more than one private key")
		default:
			if key.private, err = parsePrivate(block); err != nil {
				return nil, err
			}
		}
	}
	if key.private == nil {
		return nil, errors.New("it holds no private key")
	}
	if len(certificates) > 0 && !key.private.PublicKey.Equal(certificates[0].PublicKey) {
		return nil, errors.New("its first certificate is not for its private key")
	}
	return &key, nil
}

func parsePrivate(block *pem.Block) (*ecdsa.PrivateKey, error) {
	var parsed crypto.PrivateKey
	var err error
	switch {
	case block.Type == "ENCRYPTED PRIVATE KEY" || block.Headers["DEK-Info"] != "":
		return nil, errors.New("the key has a password: remove it with `openssl pkey`")
	case block.Type == "OPENSSH PRIVATE KEY":
		return nil, errors.New("the key is in OpenSSH's own form, and must be in PKCS #8 or SEC 1 form")
	case block.Type == "EC PRIVATE KEY":
		parsed, err = x509.ParseECPrivateKey(block.Bytes)
	case block.Type == "PRIVATE KEY":
		parsed, err = x509.ParsePKCS8PrivateKey(block.Bytes)
	}
	if err != nil {
		return nil, errors.New("the private key is damaged, or on a curve other than P-256, P-384 or P-521")
	}
	key, isECDSA := parsed.(*ecdsa.PrivateKey)
	if !isECDSA {
		return nil, errKeyType
	}
	_, err = signingKey(&key.PublicKey)
	return key, err
}
