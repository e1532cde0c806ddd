package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestReadmeShowsRealOutput(t *testing.T) {
	_, shown, _ := strings.Cut(contentOf(".", "README.md"), "```text\n")
	shown, _, _ = strings.Cut(shown, "```")
	if shown == "" || !strings.HasPrefix(contentOf("testdata", "demo.txt"), shown) {
		t.Errorf("testdata/demo.txt does not begin with the README's output:\n%s", shown)
	}
}

func TestLinksBetweenPagesLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+)(?:#[\w-]+)?\)`)
	top, _ := filepath.Glob("*.md")
	manual, _ := filepath.Glob("docs/*.md")
	for _, page := range append(top, manual...) {
		if filepath.Base(page) == "rules.md" {
			continue // its links are in examples of skills
		}
		for _, found := range link.FindAllStringSubmatch(contentOf(".", page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), found[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
