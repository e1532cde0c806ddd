package signature

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"io/fs"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

var today = time.Date(2027, 2, 1, 0, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func inPEM(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

// party has a key, and may have a certificate.
type party struct {
	key  *ecdsa.PrivateKey
	cert *x509.Certificate
}

func newParty(curve elliptic.Curve) party {
	return party{key: must(ecdsa.GenerateKey(curve, rand.Reader))}
}

// certified returns a new party with a certificate from the issuer, or from itself if that is nil.
func certified(issuer *party, name string, template x509.Certificate) party {
	p := newParty(elliptic.P256())
	template.Subject, template.BasicConstraintsValid = pkix.Name{CommonName: name}, true
	if template.NotBefore = today.AddDate(-1, 0, 0); template.NotAfter.IsZero() {
		template.NotAfter = today.AddDate(1, 0, 0)
	}
	if issuer == nil {
		issuer = &party{p.key, &template}
	}
	p.cert = must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, &template, issuer.cert, &p.key.PublicKey, issuer.key))))
	return p
}

func (p party) private() string {
	return inPEM("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(p.key)))
}
func (p party) public() string {
	return inPEM("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(&p.key.PublicKey)))
}
func (p party) certificate() string { return inPEM("CERTIFICATE", p.cert.Raw) }

func file(content string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(content)} }

func signedSkill(keyFile string) fstest.MapFS {
	skill := fstest.MapFS{"SKILL.md": file("# Notes\n"), "scripts/run.sh": file("date\n"), "scripts.txt": file("")}
	skill[FileName] = file(string(must(Sign(skill, "notes", must(ParseKey("key.pem", []byte(keyFile))))).Content))
	return skill
}

func trusting(pemFile string) (signers Signers) {
	if pemFile != "" {
		must(0, signers.Add("signer.pem", []byte(pemFile)))
	}
	return signers
}

func expect(t *testing.T, name string, got Result, status Status, reason string) {
	t.Helper()
	if got.Status != status || !strings.Contains(got.Reason, reason) || (got.Reason == "") != (status == Verified) {
		t.Errorf("%s: got %+v, want %s with %q", name, got, status, reason)
	}
}

// editBundle changes a skill's signature without signing it again.
func editBundle(skill fstest.MapFS, edit func(*bundle)) {
	signature := must(parse(skill[FileName].Data))
	edit(&signature.bundle)
	skill[FileName].Data = must(json.Marshal(signature.bundle))
}

func TestWhoIsTrusted(t *testing.T) {
	authority, signing := x509.Certificate{IsCA: true, KeyUsage: x509.KeyUsageCertSign}, x509.Certificate{KeyUsage: x509.KeyUsageDigitalSignature}
	root, twin := certified(nil, "root", authority), certified(nil, "root", authority)
	middle := certified(&root, "middle", authority)
	leaf, impostor := certified(&middle, "publisher", signing), certified(&twin, "publisher", signing)
	underLeaf := certified(&leaf, "publisher", signing)
	expired := certified(&root, "old", x509.Certificate{KeyUsage: signing.KeyUsage, NotAfter: today.AddDate(0, 0, -1)})
	server := certified(&root, "web", x509.Certificate{KeyUsage: signing.KeyUsage, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}})
	cipher := certified(&root, "mail", x509.Certificate{KeyUsage: x509.KeyUsageKeyAgreement})
	chained := leaf.private() + leaf.certificate() + middle.certificate()
	for name, c := range map[string]struct {
		key, signers string
		status       Status
		reason       string
	}{
		"key":                    {leaf.private(), root.public() + leaf.public(), Verified, ""},
		"other key":              {leaf.private(), root.public(), Untrusted, otherSigner},
		"key and no signers":     {leaf.private(), "", Untrusted, noSigners},
		"key and only a root":    {leaf.private(), root.certificate(), Untrusted, "no trusted public key"},
		"chain":                  {chained, root.certificate(), Verified, ""},
		"chain and its key":      {chained, leaf.public(), Verified, ""},
		"chain and another key":  {chained, twin.public(), Untrusted, otherSigner},
		"chain and no signers":   {chained, "", Untrusted, noSigners},
		"chain with a gap":       {leaf.private() + leaf.certificate(), root.certificate(), Untrusted, otherSigner},
		"brings its own root":    {impostor.private() + impostor.certificate() + twin.certificate() + root.certificate(), root.certificate(), Untrusted, otherSigner},
		"issued by a leaf":       {underLeaf.private() + underLeaf.certificate() + leaf.certificate() + middle.certificate(), root.certificate(), Untrusted, otherSigner},
		"expired":                {expired.private() + expired.certificate(), root.certificate(), Untrusted, "to 2027-01-31"},
		"expired, key trusted":   {expired.private() + expired.certificate(), expired.public(), Verified, ""},
		"a web server's":         {server.private() + server.certificate(), root.certificate(), Untrusted, "not meant for signing"},
		"not for signatures":     {cipher.private() + cipher.certificate(), root.certificate(), Untrusted, "not meant for signing"},
		"files saved on Windows": {"\uFEFF" + strings.ReplaceAll(chained, "\n", "\r\n"), "\uFEFF" + strings.ReplaceAll(root.certificate(), "\n", "\r\n"), Verified, ""},
	} {
		got := Verify(signedSkill(c.key), trusting(c.signers), today)
		if expect(t, name, got, c.status, c.reason); (got.Signer != "") != (c.status == Verified) {
			t.Errorf("%s: the signer is %q", name, got.Signer)
		}
	}
	keyless := signedSkill(chained)
	editBundle(keyless, func(b *bundle) {
		b.Material = material{Certificate: &b.Material.Chain.Certificates[0], LogEntries: []json.RawMessage{[]byte("{}")}}
	})
	expect(t, "keyless", Verify(keyless, trusting(middle.certificate()), today), Untrusted, "keyless")
}

