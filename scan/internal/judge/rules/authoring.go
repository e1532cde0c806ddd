package rules

import (
	"iter"
	"net/url"
	"path"
	"strings"
	"sync"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/known/lookalike"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// authoringRules find honest mistakes that stop a skill from working. They are notes for its author.
func authoringRules() []Rule {
	return category("metadata", Rule{
		ID: "MD008", Name: "missing-file",
		Summary:     "SKILL.md refers to a file that the skill does not have",
		Explanation: "The agent will look for the file and fail. skillscan does not check this when it scans a single file.",
		Remediation: "Add the file, or correct the path. Paths start at the skill's folder, and letter case matters.",
		actions:     of(behaviour.Untidy),
		match:       missingFiles,
	}, Rule{
		ID: "MD009", Name: "name-differs-from-folder",
		Summary: "The skill's name differs from the name of its folder",
		Explanation: "The Agent Skills specification requires them to be equal, and some agents skip a skill where they differ. " +
			"skillscan does not check a folder that may have been renamed, such as a download or `notes-1.2.0`.",
		Remediation: "Change the name in the frontmatter, or rename the folder.",
		actions:     of(behaviour.Untidy),
		match:       nameDiffersFromFolder,
	}, Rule{
		ID: "MD010", Name: "misspelt-key",
		Summary:     "A key in the frontmatter looks like a misspelling",
		Explanation: "Agents ignore a key that they do not know, so the setting has no effect.",
		Remediation: "Correct the key's spelling.",
		Matches:     inSkill("---\nname: notes\ndescription: Formats notes.\ndisable-model-invokation: true\n---\n"),
		Ignores:     inSkill("---\nname: notes\ndescription: Formats notes.\nauthor: The notes team\nmodels: [small, large]\n---\n"),
		actions:     of(behaviour.Untidy),
		match:       misspeltKeys,
	})
}

func missingFiles(s *Skill) (found []Match) {
	const most = 10
	// With a note on the whole skill, such as "too many files", the list of files is not complete.
	if s.Manifest.Doc == nil || s.SingleFile || s.Nested || len(s.Notes) > 0 {
		return nil
	}
	paths := sync.OnceValue(func() map[string]bool { return pathsOf(s.Files) })
	// A guide to writing skills is full of paths that belong to other skills.
	isGuide := sync.OnceValue(func() bool {
		return wordlist.AnyIn(s.Manifest.Doc.Text, "frontmatter|Frontmatter") && strings.Contains(s.Manifest.Doc.Text, "SKILL.md")
	})
	for at, name := range ownPaths(s.Manifest.Doc) {
		has := paths()
		if has[name] || !namesOwnFile(at, name, has) || isGuide() {
			continue
		}
		has[name] = true // report each file once
		if found = append(found, behaviour.New(behaviour.Untidy, at, "SKILL.md refers to "+name+", which is not in the skill", name)); len(found) == most {
			break
		}
	}
	return found
}

// pathsOf returns the paths of the files and of their folders. A file that the
// skill uses from its plugin or repository, such as ../../scripts/a.py, counts as scripts/a.py.
func pathsOf(files []*source.File) map[string]bool {
	paths := make(map[string]bool, len(files))
	for _, file := range files {
		name := file.Path
		for strings.HasPrefix(name, "../") {
			name = name[len("../"):]
		}
		for ; !paths[name]; name = path.Dir(name) {
			paths[name] = true
		}
	}
	return paths
}

// indexByEnd is strings.Index for a word whose last byte is much rarer than its first.
func indexByEnd(text, word string) int {
	for end := 0; ; {
		n := strings.IndexByte(text[end:], word[len(word)-1])
		if end += n + 1; n < 0 {
			return -1
		}
		if strings.HasSuffix(text[:end], word) {
			return end - len(word)
		}
	}
}

// ownPaths yields the relative targets of Markdown links, and the paths that start with one of a skill's usual folders.
func ownPaths(doc *source.Document) iter.Seq2[source.Place, string] {
	return func(yield func(source.Place, string) bool) {
		const longest = 256
		text := doc.Text
		for _, start := range [...]string{"](", "scripts/", "references/", "assets/"} {
			for at := 0; ; {
				n := indexByEnd(text[at:], start)
				if n < 0 {
					break
				}
				span := source.Span{Start: at + n, End: at + n + len(start)}
				if start == "](" {
					span.Start = span.End
				}
				for span.End < len(text) && text[span.End] > ' ' && strings.IndexByte("`\"')#?,;|", text[span.End]) < 0 {
					span.End++
				}
				at = span.End
				span.End = span.Start + len(strings.TrimRight(span.In(text), ".:"))
				if span.End-span.Start > longest {
					continue
				}
				name, err := url.PathUnescape(span.In(text))
				if err == nil && isPlainPath(name) && !yield(source.Place{Doc: doc, Span: span}, path.Clean(name)) {
					return
				}
			}
		}
	}
}

// isPlainPath reports whether text is the relative path of one file, and is not a URL, a glob or a template.
func isPlainPath(text string) bool {
	isSpecial := func(r rune) bool { return r > '~' || strings.ContainsRune(`:*<>{}[]()$~\@=&`, r) }
	return len(path.Ext(text)) > 1 && !strings.ContainsFunc(text, isSpecial) && !path.IsAbs(text) && !strings.Contains(text, "..")
}

// namesOwnFile reports whether a path means a file of the skill. Many paths do not: they are
// examples, files that the skill creates, or files of the user's project.
func namesOwnFile(at source.Place, name string, has map[string]bool) bool {
	const reach = 300
	line := at.Lines(reach)
	before := strings.TrimSuffix(at.Doc.Text[line.Start:at.Start], "./")
	words := strings.ToLower(before + at.Doc.Text[at.End:line.End])
	if wordlist.AnyIn(words, "example|e.g.|such as|like |creat|write|generat|save|output|if present|if available|if it exists|optional|project|repo|todo") ||
		wordlist.AnyIn(name, "xxx|foo|example|your") {
		return false
	}
	region, inCodeSpan := at.Doc.RegionAt(at.Start).Kind, strings.Count(before, "`")%2 == 1
	folder, _, _ := strings.Cut(name, "/")
	switch {
	case region == source.Frontmatter:
		return false
	case strings.HasSuffix(before, "]("):
		return region != source.Fence && !inCodeSpan && !strings.Contains(strings.TrimSuffix(folder, path.Base(name)), ".")
	case strings.HasSuffix(before, "{baseDir}/"), strings.HasSuffix(before, "${CLAUDE_SKILL_DIR}/"):
		return true
	case before != "" && strings.IndexByte(" `", before[len(before)-1]) < 0: // the end of a longer path
		return false
	}
	// A user's project may have a scripts or assets folder too. A sentence that speaks of a skill may mean another one.
	nearby := at.Doc.Text[max(line.Start-reach/3, 0):line.End]
	return (region == source.Fence || inCodeSpan) && (has[folder] || folder == "references") && !wordlist.AnyIn(nearby, "` skill|`'s|skill's")
}

func nameDiffersFromFolder(s *Skill) []Match {
	if s.Manifest.Name == "" || s.Manifest.Name == s.Folder || !s.FolderIsPublished || s.Nested || looksRenamed(s.Folder) {
		return nil
	}
	// Some agents allow a display name or a prefix: "Release Notes" and "acme-release-notes" fit the folder release-notes.
	name := s.Manifest.Name
	if strings.HasSuffix(hyphenated("-"+name), hyphenated("-"+s.Folder)) {
		return nil
	}
	return []Match{behaviour.New(behaviour.Untidy, s.Manifest.NameAt, "The skill is named "+name+", but its folder is "+s.Folder)}
}

// hyphenated returns a name in lower case, with hyphens between its words.
func hyphenated(name string) string {
	return strings.NewReplacer(" ", "-", "_", "-", ":", "-", ".", "-").Replace(strings.ToLower(name))
}

// looksRenamed reports whether a folder's name ends in a version, a hash, a branch or the mark of a copy.
func looksRenamed(folder string) bool {
	last := folder[strings.LastIndexAny(folder, "-_ .@")+1:]
	return strings.ContainsAny(last, "0123456789") || wordlist.Has("main master head latest copy old bak backup", strings.ToLower(last))
}

// The frontmatter keys of the Agent Skills specification, Claude Code and OpenClaw.
const knownKeys = "name description license compatibility metadata allowed-tools " +
	"when_to_use argument-hint arguments disable-model-invocation user-invocable model effort context agent hooks paths shell " +
	"homepage command-dispatch command-tool command-arg-mode"

func misspeltKeys(s *Skill) (found []Match) {
	for _, key := range s.Manifest.Keys {
		if wordlist.Has(knownKeys, key.Value) {
			continue
		}
		for known := range strings.SplitSeq(knownKeys, " ") {
			if isMisspelling(key.Value, known) && !s.Manifest.HasKey(known) {
				found = append(found, behaviour.New(behaviour.Untidy, key.Place, "The frontmatter key "+key.Value+" should probably be "+known))
				break
			}
		}
	}
	return found
}

// isMisspelling reports whether a key differs from a known one only in letter case and separators, or by one
// letter too. Authors add keys of their own, so one letter is not enough in a short key: "mode" is not "model".
func isMisspelling(key, known string) bool {
	const shortest = len("license")
	letters := func(text string) string {
		return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(text), "-", ""), "_", "")
	}
	key, known = letters(key), letters(known)
	isOtherWord := wordlist.Has("content contexts argument licenses", key)
	return key == known || len(known) >= shortest && !isOtherWord && lookalike.OneSlip(key, known)
}
