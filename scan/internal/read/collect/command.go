package collect

import (
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/system/fspath"
	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/read/tree"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/prefilter"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
	"github.com/org/skillscan-action/scan/report"
)

// Limits on one text and on one unit. Past either, the unit is incomplete.
const (
	mostEntered  = 64
	mostTasks    = 500
	mostTaskText = 4 << 20
)

// everydayTasks are those that nearly every project has. A skill that says "npm run build" means whichever project
// the agent is in, and this repository's build reaches most of its code. So the task's command is read, but not the files that it runs.
const everydayTasks = "build test start dev lint"

const onlyTasks = "only the tasks that are run were read"

// The programs that followCommands knows, each with any space that must follow its name.
var (
	folderPrograms = []string{"cd ", "pushd "}
	taskPrograms   = []string{"make", "npm ", "pnpm ", "yarn ", "bun "}
	programWords   = prefilter.NewWords(slices.Concat(folderPrograms, taskPrograms, []string{moduleOption}))
)

const moduleOption = "-m "

// Words returns what Read searches each text for.
func Words() *prefilter.Words { return programWords }

// followCommands follows the commands that run a file without giving its path: cd, python -m, make and npm run.
func (r *reader) followCommands(it *item, doc *source.Document) {
	if r.entered = nil; r.holds(".") {
		return
	}
	found := findPrograms(doc)
	for _, program := range folderPrograms {
		for args := range found.uses(program) {
			if len(args) > 0 {
				r.enter(it, args[0])
			}
		}
	}
	folders := append(r.startingFolders(it), r.entered...)
	r.followModules(it, found, folders)
	r.followTasks(found, folders)
}

// programs are the places in a text where the name of one of programWords may start.
type programs struct {
	text   string
	starts []int
}

func findPrograms(doc *source.Document) programs {
	found := programs{text: doc.Text}
	programWords.FindSifted(doc.Text, doc.Sifted, func(_, start int) { found.starts = append(found.starts, start) })
	return found
}

// uses yields the arguments of each use of a program.
func (p programs) uses(program string) iter.Seq[[]string] {
	const longest = 256
	return func(yield func([]string) bool) {
		for _, start := range p.starts {
			text, at := p.text, start+len(program)
			if !strings.HasPrefix(text[start:], program) {
				continue
			}
			if start > 0 && isPathByte(text[start-1]) || !strings.HasSuffix(program, " ") && at < len(text) && isPathByte(text[at]) {
				continue
			}
			// "make clean code" in the middle of a sentence is no command.
			lead := strings.TrimRight(text[max(start-16, 0):start], " \t")
			if program[0] != '-' && lead != "" && isPathByte(lead[len(lead)-1]) && !strings.HasSuffix(lead, "-") &&
				!hasAny(wordsOf(lead[strings.LastIndexAny(lead, " \n")+1:]), "run", "then", "sudo", "do", "first", "execute") {
				continue
			}
			rest := strings.ReplaceAll(text[at:min(at+longest, len(text))], "$(git rev-parse --show-toplevel)", "$ROOT")
			if end := strings.IndexAny(rest, "\n;&|`#"); end >= 0 {
				rest = rest[:end]
			}
			args := strings.Fields(rest)
			for i := range args {
				args[i] = strings.TrimRight(strings.ReplaceAll(strings.Trim(args[i], "'"), `"`, ""), ",)")
			}
			if !yield(args) {
				return
			}
		}
	}
}

// resolveFolder returns the folders outside the unit's own that a path in a command may mean.
func (r *reader) resolveFolder(from []string, name string) (found []string) {
	if strings.HasPrefix(name, "$") { // $ROOT/tools
		_, name, _ = strings.Cut(name, "/")
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(name, "./"), "/")
	for _, dir := range from {
		if name == "" || path.IsAbs(name) || first != ".." && (r.holds(dir) || dir == "." && !tree.Has(r.top(), first)) {
			continue
		}
		if target, info, err := tree.Resolve(r.fsys, dir, name); err == nil && info.IsDir() && !r.holds(target) {
			found = append(found, target)
		}
	}
	return found
}

func (r *reader) enter(it *item, name string) {
	// Only the folder of the last cd is a start for this one, so "cd .." cannot climb without end.
	from := append(r.startingFolders(it), r.entered[max(len(r.entered)-1, 0):]...)
	for _, dir := range r.resolveFolder(from, name) {
		if len(r.entered) == mostEntered {
			it.note(source.NoteUnreadable, "it goes into too many folders to follow")
		} else if !slices.Contains(r.entered, dir) {
			r.entered = append(r.entered, dir)
		}
	}
}

