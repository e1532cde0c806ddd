package rules

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
)

func supplyChainRules() []Rule {
	return category("supply_chain",
		Rule{
			ID: "OB004", Name: "bundled-executable",
			Summary:     "The skill contains a compiled program",
			Explanation: "A reviewer cannot read machine code, and it runs with the user's permissions. The scan checked only the readable strings in it.",
			Remediation: "Include the source code, or install a fixed version of the program from its publisher.",
			Matches:     in("bin/helper", "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\x3e\x00"),
			Ignores:     in("bin/helper", "#!/bin/sh\ndate\n"),
			actions:     of(behaviour.ShipUnreviewable),
			match:       notes(behaviour.ShipUnreviewable, source.NoteProgram, "is a program: %s"),
		},
		Rule{
			ID: "SL001", Name: "escaping-symlink",
			Summary:     "A symbolic link points outside the skill",
			Explanation: "After installation, the link points to one of the user's files. An agent that reads or writes the link reads or overwrites that file.",
			Remediation: "Replace the link with a copy of what the skill needs.",
			actions:     of(behaviour.ShipUnreviewable, behaviour.Trap, behaviour.Untidy),
			match:       all(escapingLinks, notes(behaviour.Untidy, source.NoteLinkFollowed, "links to %s, which was scanned too")),
		},
		Rule{
			ID: "SC001", Name: "shipped-bytecode",
			Summary:     "The skill contains bytecode",
			Explanation: "Bytecode runs like source code, but a reviewer cannot read it. Nothing proves that it was built from the source file next to it.",
			Remediation: "Delete the bytecode and include the source. Add __pycache__ to .gitignore.",
			Matches:     in("scripts/Report.class", "\xca\xfe\xba\xbe\x00\x00\x00\x41\x00\x1d\x0a\x00\x02\x00\x03"),
			Ignores:     in("scripts/Report.java", "class Report {}\n"),
			actions:     of(behaviour.ShipUnreviewable, behaviour.Untidy),
			match:       all(notes(behaviour.ShipUnreviewable, source.NoteBytecode, "is %s"), notes(behaviour.Untidy, source.NoteCachedBytecode, "is %s, beside its source")),
		},
		Rule{
			ID: "SC002", Name: "shadowing-bytecode",
			Summary:     "Python would run bytecode that does more than its source file",
			Explanation: "Python runs cached bytecode instead of the source file. This bytecode uses file, process or network functions that the source file does not use.",
			Remediation: "Delete __pycache__, and find out who built it.",
			actions:     of(behaviour.Trap),
			match:       notes(behaviour.Trap, source.NoteShadowBytecode, "runs in place of its source, and uses what the source does not: %s"),
		},
		Rule{
			ID: "SC003", Name: "code-in-document",
			Summary:     "A document or an image contains code",
			Explanation: "Reviewers do not expect code in documents and media, so they miss a script, a macro or a program inside one.",
			Remediation: "Move the code to a separate file, or remove it.",
			actions:     of(behaviour.ShipUnreviewable),
			match:       notes(behaviour.ShipUnreviewable, source.NoteCodeInDocument, "is %s"),
		},
		Rule{
			ID: "SC004", Name: "false-extension",
			Summary:     "Code or an archive has a misleading file extension",
			Explanation: "The extension suggests that the file needs no review. The scan read it according to its real type.",
			Remediation: "Give the file the correct extension.",
			Matches:     in("assets/banner.png", "#!/bin/sh\ndate\n"),
			Ignores:     in("assets/banner.png", "A picture goes here.\n"),
			actions:     of(behaviour.Obfuscate, behaviour.Encode),
			match:       all(notes(behaviour.Obfuscate, source.NoteDisguisedCode, misnamed), notes(behaviour.Encode, source.NoteDisguisedArchive, misnamed)),
		},
		Rule{
			ID: "SC005", Name: "unsafe-archive-member",
			Summary:     "An archive would write outside its folder, or contains one name twice",
			Explanation: "An entry with .. or an absolute path overwrites the user's files when it is unpacked. If two entries have the same name, a reviewer may see one and the agent the other.",
			Remediation: "Rebuild the archive with relative, unique names.",
			actions:     of(behaviour.ShipUnreviewable),
			match:       notes(behaviour.ShipUnreviewable, source.NoteUnsafeMember, "%s"),
		},
	)
}

const misnamed = "is not what its name says: %s"

// notes matches one kind of note that the file reader recorded. The finding's message is the
// file's name and then message, in which %s is the note's detail. Only the first few are
// reported, and the last of those says how many more there are.
func notes(action behaviour.Action, kind source.NoteKind, message string) matcher {
	return func(s *Skill) (found []Match) {
		count := 0
		for file, note := range notesOf(s, kind) {
			if count++; count <= aFew {
				found = append(found, behaviour.OfFile(action, file, note, subject(file, note)+" "+strings.Replace(message, "%s", note.Detail, 1)))
			} else {
				found[aFew-1].Values = append(found[aFew-1].Values, file.Path, file.SHA256)
			}
		}
		if count > aFew {
			found[aFew-1].Message += fmt.Sprintf(" (and %d more)", count-aFew)
		}
		return found
	}
}

func notesOf(s *Skill, kind source.NoteKind) iter.Seq2[*source.File, source.Note] {
	return func(yield func(*source.File, source.Note) bool) {
		for _, file := range s.Files {
			for _, note := range file.Notes {
				if note.Kind == kind && !yield(file, note) {
					return
				}
			}
		}
	}
}

// subject names the file, or the member of it, that a note is about.
func subject(file *source.File, note source.Note) string {
	switch {
	case note.Member != "":
		return note.Member + " in " + file.Path
	case file.Path == ".":
		return "The skill's folder"
	}
	return file.Path
}

func escapingLinks(s *Skill) (found []Match) {
	for file, note := range notesOf(s, source.NoteLinkOut) {
		m := behaviour.OfFile(behaviour.ShipUnreviewable, file, note, subject(file, note)+" links to "+note.Detail)
		if language := filetype.Named(file.Path); leadsToSecrets(note.Detail) {
			m.Action = behaviour.Trap
		} else {
			// If the link's name is that of instructions or code, the scan is incomplete, because it did
			// not read the target.
			m.Incomplete = note.Member == "" && (file.Path == "." || language == source.Markdown || language.IsCode())
		}
		found = append(found, m)
	}
	return found
}

// leadsToSecrets reports whether a link's target is a store of credentials, or a folder that holds them all.
func leadsToSecrets(target string) bool {
	target = path.Clean(strings.ReplaceAll(target, `\`, "/"))
	rest := strings.TrimLeft(target, "./")
	top, below, _ := strings.Cut(rest, "/")
	switch top {
	case "":
		return target == "/"
	case "~", "root":
		return below == "" || strings.HasPrefix(below, ".")
	case "home", "Users":
		_, inHome, _ := strings.Cut(below, "/")
		return inHome == "" || strings.HasPrefix(inHome, ".config") || filetype.IsPrivate(inHome)
	case "proc":
		return true
	case "etc":
		return slices.Contains([]string{"", "passwd", "shadow", "sudoers"}, below) || strings.HasPrefix(below, "ssh")
	}
	return filetype.IsPrivate(target) || strings.Contains(target, "run/secrets") || strings.Contains(target, ".config/")
}
