// Package reporttest builds reports for the tests of what reads them.
package reporttest

import (
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/org/skillscan-action/scan/report"
)

// At returns a place in a file whose text has the match between « and ».
func At(file string, line int, text string) report.Location {
	before, rest, _ := strings.Cut(text, "«")
	match, after, _ := strings.Cut(rest, "»")
	column := 1 + utf8.RuneCountInString(before)
	return report.Location{
		File: file, StartLine: line, StartColumn: column, EndLine: line, EndColumn: column + max(utf8.RuneCountInString(match), 1),
		Snippet: report.Snippet{Before: before, Match: match, After: after},
	}
}

// Finding returns a new, confident finding.
func Finding(id string, severity report.Severity, message string, at report.Location) report.Finding {
	f := Rule(id, severity).Finding(message, at)
	f.Fingerprint = report.Fingerprint(id, at.File, message, at.Snippet.Match)
	return f
}

// Rule returns the rule that Finding makes findings of.
func Rule(id string, severity report.Severity) report.Rule {
	return report.Rule{
		ID: id, Name: "rule-" + strings.ToLower(id), Category: "sample", Severity: severity, Confidence: report.Confident,
		Summary: "What " + id + " finds", Explanation: "Why " + id + " matters.", Remediation: "How to fix " + id + ".",
	}
}

// Skill returns an assessed skill in a folder of a repository.
func Skill(dir string, findings ...report.Finding) report.Skill {
	skill := report.Skill{
		Identity: report.Identity{Name: dir, Source: dir, Dir: dir, Digest: "sha256:" + strings.Repeat(report.Fingerprint("", dir), 2)},
		Findings: findings,
	}
	skill.Assess()
	return skill
}

// Examples returns the fenced blocks of one language in a page of the manual.
func Examples(t *testing.T, page, language string) []string {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	examples := strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "```"+language+"\n")[1:]
	if len(examples) == 0 {
		t.Fatalf("%s has no %s example", page, language)
	}
	for i := range examples {
		examples[i], _, _ = strings.Cut(examples[i], "```")
	}
	return examples
}

// Resaved returns an ASCII file as editors and Windows also save it.
func Resaved(text string) map[string][]byte {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	little, big := []byte{0xff, 0xfe}, []byte{0xfe, 0xff}
	for _, c := range []byte(crlf) {
		little, big = append(little, c, 0), append(big, 0, c)
	}
	return map[string][]byte{
		"BOM": []byte("\uFEFF" + text), "CRLF": []byte(crlf), "UTF-16LE": little, "UTF-16BE": big,
		"blank lines first": []byte("\n\n" + text), "no last newline": []byte(strings.TrimSpace(text)),
	}
}
