package collect

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"path"

	"github.com/org/skillscan-action/internal/system/fspath"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/read/tree"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// link enters a symbolic link as the given path of the skill, and reads what it leads to if that is inside the root.
func (r *reader) link(dir, name, as string) {
	written, _ := fs.ReadLink(r.fsys, path.Join(dir, name)) // Resolve meets the same error
	target, info, err := tree.Resolve(r.fsys, dir, name)
	_, inGit := r.inGit(target)
	inside := target != "" && r.holds(target)
	// A folder above the link would bring in the link again, and the whole repository with it.
	readable := err == nil && !inGit && (inside || !fspath.Under(target, dir) && !fspath.Under(target, r.skill.Dir) && !filetype.IsPrivate(target))

	if readable && !info.IsDir() && (!inside || meansMore(as, target)) {
		if it := r.file(tree.Top(r.fsys), target, info.Mode(), as); it != nil && !inside {
			it.note(source.NoteLinkFollowed, written)
		}
		return
	}
	if !r.admit(as) {
		return
	}
	it, sum := r.add(as, "symlink"), sha256.Sum256([]byte("symlink to "+written))
	it.SHA256 = hex.EncodeToString(sum[:])
	switch {
	case readable:
		if it.entry.Analysis = report.Full; !inside {
			it.note(source.NoteLinkFollowed, written)
			r.follow(target, as)
		}
	case inGit:
		it.skip(source.NoteInGit, "it links to "+written)
	case target != "" && r.absentAbove(target) != "":
		it.skip(source.NoteAbsent, "it links into a submodule that is not checked out")
	case inside || errors.Is(err, tree.ErrLoop):
		it.entry.Reason = "the link leads nowhere"
	default:
		it.entry.Reason = "the link leaves the skill, and was not followed"
		it.note(source.NoteLinkOut, written)
	}
}

func (r *reader) follow(target, as string) {
	if !r.followed[target] {
		r.followed[target] = true
		r.walk(tree.Top(r.fsys), target, as)
	}
}

// meansMore reports whether a file is read or run in another way under a link's name than under its own.
func meansMore(link, target string) bool {
	switch language := filetype.Named(link); language {
	case "":
		return false
	case source.JSON, source.YAML, source.TOML:
		return true // the name and the place make it a manifest
	default:
		return language != filetype.Named(target) || filetype.IsManifest(path.Base(link))
	}
}
