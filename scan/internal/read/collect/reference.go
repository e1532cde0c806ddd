package collect

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/system/fspath"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/read/tree"
	"github.com/org/skillscan-action/scan/internal/read/unwrap"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// lookup is a path that a skill uses, from one of the folders that it may be meant from.
type lookup struct {
	from, name string
	use        use
	language   source.Language
}

// followReferences adds the files elsewhere in the root that the skill runs or includes, and then
// those that they do. It also reads as a script any file that the skill gives to an interpreter.
func (r *reader) followReferences() {
	inert, blobs := map[string]bool{}, map[string]bool{}
	for _, it := range r.items {
		if !it.entry.Executable {
			inert[path.Base(it.Path)] = true
		}
		if it.entry.Reason == unwrap.OnlyStrings && path.Ext(it.Path) == "" {
			blobs[path.Base(it.Path)] = true
		}
	}
	for next := 0; r.ctx.Err() == nil; {
		for ; next < len(r.items); next++ {
			if it := r.items[next]; it.entry.Reason != onlyTasks { // readTasks queues those
				r.queue = append(r.queue, it.Documents...)
			}
		}
		if len(r.queue) == 0 {
			return
		}
		doc := r.queue[0]
		r.queue = r.queue[1:]
		r.followFrom(r.byPath[doc.File.Path], doc, inert, blobs)
	}
}

// followFrom follows the references in one text. inert and blobs hold the
// names of the unit's files that are not scripts, and of those that are not even text.
func (r *reader) followFrom(it *item, doc *source.Document, inert, blobs map[string]bool) {
	starts := doc.Executable || it.Loaded
	if !mayRefer(it, doc) || r.holds(".") && !starts && !strings.Contains(doc.Text, ".git/") {
		return
	}
	if it.Role != 0 && it.Loaded && doc.Parent == nil && strings.Contains(doc.Text, "@") {
		r.followImports(it, doc)
	}
	r.followCommands(it, doc)
	// A bare name matters only where it may be run, or may be of a file outside the skill.
	bare := starts || len(r.entered) > 0 || r.plugin != "" || !r.holds(it.real) || r.topHasScript()
	for m := range mentions(doc, bare) {
		if r.mayLeave(it, m.name) || strings.Contains(m.name, ".git/") ||
			starts && inert[path.Base(m.name)] && interpreterBefore(m.before()) != "" {
			r.refer(it, m)
		}
	}
	if starts && len(blobs) > 0 {
		for m := range shellArguments(doc) {
			if blobs[m.name] {
				r.refer(it, m)
			}
		}
	}
	if doc.Language == source.Python && !r.holds(it.real) {
		r.importsFrom(it, doc, path.Dir(it.real))
		r.importsFrom(it, doc, ".") // python -m imports from the folder that it runs in
	}
}

// followImports adds the files that instructions import with @path. The agent loads them as instructions too.
func (r *reader) followImports(it *item, doc *source.Document) {
	for word := range strings.FieldsSeq(doc.Text) {
		name, isImport := strings.CutPrefix(strings.TrimLeft(word, "(*_"), "@")
		if name = strings.TrimPrefix(strings.Trim(name, "{}),;:!?*"), "~/"); !isImport || name == "" {
			continue
		}
		name, _, _ = strings.Cut(strings.TrimRight(name, "."), "#")
		for _, from := range r.startingFolders(it) {
			target, info, err := tree.Resolve(r.fsys, from, name)
			if err != nil || info.IsDir() {
				continue
			}
			r.look(it, lookup{from, name, included, ""})
			imported := r.byPath[fspath.Relative(r.skill.Dir, target)]
			// Code and data that are imported stay code and data.
			if language := filetype.Named(target); imported != nil && !imported.Loaded && (language == "" || language == source.Markdown) {
				imported.assign(source.Instructions)
				r.queue = append(r.queue, imported.Documents...)
			}
			break
		}
	}
}

// startingFolders are those that a path in a file may be meant from, nearest first.
func (r *reader) startingFolders(it *item) []string {
	return slices.Compact([]string{path.Dir(it.real), r.skill.Dir, cmp.Or(r.plugin, "."), "."})
}