func TestFilesThatDiffer(t *testing.T) {
	author := newParty(elliptic.P256())
	skill := signedSkill(author.private())
	skill[".gitignore"], skill[".github/run.sh"], skill[".git/HEAD"] = file("a"), file("b"), file("c")
	expect(t, "ignored files", Verify(skill, trusting(author.public()), today), Verified, "")

	skill["SKILL.md"], skill[".githubx"], skill["scripts/.gitignore"], skill["scripts/"+FileName] = file("# Other\n"), file(""), file(""), file("")
	skill["scripts.txt"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(".githubx")} // the same content, behind a link
	delete(skill, "scripts/run.sh")
	want := Result{
		Status: Modified, Reason: "the files differ from the signature: changed SKILL.md and 1 more; added .githubx and 2 more; missing scripts/run.sh",
		Changed: []string{"SKILL.md", "scripts.txt"}, Added: []string{".githubx", "scripts/.gitignore", "scripts/" + FileName},
		Missing: []string{"scripts/run.sh"}, Ignored: []string{".github/run.sh", ".gitignore"},
	}
	if got := Verify(skill, Signers{}, today); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestStatementsThatATrustedKeySigned(t *testing.T) {
	author := newParty(elliptic.P256())
	for name, c := range map[string]struct {
		edit   func(*manifest)
		status Status
		reason string
	}{
		"SKILL.md is ignored": {func(m *manifest) { m.Resources, m.Serialization.IgnorePaths = m.Resources[1:], []string{"."} }, Untrusted, "does not cover SKILL.md"},
		"listed and ignored": {func(m *manifest) {
			m.Resources[0].Digest, m.Serialization.IgnorePaths = m.Resources[1].Digest, []string{"SKILL.md"}
		}, Modified, "changed SKILL.md"},
		"outside the folder": {func(m *manifest) { m.Resources[0].Name = "../SKILL.md" }, Invalid, "outside the folder"},
		"listed twice":       {func(m *manifest) { m.Resources[1].Name = "SKILL.md" }, Invalid, "twice"},
		"weak digest":        {func(m *manifest) { m.Resources[0].Algorithm = "md5" }, Invalid, "no SHA-256"},
		"shards":             {func(m *manifest) { m.Serialization.Method = "shards" }, Untrusted, "cannot be checked"},
	} {
		skill := signedSkill(author.private())
		s := must(parse(skill[FileName].Data)).statement
		c.edit(&s.Predicate)
		s.Subjects[0].Digest["sha256"], _ = s.Predicate.rootDigest()
		skill[FileName].Data = must((&Key{private: author.key}).bundle(s))
		expect(t, name, Verify(skill, trusting(author.public()), today), c.status, c.reason)
	}
}

func TestDamagedSignatureIsInvalid(t *testing.T) {
	author := certified(nil, "publisher", x509.Certificate{KeyUsage: x509.KeyUsageDigitalSignature})
	for keyFile, signers := range map[string]string{author.private(): author.public(), author.private() + author.certificate(): ""} {
		for name, edit := range map[string]func(*bundle){
			"more is ignored": func(b *bundle) {
				b.Envelope.Payload = bytes.Replace(b.Envelope.Payload, []byte(".github"), []byte("scripts"), 1)
			},
			"other signature": func(b *bundle) { b.Envelope.Signatures[0].Sig[20] ^= 1 },
			"no signature":    func(b *bundle) { b.Envelope.Signatures = nil },
			"no signer":       func(b *bundle) { b.Material = material{} },
			"bad certificate": func(b *bundle) { b.Material = material{Chain: &chain{[]certificate{{[]byte("x")}}}} },
			"other payload":   func(b *bundle) { b.Envelope.PayloadType = "text/plain" },
			"newer bundle":    func(b *bundle) { b.MediaType = strings.Replace(b.MediaType, "0.3", "0.9", 1) },
		} {
			skill := signedSkill(keyFile)
			editBundle(skill, edit)
			expect(t, name, Verify(skill, trusting(signers), today), Invalid, "is invalid")
		}
	}
	skill := signedSkill(author.private())
	whole := string(skill[FileName].Data)
	for name, damaged := range map[string]*fstest.MapFile{
		"empty": file(""), "null": file("null"), "cut short": file(whole[:len(whole)/2]), "huge": file(whole + strings.Repeat(" ", largestSignature)),
		"folder": {Mode: fs.ModeDir}, "pipe": {Mode: fs.ModeNamedPipe}, "broken link": {Mode: fs.ModeSymlink, Data: []byte("nowhere")},
	} {
		skill[FileName] = damaged
		expect(t, name, Verify(skill, Signers{}, today), Invalid, "is invalid")
	}
	delete(skill, FileName)
	expect(t, "none", Verify(skill, Signers{}, today), Absent, "there is no")
}

func TestSigning(t *testing.T) {
	key := must(ParseKey("key.pem", []byte(newParty(elliptic.P256()).private())))
	skill := fstest.MapFS{"a.txt": file("1"), "a/b": file("2"), ".gitignore": file("3")}
	first := must(Sign(skill, "notes", key))
	skill[FileName] = file(string(first.Content))
	if again := must(Sign(skill, "notes", key)); !reflect.DeepEqual(again, first) || first.Files != 2 || !slices.Equal(first.Ignored, []string{".gitignore"}) {
		t.Errorf("signed %+v, and then %+v", first, again)
	}
	// The reference tool sorts by the parts of a path, and the root digest depends on the order.
	if listed := must(parse(first.Content)).Predicate.Resources; listed[0].Name != "a/b" {
		t.Errorf("listed %v", listed)
	}
	for want, folder := range map[string]fstest.MapFS{"no files": {".gitignore": file("")}, "cannot sign link: it is a symlink": {"link": {Mode: fs.ModeSymlink}}} {
		if _, err := Sign(folder, "notes", key); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOpenSSLAcceptsOurSignatures(t *testing.T) {
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip(err)
	}
	t.Chdir(t.TempDir())
	for hash, curve := range map[string]elliptic.Curve{"-sha256": elliptic.P256(), "-sha384": elliptic.P384(), "-sha512": elliptic.P521()} {
		author := newParty(curve)
		e := must(parse(signedSkill(author.private())[FileName].Data)).Envelope
		signed := slices.Concat([]byte("DSSEv1 28 application/vnd.in-toto+json "), must(json.Marshal(len(e.Payload))), []byte(" "), e.Payload)
		for name, content := range map[string][]byte{"key": []byte(author.public()), "sig": e.Signatures[0].Sig, "signed": signed} {
			must(0, os.WriteFile(name, content, 0o600))
		}
		if output, err := exec.Command("openssl", "dgst", hash, "-verify", "key", "-signature", "sig", "signed").CombinedOutput(); err != nil {
			t.Errorf("%s: %v: %s", hash, err, output)
		}
	}
}

func TestBadKeyFiles(t *testing.T) {
	author, other := newParty(elliptic.P256()), certified(nil, "other", x509.Certificate{})
	edwards := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	for content, want := range map[string]string{
		"":                                       "not in PEM form",
		author.private()[:100]:                   "damaged",
		author.public():                          "no private key",
		author.private() + other.private():       "more than one",
		author.private() + other.certificate():   "not for its private key",
		newParty(elliptic.P224()).private():      "not ECDSA on",
		inPEM("PRIVATE KEY", []byte("x")):        "damaged",
		inPEM("ENCRYPTED PRIVATE KEY", []byte{}): "password",
		inPEM("RSA PRIVATE KEY", []byte("x")):    "not ECDSA on",
		inPEM("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(edwards))): "not ECDSA on",
	} {
		if _, err := ParseKey("key.pem", []byte(content)); err == nil || !strings.HasPrefix(err.Error(), "key.pem: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("key %.30q gave %v, want %q", content, err, want)
		}
	}
	for content, want := range map[string]string{
		"":               "not in PEM form",
		author.private(): `this is "PRIVATE KEY"`,
		other.certificate()[:100] + "\n" + author.public():                     "damaged",
		inPEM("CERTIFICATE", []byte("x")):                                      "damaged",
		inPEM("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(edwards.Public()))): "not ECDSA on",
	} {
		if err := new(Signers).Add("signer.pem", []byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("signer %.30q gave %v, want %q", content, err, want)
		}
	}
}

func FuzzVerify(f *testing.F) {
	author := newParty(elliptic.P256())
	f.Add(signedSkill(author.private())[FileName].Data)
	signers := trusting(author.public())
	f.Fuzz(func(t *testing.T, data []byte) {
		skill := fstest.MapFS{"SKILL.md": file("# Never signed\n"), FileName: {Data: data}}
		if got := Verify(skill, signers, today); got.Status == Verified || got.Status == Absent {
			t.Errorf("got %+v", got)
		}
	})
}
