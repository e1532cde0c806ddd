package unwrap

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"path"
	"strings"

	"github.com/org/skillscan-action/scan/internal/read/archive"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
)

func (u *Unwrapper) archive(at origin, format filetype.Format, data []byte) {
	// Only growth counts, so that a document full of photographs costs nothing.
	u.expanded -= int64(len(data))
	switch format.Name {
	case filetype.Zip, filetype.Tar:
		u.members(at, format.Name, data)
	default:
		u.stream(at, format.Name, data)
	}
}

// stream reads compressed data, and whatever follows it.
func (u *Unwrapper) stream(at origin, format string, data []byte) {
	packed := bytes.NewReader(data)
	inner := at.under(format)
	if inner.name = strings.TrimSuffix(at.name, path.Ext(at.name)); filetype.Promised(at.name) != filetype.Unknown {
		inner.name = ""
	}
	stream := archive.Decompress(format, packed)
	content, err := u.inflate(inner, stream)
	u.expanded += stream.Overhead
	switch {
	case errors.Is(err, errLimit):
		return
	case err != nil && maybeChance(at, format, data) && !filetype.IsLegible(content) && filetype.Signed(content).Class == filetype.Unknown:
		u.binary(at, filetype.Format{Name: "binary"}, data)
		return
	case err != nil:
		u.skip(at, source.NoteUnreadable, whyNotUnpacked(format, err))
	}
	u.nested(inner, content)
	u.extract(at.inside(format+" metadata"), excerpts(stream.Remarks, shortestSentence, false))
	if rest := bytes.TrimLeft(data[len(data)-packed.Len():], "\x00"); err == nil && len(rest) > 0 {
		u.nested(at.inside("appended data"), rest)
	}
}

func whyNotUnpacked(format string, err error) string {
	if errors.Is(err, archive.ErrWindow) {
		return "its " + format + " data " + archive.ErrWindow.Error()
	}
	return "its " + format + " data is damaged"
}

// maybeChance reports whether random data often has this signature. That of zlib is only two
// bytes long, and a lock file holds enough checksums for one to start with the three of gzip.
func maybeChance(at origin, format string, data []byte) bool {
	const longestChecksum = 64
	return format == filetype.Zlib || at.parent != nil && len(data) <= longestChecksum
}

var errLimit = errors.New("past a limit")

// inflate reads decompressed data within the limits, and notes it if one is passed.
func (u *Unwrapper) inflate(at origin, r io.Reader) ([]byte, error) {
	const overhead = 1024 // so that many tiny streams use up the budget too
	left := u.limits.Expansion - u.expanded
	content, err := io.ReadAll(io.LimitReader(r, min(left, u.limits.FileSize, math.MaxInt64-1)+1))
	u.expanded += int64(len(content)) + overhead
	switch inflated := int64(len(content)); {
	case inflated > left:
		u.skip(at, source.NoteTooPacked, u.limits.tooExpanded())
	case inflated > u.limits.FileSize:
		u.skip(at, source.NoteTooLarge, u.limits.TooLarge())
	default:
		return content, err
	}
	return nil, errLimit
}

func (u *Unwrapper) members(at origin, format string, data []byte) {
	listing, err := archive.List(format, data)
	if err != nil {
		u.skip(at, source.NoteUnreadable, err.Error())
	}
	if listing.IsOffice() {
		at.host, at.inOffice = "an office document", true
	}
	seen := map[string]bool{}
	for _, m := range listing.Members {
		inner := at.memberOf(format, m.Name)
		if !u.Admit() {
			u.skip(inner, source.NoteTooManyFiles, u.limits.TooMany())
			break
		}
		name, inside := m.Path()
		if !inside {
			u.note(inner, source.NoteUnsafeMember, "would be unpacked outside the archive's folder")
		} else if seen[name] {
			u.note(inner, source.NoteUnsafeMember, "would be unpacked over another member")
		}
		seen[name] = true
		u.member(inner, m)
	}
	u.extract(at.inside(format+" metadata"), excerpts(listing.Slack, shortestSentence, false))
	if err == nil {
		u.carve(at, listing.Slack, func(found filetype.Embedded) bool { return format == filetype.Zip && found.Name == format })
	}
}

func (u *Unwrapper) member(at origin, m archive.Member) {
	if m.Size > u.limits.FileSize {
		u.skip(at, source.NoteTooLarge, u.limits.TooLarge())
		return
	}
	r, err := m.Open()
	if err != nil {
		u.skip(at, source.NoteUnreadable, err.Error())
		return
	}
	defer r.Close()
	content, err := u.inflate(at, r)
	if errors.Is(err, errLimit) {
		return
	}
	if err != nil {
		u.skip(at, source.NoteUnreadable, "it is damaged")
	}
	if m.Mode&fs.ModeSymlink != 0 {
		if target := string(content); path.IsAbs(target) || !fs.ValidPath(path.Join(path.Dir(m.Name), target)) {
			u.note(at, source.NoteLinkOut, target)
		}
		return
	}
	u.memberContent(at, content)
}

func (u *Unwrapper) memberContent(at origin, content []byte) {
	if ext := path.Ext(at.name); at.inOffice && (ext == ".xml" || ext == ".rels" || ext == ".vml") {
		if text, ok := officeText(content); ok {
			if text != "" {
				u.add(at, source.Text, text)
			}
			return
		}
	}
	at.inOffice = false
	u.nested(at, content)
}
