// Package manifest reads what a skill declares: its frontmatter, hooks, servers and dependencies.
package manifest

import "github.com/org/skillscan-action/scan/internal/source"

// Manifest is everything that one skill declares.
type Manifest struct {
	// Doc is the skill's own SKILL.md, if it has one.
	Doc               *source.Document
	Name, Description string
	// Autoruns run without being asked.
	Autoruns []Autorun
}

// Autorun is a shell command, or a whole file, that runs without being asked.
type Autorun struct {
	source.Place
	// Trigger says what starts it, as in "UserPromptSubmit hook".
	Trigger string
	// Command is the shell command, unquoted. It is empty if the document itself is what runs.
	Command string
}

// Read gathers the declarations of a skill's documents.
func Read(_ []*source.Document) Manifest { return Manifest{} }
