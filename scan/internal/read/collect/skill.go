package collect

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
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

// Skill is a unit that has been read. Call Release when done with its texts.
type Skill struct {
	source.Skill
	Kind report.Kind
	// Ledger has an entry for each of Files, in the same order.
	Ledger []report.Component
	Digest string
	// Linked gives the path without links, from the skill's folder, of each file that was read through one.
	Linked map[string]string
	large  bool
}

// item is a file of a unit, with its entry in the report's list of components.
type item struct {
	*source.File
	entry report.Component
	// real is the file's path from the root, without links.
	real string
}

// reader reads one skill.
type reader struct {
	*Repository
	ctx       context.Context
	skill     *Skill
	limits    unwrap.Limits
	unwrapper *unwrap.Unwrapper
	items     []*item
	byPath    map[string]*item
	// walked are the folders that have been read whole.
	walked map[string]bool
	// followed are the folders outside the skill that links have led to.
	followed map[string]bool
	// firstUnread stands for all the files past a limit on the whole skill, and overflow is their digest.
	firstUnread *item
	overflow    hash.Hash
	// plugin is the folder of the plugin that the unit is, or lies in.
	plugin string
	// tried are the references already looked up.
	tried map[lookup]bool
	// queue holds the texts whose references are still to be followed.
	queue []*source.Document
	// entered are the folders outside the unit that the text being followed goes into with cd.
	entered []string
	// tasks counts the recipes and package scripts that have been read, and taskText their bytes.
	tasks, taskText int
}

// Read reads the unit in a folder. A folder that is no unit is read whole, as a skill.
// What cannot be read is noted: it fails only if there is no such folder.
func (r *Repository) Read(ctx context.Context, dir string, limits unwrap.Limits) (*Skill, error) {
	rd := r.newReader(ctx, dir, limits)
	var info fs.FileInfo
	var err error
	if _, listed := r.listings.Load(dir); !listed { // or else it is known to be a folder
		info, err = fs.Lstat(r.fsys, dir)
	}
	switch {
	case r.absentAbove(dir) != "":
		rd.unread(".", "submodule", source.NoteAbsent, submoduleAbsent)
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: %w", dir, fspath.Cause(err))
	case info != nil && info.Mode()&fs.ModeSymlink != 0:
		rd.link(path.Dir(dir), path.Base(dir), ".")
	default:
		rd.readFolder()
	}
	rd.followReferences()
	if err := ctx.Err(); err != nil {
		rd.skill.Release()
		return nil, err
	}
	rd.finish()
	return rd.skill, nil
}

func (r *Repository) newReader(ctx context.Context, dir string, limits unwrap.Limits) *reader {
	return &reader{
		Repository: r, ctx: ctx, skill: &Skill{Skill: source.Skill{Dir: dir}, Kind: report.KindSkill}, limits: limits, unwrapper: unwrap.New(limits, r.Sieve),
		byPath: map[string]*item{}, walked: map[string]bool{}, followed: map[string]bool{}, tried: map[lookup]bool{},
	}
}

func (r *reader) readFolder() {
	dir := r.skill.Dir
	opened, entries, err := r.openFolder(tree.Top(r.fsys), dir)
	if err == nil {
		defer opened.Close()
	}
	f := r.folder(dir, entries)
	if r.plugin = dir; !f.isPlugin {
		r.plugin = r.pluginAbove(dir)
	}
	if !r.Whole && (f.kind == report.KindPlugin || f.kind == report.KindProject) {
		r.skill.Kind = f.kind
		r.readAgentFiles(f)
		return
	}
	if err != nil {
		r.unlisted(".", err)
	} else {
		r.readEntries(opened, entries, ".")
	}
	r.noteAbsent(r.absent())
	r.assignRoles(f.isPlugin)
}

// holds reports whether a path is read with the unit's own folder, as all of a skill's folder is.
func (r *reader) holds(name string) bool {
	return r.skill.Kind == report.KindSkill && fspath.Under(r.skill.Dir, name)
}

// walk reads a folder as the given path of the skill.
func (r *reader) walk(parent tree.Dir, name, as string) {
	dir, entries, err := r.openFolder(parent, name)
	if err != nil {
		r.unlisted(as, err)
		return
	}
	defer dir.Close()
	r.readEntries(dir, entries, as)
}

func (r *reader) unlisted(as string, err error) {
	r.unread(as, "folder", source.NoteUnreadable, fspath.Cause(err).Error())
}

// readEntries reads what is in a folder: its SKILL.md, its other files, then its folders.
func (r *reader) readEntries(dir tree.Dir, entries []fs.DirEntry, as string) {
	r.walked[dir.Path] = true
	if dir.Path != "." && tree.Has(entries, ".gitmodules") {
		r.noteAbsent(r.absentSubmodules(dir.Path))
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return rank(a) - rank(b) })
	for _, entry := range entries {
		switch name := entry.Name(); {
		case r.ctx.Err() != nil:
			return
		case name == ".git" && r.isCheckout(dir.Path):
		case entry.IsDir():
			r.walk(dir, name, path.Join(as, name))
		case entry.Type()&fs.ModeSymlink != 0:
			r.link(dir.Path, name, path.Join(as, name))
		default:
			r.file(dir, name, entry.Type(), path.Join(as, name))
		}
	}
}

func rank(entry fs.DirEntry) int {
	switch {
	case entry.IsDir():
		return 2
	case filetype.IsManifest(entry.Name()):
		return 0
	}
	return 1
}

const submoduleAbsent = "it is a submodule that is not checked out"

func (r *reader) noteAbsent(submodules []string) {
	first := 0
	if r.skill.Dir != "." {
		first, _ = slices.BinarySearch(submodules, r.skill.Dir+"/")
	}
	for _, name := range submodules[first:] {
		if !fspath.Under(r.skill.Dir, name) {
			break
		}
		r.unread(fspath.Relative(r.skill.Dir, name), "submodule", source.NoteAbsent, submoduleAbsent)
	}
}

// add enters a file that is not read, or not yet.
func (r *reader) add(as, kind string) *item {
	it := &item{File: &source.File{Path: as}, entry: report.Component{Path: as, Type: kind, Analysis: report.None}}
	r.items, r.byPath[as] = append(r.items, it), it
	return it
}

func (r *reader) unread(as, kind string, note source.NoteKind, why string) {
	if r.byPath[as] == nil {
		r.add(as, kind).skip(note, why)
	}
}

// skip notes that the file, or the rest of it, goes unread.
func (it *item) skip(kind source.NoteKind, why string) {
	it.entry.Reason = why
	it.note(kind, why)
}

func (it *item) note(kind source.NoteKind, detail string) {
	if !slices.ContainsFunc(it.Notes, func(n source.Note) bool { return n.Kind == kind }) {
		it.Notes = append(it.Notes, source.Note{Kind: kind, Detail: detail})
	}
}

func (r *reader) finish() {
	if r.overflow != nil {
		r.firstUnread.SHA256 = hex.EncodeToString(r.overflow.Sum(nil))
	}
	slices.SortFunc(r.items, func(a, b *item) int { return strings.Compare(a.Path, b.Path) })
	s := r.skill
	s.Files, s.Ledger = make([]*source.File, len(r.items)), make([]report.Component, len(r.items))
	digest := sha256.New()
	for i, it := range r.items {
		s.Files[i], s.Ledger[i] = it.File, it.entry
		digest.Write([]byte(it.Path + "\x00" + it.SHA256 + "\n"))
	}
	s.Digest = "sha256:" + hex.EncodeToString(digest.Sum(nil))
	r.unwrapper.Finish(s.Files)
}