// followModules adds the modules that python -m runs, with the packages around them.
func (r *reader) followModules(it *item, found programs, folders []string) {
	for args := range found.uses(moduleOption) {
		if len(args) == 0 || strings.Contains(args[0], "/") {
			continue
		}
		module := strings.ReplaceAll(strings.Trim(args[0], "."), ".", "/")
		first, _, _ := strings.Cut(module, "/")
		for _, from := range folders {
			l := lookup{from, module + ".py", run, ""}
			if r.tried[l] || r.holds(from) || from == "." && !tree.Has(r.top(), first) && !tree.Has(r.top(), first+".py") {
				continue
			}
			r.tried[l] = true
			r.look(it, l)
			r.look(it, lookup{from, module + "/__main__.py", run, ""})
			for dir := module; dir != path.Dir(dir); dir = path.Dir(dir) {
				r.look(it, lookup{from, dir + "/__init__.py", run, ""})
			}
		}
	}
}

// followTasks adds the targets of make and the scripts of npm that a text names.
func (r *reader) followTasks(found programs, folders []string) {
	for _, program := range taskPrograms {
		for args := range found.uses(program) {
			from, files, names := folders, []string{"package.json"}, []string(nil)
			if program == "make" {
				files = []string{"GNUmakefile", "makefile", "Makefile"}
			}
			for i := 0; i < len(args); i++ {
				option, value, joined := strings.Cut(args[i], "=")
				isFolder, isFile := wordlist.Has("-C --directory --prefix --dir --cwd", option), program == "make" && wordlist.Has("-f --file", option)
				if (isFolder || isFile) && !joined && i+1 < len(args) {
					i++
					value = args[i]
				}
				switch {
				case isFolder:
					from = r.resolveFolder(folders, value)
				case isFile:
					from, files = r.resolveFolder(from, path.Dir(value)), []string{path.Base(value)}
				case !joined && !strings.HasPrefix(option, "-") && !wordlist.Has("run run-script", option):
					names = append(names, strings.TrimSuffix(option, "."))
				}
			}
			if program != "make" {
				// npm install is npm's own command, and installs into whichever project the agent is in.
				if names = names[:min(len(names), 1)]; len(names) == 0 || wordlist.Has("install publish version", names[0]) {
					continue
				}
			} else if len(names) == 0 {
				names = []string{manifest.DefaultTarget}
			}
			for _, dir := range from {
				for _, file := range files {
					if !r.holds(dir) {
						r.readTasks(path.Join(dir, file), program == "make", names)
					}
				}
			}
		}
	}
}

// taskFile is a parsed Makefile or package.json.
type taskFile struct {
	real  string
	tasks map[string]*manifest.Task
}

func (r *Repository) taskFile(name string, isMake bool) taskFile {
	if known, ok := r.taskFiles.Load(name); ok {
		return known.(taskFile)
	}
	var file taskFile
	target, _, err := tree.Resolve(r.fsys, path.Dir(name), path.Base(name))
	if _, inGit := r.inGit(target); err == nil && !inGit && !filetype.IsPrivate(target) {
		parse := manifest.PackageScripts
		if isMake {
			parse = manifest.MakeTargets
		}
		file = taskFile{target, parse(r.smallText(target))}
	}
	r.taskFiles.Store(name, file)
	return file
}

// readTasks adds some tasks of a file, and those that they need, each as a shell script. The rest of the file is not the unit's.
func (r *reader) readTasks(name string, isMake bool, names []string) {
	file, isPlainMake := r.taskFile(name, isMake), names[0] == manifest.DefaultTarget
	for names = slices.Clone(names); len(names) > 0; names = names[1:] {
		task, l := file.tasks[names[0]], lookup{from: file.real, name: names[0]}
		if task == nil || r.tried[l] {
			continue
		}
		r.tried[l], names = true, append(names, task.Needs...)
		as := fspath.Relative(r.skill.Dir, file.real)
		it := r.byPath[as]
		if it == nil {
			it = r.add(as, string(source.Shell))
			it.real, it.entry.Analysis, it.entry.Executable = file.real, report.Partial, true
			it.entry.Reason = onlyTasks
		}
		if r.tasks++; r.tasks > mostTasks || r.taskText > mostTaskText {
			it.skip(source.NoteUnreadable, "too many of its tasks are run")
			return
		}
		text := []byte(task.Script())
		r.taskText += len(text)
		script := &source.File{Path: "task.sh"}
		it.entry.Size += r.unwrapper.File(script, text).Size
		for _, doc := range script.Documents {
			doc.File = it.File
		}
		// Moving a task within its file, or changing another, does not change the unit.
		sum := sha256.Sum256([]byte(it.SHA256 + strings.TrimSpace(string(text))))
		it.SHA256, it.Notes = hex.EncodeToString(sum[:]), append(it.Notes, script.Notes...)
		it.Documents = append(it.Documents, script.Documents...)
		if !isPlainMake && !wordlist.Has(everydayTasks, l.name) {
			r.queue = append(r.queue, script.Documents...)
		}
	}
}
