package policy

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/signature"
	"github.com/org/skillscan-action/internal/system/textfile"
)

// ReadFile reads a file that a policy names. The name is absolute, or starts at the folder of the first policy file.
type ReadFile func(name string) ([]byte, error)

const mostFiles = 100

// read returns a file that the policy being parsed names, and adds it to the policy's digest.
func (p *parser) read(written string) (name string, data []byte, err error) {
	if name = filepath.Clean(written); !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(p.chain[len(p.chain)-1]), name)
	}
	switch isNew := !slices.Contains(p.policy.Files, name); {
	case strings.Contains(written, "://"):
		return name, nil, fmt.Errorf("%s is a URL: download the file, and give its path", written)
	case isNew && len(p.policy.Files) == mostFiles:
		return name, nil, fmt.Errorf("a policy can name at most %d files", mostFiles)
	case isNew:
		p.policy.Files = append(p.policy.Files, name)
	}
	if data, err = p.readFile(name); err != nil {
		return name, nil, fmt.Errorf("%s: %w", name, err)
	}
	p.policy.Digest = digestOf(p.policy.Digest + "\n" + textfile.Decode(data))
	return name, data, nil
}

func digestOf(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }

// extend applies another policy file before the one being parsed. A file that two others extend applies once.
func (p *parser) extend(written string) error {
	known := len(p.policy.Files)
	name, data, err := p.read(written)
	switch {
	case err != nil:
		return err
	case slices.Contains(p.chain, name):
		return errors.New(name + " extends itself, directly or through another file")
	case len(p.policy.Files) == known:
		return nil
	}
	parent := parser{policy: p.policy, readFile: p.readFile, ruleIDs: p.knownRules(), chain: append(slices.Clone(p.chain), name), extendLine: p.extendLine}
	return parent.parse(name, data)
}

// lineInFirstFile returns a line itself, or in an extended file, the line of the first file's extend key.
func (p *parser) lineInFirstFile(line int) int {
	if len(p.chain) > 1 {
		return p.extendLine
	}
	return line
}

// addSigner takes a PEM text, or the path of a PEM file.
func (p *parser) addSigner(s *section, written string) (err error) {
	name, data := "the PEM text", []byte(written)
	if !strings.Contains(written, "-----BEGIN ") {
		if name, data, err = p.read(written); err != nil {
			return err
		}
	}
	return s.addSigner(name, data)
}

func (s *section) addSigner(name string, data []byte) error {
	s.signers = append(s.signers, data)
	return new(signature.Signers).Add(name, data)
}

// AddSigner trusts the certificates and public keys in a PEM file for every skill, as well as the policy's own.
func (p *Policy) AddSigner(name string, data []byte) error { return p.everywhere.addSigner(name, data) }

func (p *Policy) signerFiles(dir string) [][]byte {
	files := slices.Clone(p.everywhere.signers)
	for _, n := range p.applying(dir) {
		files = append(files, p.sections[n].signers...)
	}
	return files
}

// RequiresSignature reports whether the skill in a folder has any trusted signer.
func (p *Policy) RequiresSignature(dir string) bool { return len(p.signerFiles(dir)) > 0 }

// Signers returns the trusted signers of the skill in a folder.
func (p *Policy) Signers(dir string) (signers signature.Signers) {
	for _, data := range p.signerFiles(dir) {
		_ = signers.Add("", data) // addSigner has checked it
	}
	return signers
}
