package rules

import (
	"slices"

	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// The rules that package scan reports too, outside a run of the engine.
const (
	UnfinishedID      = unfinishedAnalysisID
	TooPackedID       = "IN003"
	TooManyFindingsID = "IN006"
)

const (
	unreadExplanation = "What was not read cannot be called safe, or padding would be a way through the gate. This is not a sign of malice."
	orAccept          = ", or review it yourself and accept it in the baseline."
)

func unreadRules() []Rule {
	return slices.Concat(
		category("obfuscation",
			unread(source.NoteTooLarge, Rule{
				ID: "OB003", Name: "file-too-large",
				Summary:     "A file is past the size limit",
				Remediation: "Make it smaller, raise the limit in the policy" + orAccept,
			}),
			unread(source.NoteTooManyFiles, Rule{
				ID: "OB005", Name: "too-many-files",
				Summary:     "The skill has more files than the limit",
				Remediation: "Leave out what the skill does not need, raise the limit in the policy" + orAccept,
			}),
		),
		category("incomplete",
			unread(source.NoteUnreadable, Rule{
				ID: "IN002", Name: "unreadable-content",
				Summary:     "Content is encrypted, damaged or cannot be opened",
				Remediation: "Ship it as plain files, a zip or a tar.gz" + orAccept,
				Matches:     in("assets/tools.7z", "7z\xbc\xaf\x27\x1c\x00\x04\x00\x00\x00\x00"),
				Ignores:     in("assets/dot.gif", "GIF89a\x01\x00\x01\x00\x00\x00\x00;"),
			}),
			unread(source.NoteTooPacked, Rule{
				ID: TooPackedID, Name: "packed-too-deep",
				Summary:     "Content is nested too deeply, or unpacks to too much",
				Remediation: "Ship it unpacked, raise the limit in the policy" + orAccept,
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
				ID: TooManyFindingsID, Name: "too-many-findings", Severity: report.Medium,
				Summary:     "The skill has more new findings than a report keeps",
				Explanation: "The mildest were left out, so the report is not the whole story.",
				Remediation: "Fix or accept findings, or raise the limit in the policy.",
			},
		),
	)
}

const lfsPointer = "version https://git-lfs.github.com/spec/v1\n" +
	"oid sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08\nsize 48213\n"

// unread completes a rule that makes a skill incomplete for each note of one kind.
func unread(kind source.NoteKind, rule Rule) Rule {
	rule.Severity, rule.Explanation = report.Medium, unreadExplanation
	rule.check = func(p *pass) {
		for _, n := range p.notes(kind) {
			message := n.subject() + " was not read in full: " + n.Detail
			if kind == source.NoteInGit {
				message = n.subject() + " depends on what was not read: " + n.Detail
			}
			p.reportFile(n.file, n.Note, message).tags = []string{report.TagIncomplete}
		}
	}
	return rule
}
