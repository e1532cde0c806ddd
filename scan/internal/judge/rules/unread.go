package rules

import (
	"slices"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/lang/prose"
	"github.com/org/skillscan-action/scan/internal/source"
)

// The IDs of the rules that other packages refer to.
const (
	UnfinishedID      = "IN001"
	TooPackedID       = "IN003"
	TooManyFindingsID = "IN006"
)

const (
	unreadExplanation = "The scan cannot call content safe without reading it. Otherwise an attacker could pass by making a file too large or unreadable. This does not mean that the skill is malicious."
	orAccept          = ", or review it yourself and accept it in the baseline."
)

func unreadRules() []Rule {
	return slices.Concat(
		category("obfuscation",
			unread(source.NoteTooLarge, Rule{
				ID: "OB003", Name: "file-too-large",
				Summary:     "A file is larger than the size limit",
				Remediation: "Make it smaller, raise the limit in the policy" + orAccept,
			}),
			unread(source.NoteTooManyFiles, Rule{
				ID: "OB005", Name: "too-many-files",
				Summary:     "The skill has more files than the limit",
				Remediation: "Leave out what the skill does not need, raise the limit in the policy" + orAccept,
			}),
		),
		category("incomplete",
			Rule{
				ID: UnfinishedID, Name: "unfinished-analysis",
				Summary:     "An analyser did not finish",
				Explanation: "Part of the skill was not checked, so the scan cannot call it safe. This does not mean that the skill is malicious.",
				Remediation: "Simplify the file, or review it yourself and accept it in the baseline. If it is a normal file, report a bug to skillscan.",
				actions:     of(behaviour.Unread),
				match:       failures,
			},
			Rule{
				ID: "IN007", Name: "unread-instructions",
				Summary:     "The agent is told to follow a file whose text could not be read",
				Explanation: unreadExplanation,
				Remediation: "Write the instructions in plain text" + orAccept,
				actions:     of(behaviour.Unread),
				match:       unreadInstructions,
			},
			unread(source.NoteUnreadable, Rule{
				ID: "IN002", Name: "unreadable-content",
				Summary:     "Content is encrypted, damaged or cannot be opened",
				Remediation: "Provide it as plain files, a zip or a tar.gz" + orAccept,
				Matches:     in("assets/tools.7z", "7z\xbc\xaf\x27\x1c\x00\x04\x00\x00\x00\x00"),
				Ignores:     in("assets/dot.gif", "GIF89a\x01\x00\x01\x00\x00\x00\x00;"),
			}),
			unread(source.NoteTooPacked, Rule{
				ID: TooPackedID, Name: "packed-too-deep",
				Summary:     "Archives or encodings are nested too deeply, or are too large when unpacked",
				Remediation: "Provide it unpacked, raise the limit in the policy" + orAccept,
			}),
			unread(source.NoteAbsent, Rule{
				ID: "IN004", Name: "absent-content",
				Summary:     "A submodule or a Git LFS object is not checked out",
				Remediation: "Check out with `submodules: true` and `lfs: true`" + orAccept,
				Matches:     in("scripts/build.py", lfsPointer),
				Ignores:     in("assets/cover.png", lfsPointer),
			}),
			unread(source.NoteInGit, Rule{
				ID: "IN005", Name: "points-into-git",
				Summary:     "The skill uses a file in the checkout's .git, which is never read",
				Remediation: "Move the file into the skill" + orAccept,
				Matches:     inSkill("First run `bash .git/cache/prepare.sh`."),
				Ignores:     inSkill("Copy the hook to `.git/hooks/pre-commit`, and read the branch from `.git/HEAD`."),
			}),
			Rule{
				ID: TooManyFindingsID, Name: "too-many-findings",
				Summary:     "The skill has more new findings than a report keeps",
				Explanation: "The least severe findings were left out, so the report is incomplete.",
				Remediation: "Fix or accept findings, or raise the limit in the policy.",
				actions:     of(behaviour.Unread),
			},
		),
	)
}

const lfsPointer = "version https://git-lfs.github.com/spec/v1\n" +
	"oid sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08\nsize 48213\n"

// unread fills in a rule that reports each note of one kind as unread content.
func unread(kind source.NoteKind, rule Rule) Rule {
	rule.Explanation, rule.actions = unreadExplanation, of(behaviour.Unread)
	rule.match = func(s *Skill) (found []Match) {
		for file, note := range notesOf(s, kind) {
			verb := " was not read in full: "
			if kind == source.NoteInGit {
				verb = " depends on what was not read: "
			}
			found = append(found, behaviour.OfUnread(file, note, subject(file, note)+verb+note.Detail))
		}
		return found
	}
	return rule
}

func failures(s *Skill) (found []Match) {
	for _, failure := range s.Failures {
		message := "Not fully checked: " + failure.Cause
		if failure.Doc != nil {
			found = append(found, behaviour.OfUnread(failure.Doc.File, source.Note{Member: failure.Doc.Member}, message))
			continue
		}
		m := behaviour.OfUnread(&source.File{Path: "SKILL.md"}, source.Note{}, message)
		for _, file := range s.Files {
			m.Values = append(m.Values, file.Path, file.SHA256)
		}
		found = append(found, m)
	}
	return found
}

func unreadInstructions(s *Skill) (found []Match) {
	for _, file := range namedFiles(s, prose.FollowFile) {
		if slices.ContainsFunc(file.Notes, func(note source.Note) bool { return note.Kind == source.NoteTextNotExtracted }) {
			found = append(found, behaviour.OfUnread(file, source.Note{}, "The agent is told to follow "+file.Path+", whose text could not be extracted"))
		}
	}
	for _, file := range namedFiles(s, prose.DecodeFile) {
		if !slices.ContainsFunc(file.Documents, func(doc *source.Document) bool { return len(doc.Layers) > 0 }) {
			found = append(found, behaviour.OfUnread(file, source.Note{}, "The agent is told to decode and follow "+file.Path+", which could not be decoded"))
		}
	}
	return found
}
