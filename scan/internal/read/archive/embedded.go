package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/org/skillscan-action/scan/internal/read/filetype"
)

// LastZip returns where the last whole zip archive in the data starts and ends, or two zeros.
// That is the archive that unzip opens.
func LastZip(data []byte) (start, end int) {
	const record, tries = 22, 4 // each try may read all of the data
	at := len(data)
	for range tries {
		if at = bytes.LastIndex(data[:at], []byte("PK\x05\x06")); at < 0 {
			break
		}
		if at+record > len(data) {
			continue
		}
		end = min(at+record+int(binary.LittleEndian.Uint16(data[at+record-2:])), len(data)) // with its comment
		reader, err := zip.NewReader(bytes.NewReader(data), int64(end))
		if err != nil && !errors.Is(err, zip.ErrInsecurePath) || len(reader.File) == 0 {
			continue
		}
		first := int64(at)
		for _, file := range reader.File {
			if offset, err := file.DataOffset(); err == nil {
				first = max(min(first, offset), 0)
			}
		}
		if start = bytes.LastIndex(data[:first], []byte("PK\x03\x04")); start >= 0 {
			return start, end
		}
	}
	return 0, 0
}

// ZipEntry is the header in front of one member of a zip. Tools such as funzip and bsdtar need no more to unpack it.
type ZipEntry struct {
	Name string
	// Data runs from the start of the member's data to the end of the input.
	Data []byte
	// StoredSize is the size of a member that says it is not compressed.
	StoredSize int
	// Sealed says that the member is encrypted, or compressed with a method other than deflate.
	Sealed bool
}

// ReadZipEntry reads the header that the data starts with, and reports whether it is one.
func ReadZipEntry(data []byte) (entry ZipEntry, ok bool) {
	const fixed, encrypted = 30, 1
	if len(data) < fixed {
		return entry, false
	}
	field := func(at int) int { return int(binary.LittleEndian.Uint16(data[at:])) }
	flags, method, nameEnd := field(6), uint16(field(8)), fixed+field(26)
	if nameEnd+field(28) > len(data) {
		return entry, false
	}
	name := data[fixed:min(nameEnd, fixed+1024)]
	entry = ZipEntry{Name: string(bytes.ToValidUTF8(name, []byte("?"))), Data: data[nameEnd+field(28):]}
	if method == zip.Store {
		entry.StoredSize = int(min(int64(binary.LittleEndian.Uint32(data[18:])), int64(len(entry.Data))))
	}
	const highestMethod = 99 // a higher one means that the signature was there by chance
	entry.Sealed = (flags&encrypted != 0 || method != zip.Store && method != zip.Deflate) && method <= highestMethod && filetype.Readable(name) > 0
	return entry, true
}

// TarSize returns the size of the tar archive that the data starts with, or 0 if there is none.
// An archive that is cut short takes all of the data.
func TarSize(data []byte) int {
	const block = 512
	packed := bytes.NewReader(data)
	reader := tar.NewReader(packed)
	for size := 0; ; {
		header, err := reader.Next()
		switch {
		case size > 0 && errors.Is(err, io.ErrUnexpectedEOF):
			return len(data)
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return size
		}
		content := int(min(max(header.Size, 0), int64(packed.Len())))
		size = min(len(data)-packed.Len()+(content+block-1)/block*block, len(data))
	}
}
