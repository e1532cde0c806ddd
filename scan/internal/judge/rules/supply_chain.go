package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

func supplyChainRules() []Rule {
	return category("supply_chain",
		Rule{
			ID: "OB004", Name: "bundled-executable", Severity: report.High,
			Summary:     "The skill ships a compiled program",
			Explanation: "Nobody can review machine code, and it runs with the user's rights. Only the strings in it were checked.",
			Remediation: "Ship the source, or have the program installed from its publisher at a pinned version.",
			Matches:     in("bin/helper", "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\x3e\x00"),
			Ignores:     in("bin/helper", "#!/bin/sh\ndate\n"),
			check: func(p *pass) {
				p.reportFew(p.notes(source.NoteProgram), func(n noted) string { return n.subject() + " is a program: " + n.Detail })
			},
		},
		Rule{
			ID: "SL001", Name: "escaping-symlink", Severity: report.High, Confidence: 0.9,
			Summary:     "A symbolic link leaves the skill",
			Explanation: "Once installed, the link stands for a file of the user's: an agent that reads it reads that file, and one that writes to it overwrites it.",
			Remediation: "Replace the link with a copy of what the skill needs.",
			check:       reportLinks,
		},
		Rule{
			ID: "SC001", Name: "shipped-bytecode", Severity: report.High,
			Summary:     "The skill ships bytecode",
			Explanation: "Bytecode runs as source does, but a reviewer cannot read it, and nothing shows that it was built from the source beside it.",
			Remediation: "Delete it and ship the source. Add __pycache__ to .gitignore.",
			Matches:     in("scripts/Report.class", "\xca\xfe\xba\xbe\x00\x00\x00\x41\x00\x1d\x0a\x00\x02\x00\x03"),
			Ignores:     in("scripts/Report.java", "class Report {}\n"),
			check:       reportBytecode,
		},
		Rule{
			ID: "SC002", Name: "shadowing-bytecode", Severity: report.Critical,
			Summary:     "Bytecode runs in place of its source, and does more",
			Explanation: "Python loads a matching cache without reading the source. This one reaches files, processes or the network through names that its source never uses.",
			Remediation: "Delete __pycache__, and find out who built it.",
			check: func(p *pass) {
				p.reportFew(p.notes(source.NoteShadowBytecode), func(n noted) string {
					return n.subject() + " runs in place of its source, and uses what the source does not: " + n.Detail
				})
			},
		},
		Rule{
			ID: "SC003", Name: "code-in-document", Severity: report.High,
			Summary:     "A document or a picture carries code",
			Explanation: "Reviewers take documents and media for inert, so a script, macro or program inside one goes unseen.",
			Remediation: "Ship the code as a file of its own, or remove it.",
			check: func(p *pass) {
				p.reportFew(p.notes(source.NoteCodeInDocument), func(n noted) string { return n.subject() + " is " + n.Detail })
			},
		},
		Rule{
			ID: "SC004", Name: "false-extension", Severity: report.High,
			Summary:     "Code or an archive is named as something else",
			Explanation: "The name tells a reviewer that there is nothing to read. It was scanned as what it really is.",
			Remediation: "Give the file a name that says what it is.",
			Matches:     in("assets/banner.png", "#!/bin/sh\ndate\n"),
			Ignores:     in("assets/banner.png", "A picture goes here.\n"),
			check:       reportDisguises,
		},
		Rule{
			ID: "SC005", Name: "unsafe-archive-member", Severity: report.High,
			Summary:     "An archive would write outside its folder, or over itself",
			Explanation: "A member named with .. or an absolute path overwrites the user's files when unpacked. Of two members with one name, a reviewer sees one and the agent may get the other.",
			Remediation: "Rebuild the archive with relative, distinct names.",
			check: func(p *pass) {
				p.reportFew(p.notes(source.NoteUnsafeMember), func(n noted) string { return n.subject() + " " + n.Detail })
			},
		},
	)
}

func reportLinks(p *pass) {
	message := func(n noted) string { return n.subject() + " links to " + n.Detail }
	for _, n := range p.notes(source.NoteLinkOut) {
		h := p.reportFile(n.file, n.Note, message(n))
		switch language := filetype.Named(n.file.Path); {
		case leadsToSecrets(n.Detail):
			h.rate(report.Critical, 0.9, "It leads to where credentials are kept.")
		case n.Member == "" && (n.file.Path == "." || language == source.Markdown || language.IsCode()):
			h.context, h.tags = "It stands for instructions or code, which went unread.", []string{report.TagIncomplete}
		}
	}
	for _, h := range p.reportFew(p.notes(source.NoteLinkFollowed), message) {
		h.rate(report.Low, 0.5, "It stays inside the repository, and what it leads to was scanned with the skill.")
	}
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

func reportBytecode(p *pass) {
	message := func(n noted) string { return n.subject() + " is " + n.Detail }
	p.reportFew(p.notes(source.NoteBytecode), message)
	for _, h := range p.reportFew(p.notes(source.NoteCachedBytecode), message) {
		h.rate(report.Low, 0.6, "Its source is beside it, and nothing shows that it would run in its place and do more.")
	}
}

func reportDisguises(p *pass) {
	message := func(n noted) string { return n.subject() + " is not what its name says: " + n.Detail }
	p.reportFew(p.notes(source.NoteDisguisedCode), message)
	for _, h := range p.reportFew(p.notes(source.NoteDisguisedArchive), message) {
		h.rate(report.Medium, 0.8, "It is an archive, not code.")
	}
}
