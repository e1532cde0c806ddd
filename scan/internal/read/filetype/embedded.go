package filetype

import (
	"encoding/binary"
	"iter"
	"sync"
)

// Embedded is a place inside other data that has the signature of an archive or a program.
// A short signature may be there by chance.
type Embedded struct {
	Start int
	Format
}

// embeddedSignatures are longer than those of whole files where they can be, so that fewer match by chance.
var embeddedSignatures = [...]struct {
	offset int
	magic  string
	Format
}{
	{0, "PK\x03\x04", Format{Zip, Archive}},
	{257, "ustar", Format{Tar, Archive}},
	{0, "\x1f\x8b\x08", Format{Gzip, Archive}},
	{4, "1AY&SY", Format{Bzip2, Archive}},
	{0, "\xfd7zXZ\x00", Format{XZ, Archive}},
	{0, "\x28\xb5\x2f\xfd", Format{Zstd, Archive}},
	{0, "\x78\x9c", Format{Zlib, Archive}},
	{0, "\x78\xda", Format{Zlib, Archive}},
	{0, "\x78\x5e", Format{Zlib, Archive}},
	{0, "\x78\x01", Format{Zlib, Archive}},

	{0, "7z\xbc\xaf\x27\x1c", Format{"7z", Sealed}},
	{0, "Rar!\x1a\x07", Format{"rar", Sealed}},
	{0, "MSCF\x00\x00\x00\x00", Format{"cab", Sealed}},

	{0, "\x7fELF\x02\x01\x01", Format{"ELF executable", Program}},
	{0, "\x7fELF\x01\x01\x01", Format{"ELF executable", Program}},
	{0, "MZ\x90\x00\x03\x00\x00\x00", Format{"Windows executable", Program}},
	{0, "\xcf\xfa\xed\xfe\x0c\x00\x00\x01", Format{"Mach-O executable", Program}},
	{0, "\xcf\xfa\xed\xfe\x07\x00\x00\x01", Format{"Mach-O executable", Program}},
}

// firstPairs marks the first two bytes of each signature.
var firstPairs = sync.OnceValue(func() *[1 << 16]uint8 {
	pairs := new([1 << 16]uint8)
	for _, s := range embeddedSignatures {
		pairs[binary.LittleEndian.Uint16([]byte(s.magic))] = 1
	}
	return pairs
})

// FindEmbedded yields the signatures in the data, in the order in which they stand.
func FindEmbedded(data []byte) iter.Seq[Embedded] {
	return func(yield func(Embedded) bool) {
		pairs := firstPairs()
		for at := nextPair(data, 0, pairs); at+1 < len(data); at = nextPair(data, at+1, pairs) {
			for i := range embeddedSignatures {
				s := &embeddedSignatures[i]
				if data[at] != s.magic[0] || at < s.offset || string(data[at:min(at+len(s.magic), len(data))]) != s.magic {
					continue
				}
				if !yield(Embedded{at - s.offset, s.Format}) {
					return
				}
			}
		}
	}
}

// nextPair returns where the next marked pair of bytes starts. It tests seven places with one branch.
func nextPair(data []byte, at int, is *[1 << 16]uint8) int {
	for ; at+8 <= len(data); at += 7 {
		w := binary.LittleEndian.Uint64(data[at:])
		if is[uint16(w)]|is[uint16(w>>8)]|is[uint16(w>>16)]|is[uint16(w>>24)]|is[uint16(w>>32)]|is[uint16(w>>40)]|is[w>>48] != 0 {
			break
		}
	}
	for at+1 < len(data) && is[binary.LittleEndian.Uint16(data[at:])] == 0 {
		at++
	}
	return at
}
