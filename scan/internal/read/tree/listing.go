package tree

import (
	"encoding/binary"
	"errors"
	"io/fs"
)

// Listing is a folder's entries, packed into one string so that keeping
// many of them costs the garbage collector little. The zero value is no listing.
type Listing string

// Pack returns the listing that has these entries.
func Pack(entries []fs.DirEntry) Listing {
	var packed []byte
	for _, e := range entries {
		packed = binary.BigEndian.AppendUint32(packed, uint32(e.Type()))
		packed = binary.BigEndian.AppendUint32(packed, uint32(len(e.Name())))
		packed = append(packed, e.Name()...)
	}
	return Listing(packed)
}

func (l Listing) unpack() (entries []fs.DirEntry) {
	for rest := string(l); rest != ""; {
		mode, length := binary.BigEndian.Uint32([]byte(rest[:4])), binary.BigEndian.Uint32([]byte(rest[4:8]))
		entries = append(entries, &entry{rest[8 : 8+length], fs.FileMode(mode)})
		rest = rest[8+length:]
	}
	return entries
}

// entry is an fs.DirEntry that knows only its name and type.
type entry struct {
	name string
	mode fs.FileMode
}

func (e *entry) Name() string               { return e.name }
func (e *entry) IsDir() bool                { return e.mode.IsDir() }
func (e *entry) Type() fs.FileMode          { return e.mode }
func (e *entry) Info() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }
