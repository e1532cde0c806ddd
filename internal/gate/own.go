package gate

import (
	"bytes"
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/input/commit"
	"github.com/org/skillscan-action/internal/input/git"
	"github.com/org/skillscan-action/internal/system/fspath"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// ownFiles are skillscan's files in a repository. If they lie inside a skill,
// as when the root is one, scanning them would turn each run's findings into the next one's.
type ownFiles struct{ controls, reports []string }

func ownFilesIn(root string, c controls, reports []string) (own ownFiles) {
	for _, file := range []control{c.policy, c.baseline, c.lock} {
		if file.inRepository != "" {
			own.controls = append(own.controls, file.inRepository)
		}
	}
	for _, file := range append([]string{filepath.Join(root, SARIFFile), filepath.Join(root, ReportFile)}, reports...) {
		// A committed file goes out with the skill, whatever it is called.
		if name, ok := Within(root, file); ok && !git.MayTrack(root, name) {
			own.reports = append(own.reports, name)
		}
	}
	return own
}

// unchangedSince leaves out the files that a change which is not trusted could have written.
func (own ownFiles) unchangedSince(base *commit.Snapshot, root string) ownFiles {
	own.controls = slices.DeleteFunc(slices.Clone(own.controls), func(name string) bool { return !base.Same(name) })
	if !git.IsWorkingTree(root) { // so nothing says which reports are committed
		own.reports = nil
	}
	return own
}

// scanAround scans skills as if our own files were not there, unless a skill makes use of one.
func (own ownFiles) scanAround(ctx context.Context, fsys fs.FS, dirs []string, options scan.Options) (version, error) {
	kindOf := scan.Kinds(fsys)
	hidden := slices.DeleteFunc(slices.Concat(own.controls, own.reports), func(name string) bool {
		info, err := fs.Lstat(fsys, name)
		return err != nil || !info.Mode().IsRegular() || strings.EqualFold(path.Base(name), "SKILL.md") ||
			!slices.ContainsFunc(dirs, func(dir string) bool { return fspath.Under(dir, name) && kindOf(dir) == report.KindSkill })
	})
	for {
		v := version{files: fsys}
		if len(hidden) > 0 {
			v.files = unlisted{fsys, hidden}
		}
		var err error
		if v.skills, err = scan.Skills(ctx, v.files, dirs, options); err != nil {
			return version{}, err
		}
		unused := slices.DeleteFunc(slices.Clone(hidden), v.uses)
		if len(unused) == len(hidden) {
			v.enterInLedger(slices.DeleteFunc(unused, func(name string) bool { return !slices.Contains(own.controls, name) }))
			return v, nil
		}
		hidden = unused
	}
}

// uses reports whether a skill that holds a file names it in its SKILL.md, a script or a link.
func (v version) uses(name string) bool {
	word := path.Base(name)
	for i := range v.skills {
		dir := v.skills[i].Identity.Dir
		if v.skills[i].IsSkill() && fspath.Under(dir, name) && slices.ContainsFunc(v.skills[i].Components, func(c report.Component) bool {
			file := path.Join(dir, c.File)
			if target, err := fs.ReadLink(v.files, file); err == nil && path.Base(target) == word {
				return true
			}
			// A workflow has every reason to name a report, and no agent runs it.
			if c.Analysis != report.Full || fspath.Under(".github/workflows", file) || !c.Executable && !strings.EqualFold(c.Path, "SKILL.md") {
				return false
			}
			data, _ := readRegular(v.files, file)
			return bytes.Contains(data, []byte(word))
		}) {
			return true
		}
	}
	return false
}

func (v version) enterInLedger(skipped []string) {
	for _, name := range skipped {
		info, err := fs.Lstat(v.files, name)
		for i := range v.skills {
			if skill := &v.skills[i]; err == nil && skill.IsSkill() && fspath.Under(skill.Identity.Dir, name) {
				file := strings.TrimPrefix(name, skill.Identity.Dir+"/")
				skill.Components = append(skill.Components, report.Component{
					Path: file, File: file, Type: "text", Size: info.Size(),
					Analysis: report.None, Reason: "it is skillscan's policy, baseline or lock file, and the skill does not use it",
				})
			}
		}
	}
}

// unlisted is a file system whose folders do not list some of their files.
type unlisted struct {
	fs.FS
	hidden []string
}

func (u unlisted) Stat(name string) (fs.FileInfo, error)  { return fs.Stat(u.FS, name) }
func (u unlisted) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(u.FS, name) }
func (u unlisted) ReadLink(name string) (string, error)   { return fs.ReadLink(u.FS, name) }

func (u unlisted) Open(name string) (fs.File, error) {
	file, err := u.FS.Open(name)
	folder, lists := file.(fs.ReadDirFile)
	if lists && slices.ContainsFunc(u.hidden, func(hidden string) bool { return path.Dir(hidden) == name }) {
		return unlistedFolder{folder, name, setOf(u.hidden)}, err
	}
	return file, err
}

type unlistedFolder struct {
	fs.ReadDirFile
	path   string
	hidden map[string]bool
}

func (f unlistedFolder) ReadDir(count int) ([]fs.DirEntry, error) {
	for {
		entries, err := f.ReadDirFile.ReadDir(count)
		entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return f.hidden[path.Join(f.path, e.Name())] })
		if len(entries) > 0 || err != nil || count <= 0 {
			return entries, err
		}
	}
}
