package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// newKey writes a private key to NAME.key, and its public key to NAME.pem: newkey NAME
func newKey(ts *testscript.TestScript, _ bool, args []string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	ts.Check(err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	ts.Check(err)
	public, err := x509.MarshalPKIXPublicKey(&key.PublicKey)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]+".key"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]+".pem"), pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}), 0o600))
}

// followPage runs, in a shell, each command under one heading of a page in docs: follow PAGE HEADING
// A command must exit with 0, unless it ends in the comment "# exits 1".
func followPage(ts *testscript.TestScript, _ bool, args []string) {
	page, err := os.ReadFile(filepath.Join(repositoryRoot, "docs", args[0]))
	ts.Check(err)
	_, section, _ := strings.Cut(string(page), "\n## "+args[1]+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	blocks := strings.Split(section, "```sh\n")[1:]
	if len(blocks) == 0 {
		ts.Fatalf("%s has no commands under %q", args[0], args[1])
	}
	for _, block := range blocks {
		block, _, _ = strings.Cut(block, "```")
		for line := range strings.Lines(block) {
			command, code, hasCode := strings.Cut(strings.TrimSpace(line), "# exits ")
			if !hasCode {
				code = "0"
			}
			exits(ts, false, []string{code, "sh", "-c", command})
		}
	}
}
