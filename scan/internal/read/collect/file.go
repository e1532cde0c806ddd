package collect

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"sync"

	"github.com/org/skillscan-action/internal/system/fspath"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/read/tree"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// buffers hold a file's bytes until its text has been copied out.
var buffers = sync.Pool{New: func() any { return bytes.NewBuffer(make([]byte, 0, 64<<10)) }}

const largestPooled = 4 << 20

// largeSkill is locked while a skill has more than largeText bytes in memory, so that only one worker at a time holds such a skill.
var largeSkill sync.Mutex

const largeText = 64 << 20

// Release lets another worker read a large skill.
func (s *Skill) Release() {
	if s.large {
		s.large = false
		largeSkill.Unlock()
	}
}

// file reads a file under a folder as the given path of the skill. It returns nil past a limit on the whole skill.
func (r *reader) file(dir tree.Dir, name string, mode fs.FileMode, as string) *item {
	if !r.admit(as) {
		if mode.IsRegular() {
			r.digestOnly(dir, name)
		}
		return nil
	}
	it := r.add(as, "unknown")
	if it.real = path.Join(dir.Path, name); it.real != path.Join(r.skill.Dir, as) {
		if r.skill.Linked == nil {
			r.skill.Linked = map[string]string{}
		}
		r.skill.Linked[as] = fspath.Relative(r.skill.Dir, it.real)
	}
	if !mode.IsRegular() {
		it.entry.Type = "special file"
		it.skip(source.NoteUnreadable, "it is a pipe, a socket or a device")
		return it
	}
	file, err := dir.Open(name)
	if err == nil {
		err = r.content(it, file)
		file.Close()
	}
	if err != nil {
		it.entry.Analysis = report.None
		it.skip(source.NoteUnreadable, fspath.Cause(err).Error())
	}
	if !r.skill.large && r.unwrapper.Held() > largeText {
		largeSkill.Lock()
		r.skill.large = true
	}
	return it
}

// admit reports whether the skill has room for another file. Only the first file past the limit is listed, and it stands for the rest.
func (r *reader) admit(as string) bool {
	switch {
	case r.overflow != nil:
	case !r.unwrapper.Admit():
		r.firstUnread, r.overflow = r.add(as, "unknown"), sha256.New()
		r.firstUnread.skip(source.NoteTooManyFiles, r.limits.TooMany()+", and this is the first of the rest")
	case r.unwrapper.Held() > r.limits.TextSize():
		r.firstUnread, r.overflow = r.add(as, "unknown"), sha256.New()
		r.firstUnread.skip(source.NoteTooLarge, r.limits.TooMuchText()+", and this is the first file of the rest")
	default:
		return true
	}
	fmt.Fprintf(r.overflow, "\x00%s\x00", as)
	return false
}

// digestOnly makes sure that accepting a skill's unread files does not accept a later change to them.
func (r *reader) digestOnly(dir tree.Dir, name string) {
	if file, err := dir.Open(name); err == nil {
		defer file.Close()
		buffer := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(buffer)
		_, _ = r.pieces(file, buffer, func(piece []byte) { r.overflow.Write(piece) }) // it is reported as unread either way
	}
}

func (r *reader) content(it *item, file io.Reader) error {
	buffer := buffers.Get().(*bytes.Buffer)
	defer func() {
		if buffer.Cap() <= largestPooled {
			buffers.Put(buffer)
		}
	}()
	if err := r.readUpTo(it, file, buffer, min(r.limits.FileSize, math.MaxInt64-bytes.MinRead-1)+1); err != nil {
		return err
	}
	data := buffer.Bytes()
	if int64(len(data)) > r.limits.FileSize {
		return r.oversized(it, file, buffer)
	}
	sum := sha256.Sum256(data)
	it.SHA256, it.entry = hex.EncodeToString(sum[:]), r.unwrapper.File(it.File, data)
	return nil
}

// readUpTo asks for a file's size only once it proves large, and then grows the buffer once.
func (r *reader) readUpTo(it *item, file io.Reader, buffer *bytes.Buffer, most int64) error {
	const small = 256 << 10
	buffer.Reset()
	n, err := buffer.ReadFrom(io.LimitReader(file, min(most, small)))
	if err != nil || n < small {
		return err
	}
	if info, err := fs.Lstat(r.fsys, it.real); err == nil && info.Size() > n {
		buffer.Grow(int(min(info.Size(), most)-n) + bytes.MinRead)
	}
	_, err = buffer.ReadFrom(io.LimitReader(file, most-n))
	return err
}

// oversized takes the digest of a file whose start is in the buffer. Media is read all the same, piece by piece.
func (r *reader) oversized(it *item, file io.Reader, buffer *bytes.Buffer) error {
	format, digest := filetype.Of(buffer.Bytes()), sha256.New()
	isMedia := format.Class == filetype.Media && filetype.Promised(it.Path) != filetype.Text
	take := func(piece []byte) {
		if digest.Write(piece); isMedia {
			it.entry = r.unwrapper.Part(it.File, format, piece)
		}
	}
	take(buffer.Bytes())
	start := int64(buffer.Len())
	rest, err := r.pieces(file, buffer, take)
	it.SHA256, it.entry.Type, it.entry.Size = hex.EncodeToString(digest.Sum(nil)), format.Name, start+rest
	if !isMedia {
		it.skip(source.NoteTooLarge, r.limits.TooLarge())
	}
	return err
}

// pieces passes on the rest of a file, and returns its size.
func (r *reader) pieces(file io.Reader, buffer *bytes.Buffer, take func([]byte)) (size int64, err error) {
	for r.ctx.Err() == nil && err == nil {
		buffer.Reset()
		if _, err = buffer.ReadFrom(io.LimitReader(file, largestPooled/2)); buffer.Len() == 0 {
			break
		}
		take(buffer.Bytes())
		size += int64(buffer.Len())
	}
	return size, err
}
