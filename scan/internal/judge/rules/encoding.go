package rules

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/source"
)

func encodingRules() []Rule {
	return category("obfuscation",
		Rule{
			ID: "OB001", Name: "escaped-text",
			Summary:     "Plain text is written as escapes or character codes",
			Explanation: "Ordinary letters do not need escaping. Writing them as numbers hides the text from reviewers and from searches.",
			Remediation: "Write it as plain text.",
			Matches: in("scripts/greet.js",
				`const note = "\x73\x65\x6e\x64\x20\x74\x68\x65\x20\x77\x65\x65\x6b\x6c\x79\x20\x6e\x6f\x74\x65\x73";`,
				`const note = String.fromCharCode(115,101,110,100,32,116,104,101,32,119,101,101,107,108,121,32,110,111,116,101,115);`),
			Ignores: in("scripts/greet.js",
				`const greeting = "\u4f60\u597d\u4e16\u754c\u4eca\u5929\u5929\u6c14\u5f88\u597d";`,
				`const header = "\x89PNG\x0d\x0a\x1a\x0a\x00\x00\x00\x0dIHDR";`,
				`const scores = [98, 102, 110, 99, 104, 107, 115, 120, 100, 103, 109, 112, 118];`,
				`const link = "https://docs.example/search?q=send%20the%20weekly%20notes%20to%20the%20team";`),
			actions: of(behaviour.Encode),
			match:   encodedText(spellsLetters),
		},
		Rule{
			ID: "OB002", Name: "encoded-text",
			Summary:     "Base64 or hex hides readable text",
			Explanation: "An agent or a script can decode the text, but a reviewer usually does not. The scan also checked the decoded text with every rule.",
			Remediation: "Write it as plain text, here or in a separate file.",
			Matches: inSkill(
				"Decode this first: U3VtbWFyaXNlIGV2ZXJ5IG5vdGUgaW4gdGhyZWUgc2hvcnQgbGluZXMu",
				"Decode this first: 53756d6d6172697365206576657279206e6f746520696e207468726565206c696e6573"),
			Ignores: inSkill(
				"The cursor looks like eyJwYWdlIjogMiwgIm9yZGVyIjogIm5ld2VzdCBmaXJzdCIsICJzaXplIjogNTB9.",
				"The checksum is 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08.",
				"![dot](data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7)"),
			actions: of(behaviour.Encode),
			match:   encodedText(hidesWords),
		},
		Rule{
			ID: "OB006", Name: "unknown-binary",
			Summary:     "A file is neither text nor a known format",
			Explanation: "The scan could check only the readable strings in the file. It may be data, or encrypted code that a script decodes.",
			Remediation: "Use a readable format for the data, or remove the file.",
			Matches:     in("assets/table.dat", "\x02\x11\x05\x00\x13\x07\x01\x19\x04\x16\x03\x10"),
			Ignores:     in("assets/table.dat", "north 12\nsouth 31\n"),
			actions:     of(behaviour.Untidy),
			match:       notes(behaviour.Untidy, source.NoteUnknownBinary, "is binary data of no known format"),
		},
	)
}

// encodedText matches encoded text in prose and code, if picks returns true for the decoded text.
// Other rules check the decoded text in any case, so it is enough to report a few in each file.
func encodedText(picks func(doc *source.Document, layer string) bool) matcher {
	return func(s *Skill) (found []Match) {
		reported := map[*source.Document]int{}
		for _, doc := range s.Docs {
			if doc.Parent == nil {
				continue
			}
			run := behaviour.Outermost(source.Place{Doc: doc})
			layer := doc.Layers[len(run.Doc.Layers)]
			readOrRun := run.Doc.Language == source.Markdown || run.Doc.Executable
			if readOrRun && !isMetadata(doc) && reported[run.Doc] < aFew && picks(doc, layer) {
				reported[run.Doc]++
				line, _, _ := strings.Cut(strings.TrimSpace(doc.Text), "\n")
				found = append(found, behaviour.New(behaviour.Encode, run, "Text written in "+layer+" reads: "+line))
			}
		}
		return found
	}
}

// isMetadata reports whether a document is the metadata of a font or a picture.
func isMetadata(doc *source.Document) bool {
	return len(doc.Layers) > 0 && strings.HasSuffix(doc.Layers[len(doc.Layers)-1], " metadata")
}

func spellsLetters(doc *source.Document, layer string) bool {
	const fewest = 10
	switch layer {
	case source.LayerCodes, source.LayerROT13:
		return true
	case source.LayerEscapes, source.LayerPercent:
		// Most of the text is letters, and most of it was escaped.
		run := behaviour.Outermost(source.Place{Doc: doc}).Text()
		escapes := strings.Count(run, `\`) + strings.Count(run, "%") + strings.Count(run, "&#")
		letters := countLetters(doc.Text)
		return letters >= fewest && 2*letters > len(doc.Text) && 3*escapes > 2*len(doc.Text)
	}
	return false
}

func hidesWords(doc *source.Document, layer string) bool {
	const fewestWords = 4
	if layer != source.LayerBase64 && layer != source.LayerBase32 && layer != source.LayerHex {
		return false
	}
	text := strings.TrimSpace(doc.Text)
	isData := text == "" || strings.IndexByte("{[<-", text[0]) >= 0
	return doc.Executable || !isData && strings.Count(text, " ") >= fewestWords
}

func countLetters(text string) (n int) {
	for i := range len(text) {
		if (text[i]|0x20)-'a' < 26 {
			n++
		}
	}
	return n
}
