package signature

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
)

// Signed is a new signature.
type Signed struct {
	// Content is to be saved as FileName. The same key and files give the same bytes.
	Content []byte
	// Files is how many files it covers, and Ignored are those that it leaves out.
	Files   int
	Ignored []string
}

// Sign signs the files of a folder, which has the given name. It leaves out Git's
// files at the top, as the format's reference tool does when it signs and when it verifies.
func Sign(folder fs.FS, name string, key *Key) (Signed, error) {
	list := manifest{Serialization: serialization{
		Method: "files", HashType: "sha256", IgnorePaths: []string{gitFolder, ".gitattributes", ".github", ".gitignore"},
	}}
	var signed Signed
	ignored := newIgnoreList(list.Serialization.IgnorePaths)
	err := walk(folder, func(file string, mode fs.FileMode, err error) error {
		var digest string
		switch {
		case ignored.has(file):
			signed.Ignored = append(signed.Ignored, file)
			return nil
		case !fs.ValidPath(file):
			err = errors.New("its name is not UTF-8")
		case err == nil:
			digest, err = hashFile(folder, file, mode, false)
		}
		if err != nil {
			return fmt.Errorf("cannot sign %s: %w", file, err)
		}
		list.Resources = append(list.Resources, resource{Name: file, Algorithm: "sha256", Digest: digest})
		return nil
	})
	if err != nil {
		return Signed{}, err
	}
	if signed.Files = len(list.Resources); signed.Files == 0 {
		return Signed{}, errors.New("the folder has no files to sign")
	}
	if signed.Content, err = key.sign(name, list); len(signed.Content) > largestSignature {
		return Signed{}, fmt.Errorf("the folder has too many files: the signature would be larger than %d MiB", largestSignature>>20)
	}
	return signed, err
}

func (k *Key) sign(name string, list manifest) ([]byte, error) {
	root, err := list.rootDigest()
	if err != nil {
		return nil, err
	}
	return k.bundle(statement{statementType, []subject{{name, map[string]string{"sha256": root}}}, predicateType, list})
}

func (k *Key) bundle(s statement) ([]byte, error) {
	payload, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	b := bundle{bundleType, material{LogEntries: []json.RawMessage{}}, envelope{Payload: payload, PayloadType: payloadType}}
	if len(k.chain) > 0 {
		b.Material.Chain = &chain{k.chain}
	} else {
		b.Material.PublicKey = &keyHint{hintOf(&k.private.PublicKey)}
	}
	hash, digest := b.Envelope.digestFor(&k.private.PublicKey)
	sig, err := k.private.Sign(nil, digest, hash) // with no random source, it follows RFC 6979
	if err != nil {
		return nil, err
	}
	b.Envelope.Signatures = []seal{{Sig: sig}}
	content, err := json.Marshal(b)
	return append(content, '\n'), err
}