// mayRefer leaves out data: prose and code refer to files, and so do the manifests of hooks and servers.
func mayRefer(it *item, doc *source.Document) bool {
	switch doc.Language {
	case source.JSON, source.YAML, source.TOML:
		return it.Role != 0 || strings.Contains(doc.Text, "command") || path.Base(it.Path) == "package.json"
	default:
		return doc.Language != source.Markup
	}
}

// mayLeave is a quick test of whether a path could name something outside the skill.
func (r *reader) mayLeave(it *item, name string) bool {
	if r.holds(".") {
		return false
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(name, "./"), "/")
	return len(r.entered) > 0 || r.plugin != "" || !r.holds(it.real) || strings.Contains(name, "../") || tree.Has(r.top(), first)
}

// refer looks for a file from each folder that an agent or a script might be in.
func (r *reader) refer(it *item, m mention) {
	// The skill may make a folder only to climb out of it, as in `mkdir a && sh a/../../x.sh`.
	if direct := path.Clean(m.name); direct != m.name && strings.Contains(m.name, "/../") {
		r.refer(it, mention{m.Place, direct})
	}
	if !r.mayExist(it, m.name) {
		return
	}
	use, language := m.usage()
	if it.Role >= source.Settings && filetype.Named(m.name).IsCode() { // a server's arguments stand on lines of their own
		use = run
	}
	if name := r.prefix("."); name != "." { // the root is ~/.claude, and the path starts above it
		m.name = strings.TrimPrefix(m.name, name+"/")
	}
	if use == linked && !strings.Contains(m.name, ".git/") {
		return
	}
	folders := r.startingFolders(it)
	if use == included && (m.isLink() || path.Dir(m.name) == ".") { // ./README.md is the one beside the text
		folders = folders[:1]
	}
	for _, from := range append(folders, r.entered...) {
		if from != "." || r.skill.Dir == "." || !strings.HasPrefix(m.name, "../") {
			r.lookFrom(it, m, lookup{from, m.name, use, language})
		}
	}
}

// lookFrom looks for a mentioned file from one folder, also as a Python package or a JavaScript module.
func (r *reader) lookFrom(it *item, m mention, l lookup) {
	if r.tried[l] {
		return
	}
	r.tried[l] = true
	if found := r.look(it, l); found != nil && found.IsDir() && m.Doc.Language == source.Python && l.use == run {
		r.importsFrom(it, m.Doc, path.Join(l.from, m.name))
	} else if (found == nil || found.IsDir()) && l.use == run && m.Doc.Language == source.JavaScript {
		stem := strings.TrimSuffix(m.name, ".js")
		for _, ending := range [...]string{".js", ".ts", ".mjs", ".cjs", "/index.js", "/index.ts"} {
			r.look(it, lookup{l.from, stem + ending, run, ""})
		}
	}
}

// importsFrom adds the modules in a folder that a Python script imports.
func (r *reader) importsFrom(it *item, doc *source.Document, dir string) {
	l := lookup{from: dir, name: it.Path + "!" + doc.Member}
	if r.tried[l] || !fspath.Under(".", dir) {
		return
	}
	r.tried[l] = true
	for line := range strings.Lines(doc.Text) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "import ") || strings.HasPrefix(line, "from ") {
			module := strings.ReplaceAll(strings.Trim(strings.Fields(line)[1], ".,;"), ".", "/")
			r.look(it, lookup{".", path.Join(dir, module+".py"), run, ""})
			r.look(it, lookup{".", path.Join(dir, module, "__init__.py"), run, ""})
		}
	}
}

// look takes in the file at a path, and returns what is there, if anything.
func (r *reader) look(by *item, l lookup) fs.FileInfo {
	if it := r.byPath[fspath.Relative(r.skill.Dir, path.Join(l.from, l.name))]; it != nil && it.real != "" {
		r.runAs(it, l)
		return nil
	}
	if r.isMissing(l.from, l.name) {
		return nil
	}
	target, info, err := tree.Resolve(r.fsys, l.from, l.name)
	if target == "" {
		return nil
	}
	as := fspath.Relative(r.skill.Dir, target)
	switch rest, inGit := r.inGit(target); {
	case inGit:
		if pointsIntoGit(l, rest, info) {
			by.note(source.NoteInGit, "it points to "+l.name)
		}
		return nil
	case err != nil:
		if submodule := r.absentAbove(target); submodule != "" && l.use != linked {
			r.unread(fspath.Relative(r.skill.Dir, submodule), "submodule", source.NoteAbsent, submoduleAbsent)
		}
		return nil
	case info.IsDir() || l.use == linked || filetype.IsManifest(path.Base(target)): // another skill answers for itself
	case r.byPath[as] != nil:
		r.runAs(r.byPath[as], l)
	case r.holds(target):
	case l.use == included && r.skill.Kind != report.KindSkill && r.inSkill(target): // that skill answers for its documents
	case filetype.IsPrivate(target) && !filetype.Named(target).IsCode():
		// It may hold the user's own secrets. "source .env" is about whichever project the agent is in.
		if l.use == run && strings.HasPrefix(l.name, "../") {
			r.unread(as, "unknown", source.NoteUnreadable, "the skill runs it, but credential files outside a skill are never opened")
		}
	default:
		if it := r.file(tree.Top(r.fsys), target, info.Mode(), as); it != nil {
			r.runAs(it, l)
		}
	}
	return info
}

