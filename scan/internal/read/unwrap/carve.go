package unwrap

import (
	"bytes"
	"errors"
	"io"

	"github.com/org/skillscan-action/scan/internal/read/archive"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
)

// carve reads the archives and programs that lie anywhere inside other data, such as a zip in the middle of a picture.
// If isRead is not nil, it picks the ones that the caller has read already.
func (u *Unwrapper) carve(at origin, data []byte, isRead func(filetype.Embedded) bool) {
	inner := at.inside("appended data")
	done, zipStart, zipEnd := 0, -1, 0
	seen := map[filetype.Class]bool{}
	for found := range filetype.FindEmbedded(data) {
		if found.Start < done || seen[found.Class] || isRead != nil && isRead(found) {
			continue
		}
		rest := data[found.Start:]
		if found.Name == filetype.Zlib && !filetype.Varied(rest[:min(len(rest), shortestSentence)]) { // an area of one colour
			continue
		}
		const costOfATry = 128 // so that a file full of false signatures cannot take long
		if u.expanded += costOfATry; u.expanded > u.limits.Expansion {
			u.skip(inner, source.NoteTooPacked, u.limits.tooExpanded())
			return
		}
		if found.Name == filetype.Zlib && !filetype.IsDeflate(rest[2:]) { // pixels, font tables, or chance
			continue
		}
		if len(inner.layers) > u.limits.Nesting {
			u.skip(inner, source.NoteTooPacked, u.limits.tooDeep())
			return
		}
		if found.Name == filetype.Zip && zipStart < 0 {
			zipStart, zipEnd = archive.LastZip(data)
		}
		size := 0
		switch {
		case found.Class != filetype.Archive: // its end is not known, so the first one stands for all
			seen[found.Class] = true
			u.nested(inner, rest)
		case found.Name == filetype.Zip && zipStart <= found.Start && found.Start < zipEnd:
			size = zipEnd - found.Start
			u.archive(inner, found.Format, data[zipStart:zipEnd])
		case found.Name == filetype.Zip:
			size = u.carveZipEntry(inner, rest)
		case found.Name == filetype.Tar:
			if size = archive.TarSize(rest); size > 0 {
				u.archive(inner, found.Format, rest[:size])
			}
		case found.Name == filetype.Zlib:
			// Fonts and pictures keep their licence and description this way.
			size = u.carveStream(at.inside("compressed metadata"), found.Name, rest)
		default:
			size = u.carveStream(inner.under(found.Name), found.Name, rest)
		}
		done = found.Start + size
	}
}

// carveStream reads the compressed stream that the data may start with, and returns its size, or 0 if there is none.
func (u *Unwrapper) carveStream(at origin, format string, data []byte) (size int) {
	packed := bytes.NewReader(data)
	stream := archive.Decompress(format, packed)
	content, err := u.inflate(at, stream)
	size = len(data) - packed.Len()
	u.expanded += stream.Overhead
	switch {
	case errors.Is(err, errLimit):
		return len(data)
	case err == nil:
	case isDamagedStream(format, size, content, err):
		u.skip(at, source.NoteUnreadable, whyNotUnpacked(format, err))
	case format != filetype.Bzip2 && !filetype.IsLegible(content) && filetype.Signed(content).Class == filetype.Unknown:
		u.expanded += int64(size) // a false start may read far and give nothing
		return 0
	}
	u.memberContent(at, content)
	return size
}

// isDamagedStream tells a real stream that could not be read to its end from a signature that was there by chance.
func isDamagedStream(format string, consumed int, content []byte, err error) bool {
	switch {
	case format == filetype.XZ: // its signature is too long for chance
		return true
	case format == filetype.Bzip2: // so is this one, but its decoder also fails on whatever follows a whole stream
		return len(content) == 0 || errors.Is(err, io.ErrUnexpectedEOF)
	case errors.Is(err, archive.ErrWindow): // random data has a whole zstd header about once in 10 GB
		return true
	}
	return errors.Is(err, io.ErrUnexpectedEOF) && (consumed > pieceOverlap || filetype.IsLegible(content))
}

// carveZipEntry reads one member of a zip whose index is missing, or is not the last in the data. It returns the size used.
func (u *Unwrapper) carveZipEntry(at origin, data []byte) (size int) {
	entry, ok := archive.ReadZipEntry(data)
	if !ok {
		return 0
	}
	if at = at.memberOf(filetype.Zip, entry.Name); !u.Admit() {
		u.skip(at, source.NoteTooManyFiles, u.limits.TooMany())
		return len(data)
	}
	if entry.Sealed {
		u.skip(at, source.NoteUnreadable, "it is encrypted, or compressed in a way that skillscan cannot unpack")
		return 0
	}
	if entry.StoredSize > 0 {
		u.memberContent(at, entry.Data[:entry.StoredSize])
	}
	// Deflate is tried whatever the header says, because some tools believe the index instead.
	if entry.StoredSize == 0 || filetype.IsDeflate(entry.Data) {
		size = u.carveStream(at, filetype.Deflate, entry.Data)
	}
	if size = max(size, entry.StoredSize); size == 0 {
		return 0
	}
	return len(data) - len(entry.Data) + size
}
