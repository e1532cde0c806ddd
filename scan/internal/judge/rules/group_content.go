package rules

import (
	"fmt"
	"slices"

	"github.com/org/skillscan-action/scan/internal/source"
)

// contentRules are the rules that read how files are packed and encoded.
func contentRules() []Rule { return slices.Concat(encodingRules(), supplyChainRules(), unreadRules()) }

// noted is a note with the file that it is about.
type noted struct {
	file *source.File
	source.Note
}

// subject names the file, or the member of it, that a note is about.
func (n noted) subject() string {
	switch {
	case n.Member != "":
		return n.Member + " in " + n.file.Path
	case n.file.Path == ".":
		return "The skill's folder"
	}
	return n.file.Path
}

// notes returns what reading found out, of one kind.
func (p *pass) notes(kind source.NoteKind) (found []noted) {
	for _, file := range p.Files {
		for _, note := range file.Notes {
			if note.Kind == kind {
				found = append(found, noted{file, note})
			}
		}
	}
	return found
}

// reportFew reports the first few notes, and makes the last of those findings stand for the rest.
func (p *pass) reportFew(notes []noted, message func(noted) string) (hits []*hit) {
	const few = 3
	for i, n := range notes {
		if i < few {
			hits = append(hits, p.reportFile(n.file, n.Note, message(n)))
		} else {
			hits[few-1].resolved = append(hits[few-1].resolved, n.file.Path, n.file.SHA256)
		}
	}
	if len(notes) > few {
		hits[few-1].message += fmt.Sprintf(" (and %d more)", len(notes)-few)
	}
	return hits
}