// mayExist reports whether a path may name a file from any folder that it could start at.
func (r *reader) mayExist(it *item, name string) bool {
	// JavaScript leaves out the extension, but starts its paths with a dot, and those are never ruled out here.
	first, _, _ := strings.Cut(name, "/")
	return name[0] == '.' || slices.ContainsFunc(append(r.startingFolders(it), r.entered...), func(from string) bool {
		return !r.isMissing(from, first)
	})
}

// isMissing rules out, with no system call, most of the words that only look like paths.
// It knows only the unit's own folders and their parents. For any other path it returns false: the file may exist.
func (r *reader) isMissing(from, name string) bool {
	// Past a limit, the list of the unit's files is not complete.
	if len(r.absent()) > 0 || r.overflow != nil || strings.Contains(name, ".git/") {
		return false
	}
	for part := range strings.SplitSeq(name, "/") {
		next := path.Join(from, part)
		switch {
		case next == ".." || part == "" || part == ".git":
			return false
		case part == "." || part == "..": // these are in every folder
		case r.holds(from):
			if !r.walked[next] {
				return r.walked[from] && r.byPath[fspath.Relative(r.skill.Dir, next)] == nil
			}
		case !r.namesIn(from)[strings.ToLower(part)]:
			return true
		case !fspath.Under(next, r.skill.Dir):
			return false
		}
		from = next
	}
	return false
}

// pointsIntoGit tells a use of something kept in .git from talk of the files that every checkout has.
func pointsIntoGit(l lookup, rest string, info fs.FileInfo) bool {
	if l.language != "" || l.use != linked && strings.HasPrefix(l.name, "../") {
		return true
	}
	if info == nil || info.IsDir() {
		return false
	}
	first, _, _ := strings.Cut(rest, "/")
	switch first {
	case "HEAD", "ORIG_HEAD", "FETCH_HEAD", "MERGE_HEAD", "config", "index", "packed-refs", "shallow", "refs", "logs":
		return false
	case "hooks", "info", "description", "COMMIT_EDITMSG":
		return l.use == run && filetype.Named(rest) != "" || l.use == included && first != "hooks" || filetype.Named(rest) == source.Markdown
	}
	return true
}

// runAs reads a file's text as a script if the skill gives it to an interpreter, whatever it is called.
func (r *reader) runAs(it *item, l lookup) {
	if l.language == "" || it.entry.Executable {
		return
	}
	if it.entry.Reason == unwrap.LFSAbsent {
		it.skip(source.NoteAbsent, unwrap.LFSAbsent)
	} else if it.entry.Reason == unwrap.OnlyStrings && l.language == source.Shell { // only a shell runs on past noise
		it.skip(source.NoteUnreadable, "the skill gives it to a shell, but it is not text")
	}
	if first := slices.IndexFunc(it.Documents, func(d *source.Document) bool { return d.Member == "" && d.Parent == nil }); first >= 0 {
		if doc := it.Documents[first]; doc.Language == source.Text && filetype.Promised(it.Path) != filetype.Text {
			doc.Language, doc.Executable, it.entry.Executable = l.language, true, true
		} else {
			// It may be read as what its name says too.
			script := *doc
			script.Language, script.Executable, it.entry.Executable = l.language, true, true
			it.Documents = append(it.Documents, &script)
		}
	}
	if filetype.Promised(it.Path) == filetype.Media {
		it.note(source.NoteDisguisedCode, string(l.language)+" script")
	}
}
