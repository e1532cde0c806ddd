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
	// Possible stands where a credential would, or has its shape, but may be an example.
	Possible Likelihood = iota
	// Probable is a random value in the place of a credential.
	Probable
	// Certain is a random value in an issuer's format.
	Certain
)

// Find returns the document's secrets in order. They do not overlap.
func Find(doc *source.Document) []Secret {
	f, c := finder{doc: doc, text: doc.Text}, clues()
	c.words.FindSifted(doc.Text, doc.Sifted, func(clue, start int) {
		c.readers[clue](&f, source.Span{Start: start, End: start + len(c.literals[clue])})
	})
	slices.SortStableFunc(f.found, func(a, b Secret) int { return cmp.Compare(a.Start, b.Start) })
	merged := f.found[:0]
	for _, s := range f.found {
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

// Words returns what Find searches for.
func Words() *prefilter.Words { return clues().words }

type finder struct {
	doc   *source.Document
	text  string
	found []Secret
	// readTo is the end of the values read so far, and nested how many in a row started inside another.
	readTo, nested int
}

func (f *finder) add(at source.Span, kind string, likelihood Likelihood) {
	f.found = append(f.found, Secret{source.Place{Doc: f.doc, Span: at}, kind, likelihood})
}

// run reads a value. It is empty once the same bytes have been read several times, which keeps the search linear.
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

// clueSet pairs each literal that may lead to a secret with what reads on from it.
type clueSet struct {
	words    *prefilter.Words
	literals []string
	readers  []func(*finder, source.Span)
}

var clues = sync.OnceValue(func() *clueSet {
	c := &clueSet{}
	add := func(literals string, read func(*finder, source.Span)) {
		for literal := range strings.SplitSeq(literals, "|") {
			c.literals, c.readers = append(c.literals, strings.ToLower(literal)), append(c.readers, read)
		}
	}
	for i := range formats {
		add(formats[i].prefixes, formats[i].read)
	}
	add("private key-----|private key block-----", (*finder).privateKey)
	add(":aa", (*finder).telegramToken)
	add("sshpass |mysql |mysqldump ", (*finder).passwordOption)
	add("://", (*finder).url)
	add("bearer |basic ", (*finder).authorization)
	add(" -u | --user ", (*finder).login)
	add("passw|passphrase|_pass|pwd", func(f *finder, at source.Span) { f.assignment(at, password) })
	add("secret|token|credential|_key|-key|apikey|accesskey|privatekey|accountkey|_auth|cookie", func(f *finder, at source.Span) { f.assignment(at, key) })
	c.words = prefilter.NewWords(c.literals)
	return c
})
