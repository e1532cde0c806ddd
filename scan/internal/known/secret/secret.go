// Package secret finds hard-coded credentials and keeps them out of reports.
package secret

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/prefilter"
)

// Secret is a credential written out in a document.
type Secret struct {
	source.Place
	// Kind is a noun, as in "GitHub token".
	Kind       string
	Likelihood Likelihood
}

// Likelihood is how sure it is that a value is a working credential. All are redacted.
type Likelihood uint8

// The likelihoods.
const (
	// Possible has the place or the shape of a credential, but may be an example.
	Possible Likelihood = iota
	// Probable is a random value in the place of a credential.
	Probable
	// Certain is a random value in the format of a known service.
	Certain
)

// Find returns the document's secrets in order. They do not overlap.
func Find(doc *source.Document) []Secret {
	var byShape, byRole *finder
	c := clues()
	c.words.FindSifted(doc.Text, doc.Sifted, func(i, start int) {
		if byShape == nil { // most of the short texts that are redacted have no clue
			byShape, byRole = &finder{doc: doc, text: doc.Text}, &finder{doc: doc, text: doc.Text}
		}
		at := source.Span{Start: start, End: start + len(c.literals[i])}
		if read := c.readers[i].byShape; read != nil {
			read(byShape, at)
		}
		if read := c.readers[i].byRole; read != nil {
			read(byRole, at)
		}
	})
	if byShape == nil {
		return nil
	}
	return fillGaps(mergeOverlaps(byShape.found), mergeOverlaps(byRole.found))
}

func mergeOverlaps(found []Secret) []Secret {
	slices.SortStableFunc(found, func(a, b Secret) int { return cmp.Compare(a.Start, b.Start) })
	merged := found[:0]
	for _, s := range found {
		if len(merged) == 0 || !merged[len(merged)-1].Overlaps(s.Span) {
			merged = append(merged, s)
			continue
		}
		last := &merged[len(merged)-1]
		last.End = max(last.End, s.End)
		if s.Likelihood > last.Likelihood {
			last.Kind, last.Likelihood = s.Kind, s.Likelihood
		}
	}
	return merged
}

// fillGaps adds the parts of extra that secrets do not cover. It never changes one
// of secrets, because a finding's fingerprint depends on the secret's exact text.
func fillGaps(secrets, extra []Secret) []Secret {
	var all []Secret
	for _, e := range extra {
		for len(secrets) > 0 && secrets[0].Start < e.End {
			if before := e; e.Start < secrets[0].Start {
				before.End = secrets[0].Start
				all = append(all, before)
			}
			all, secrets = append(all, secrets[0]), secrets[1:]
			e.Start = max(e.Start, all[len(all)-1].End)
		}
		if len(all) > 0 {
			e.Start = max(e.Start, all[len(all)-1].End)
		}
		if e.Start < e.End {
			all = append(all, e)
		}
	}
	return append(all, secrets...)
}

// Words returns what Find searches for.
func Words() *prefilter.Words { return clues().words }

type finder struct {
	doc   *source.Document
	text  string
	found []Secret
	// readTo is the end of the values read so far. nested counts the values in a row that started before it.
	readTo, nested int
	// argumentBytes counts what argumentAt has read.
	argumentBytes int
}

func (f *finder) add(at source.Span, kind string, likelihood Likelihood) {
	f.found = append(f.found, Secret{source.Place{Doc: f.doc, Span: at}, kind, likelihood})
}

// run reads a value. It returns an empty span if the same bytes have already been
// read several times, or a text such as "token=token=token=…" would take quadratic time.
func (f *finder) run(from int, belongs func(byte) bool) source.Span {
	const deepest = 8
	if f.nested++; from >= f.readTo {
		f.nested = 0
	}
	if f.nested > deepest {
		return source.Span{Start: from, End: from}
	}
	at := stretch(f.text, from, belongs)
	f.readTo = max(f.readTo, at.End)
	return at
}

// stretch returns the span from an offset over the bytes that belong.
func stretch(text string, from int, belongs func(byte) bool) source.Span {
	end := from
	for end < len(text) && belongs(text[end]) {
		end++
	}
	return source.Span{Start: from, End: end}
}

// reader looks for a secret at a clue: a word, such as "password", that a secret may stand next to.
type reader func(f *finder, clue source.Span)

// readers are those of one clue. byShape judges a value by its name and its
// characters, and byRole by what a command or a call does with it. Either may be nil.
type readers struct{ byShape, byRole reader }

type clueSet struct {
	words    *prefilter.Words
	literals []string
	readers  []readers
}

var clues = sync.OnceValue(func() *clueSet {
	c := &clueSet{}
	add := func(literals string, byShape, byRole reader) {
		for literal := range strings.SplitSeq(literals, "|") {
			c.literals, c.readers = append(c.literals, strings.ToLower(literal)), append(c.readers, readers{byShape, byRole})
		}
	}
	for i := range formats {
		add(formats[i].prefixes, formats[i].read, nil)
	}
	add("private key-----|private key block-----", (*finder).privateKey, nil)
	add(":aa", (*finder).telegramToken, nil)
	add("sshpass |mysql |mysqldump ", (*finder).passwordOption, nil)
	add("://", (*finder).url, nil)
	add("bearer |basic ", (*finder).authorization, nil)
	add(" -u | --user ", (*finder).login, nil)

	assignsPassword := func(f *finder, at source.Span) { f.assignment(at, password) }
	assignsKey := func(f *finder, at source.Span) { f.assignment(at, key) }
	add("passw|passphrase|_pass|pwd", assignsPassword, (*finder).secretOption)
	add("secret|token|credential|_key|-key|apikey|accesskey|privatekey|accountkey|_auth", assignsKey, (*finder).secretOption)
	add("cookie", assignsKey, (*finder).cookies)

	add("-pass", nil, (*finder).secretOption)
	add(` -u|"-u"|'-u'|--user|--proxy-user|--auth`, nil, (*finder).userOption)
	add(` -b|"-b"|'-b'|--cookie`, nil, (*finder).cookieOption)
	add(`auth=|auth =|auth:|auth":|auth(|login(|credential(|authentication(`, nil, (*finder).loginCall)
	add("sudo -", nil, (*finder).sudoPassword)
	add("-password-stdin|--with-token|--passphrase-fd", nil, (*finder).stdinPassword)
	add("chpasswd", nil, (*finder).stdinLogin)
	add(" pass:|convertto-securestring ", nil, (*finder).nextArgument)
	for _, row := range passwordOptions {
		add(row.programs, nil, programPassword(row.option))
	}
	c.words = prefilter.NewWords(c.literals)
	return c
})
