package filetype

import (
	"bytes"
	"compress/flate"
	"io"
	"sync"
	"unicode/utf8"
)

// shortestLegible is a length of readable text that random data almost never has.
const shortestLegible = 24

// IsLegible reports whether bytes are real text, which may be cut off in the middle of a character.
func IsLegible(data []byte) bool {
	n := Readable(data)
	return n >= shortestLegible && (n == len(data) || len(data)-n < utf8.UTFMax && !utf8.FullRune(data[n:])) && Varied(data)
}

// IsDeflate reports whether the bytes start with text or a tar, compressed as raw deflate.
// That format has no signature, so the only test is to try it.
func IsDeflate(data []byte) bool {
	if len(data) < shortestLegible {
		return false
	}
	start := InflateStart(data)
	return IsLegible(start) || len(start) == sampleSize && Signed(start).Name == Tar
}

const sampleSize = 512

type inflater struct {
	packed bytes.Reader
	reader io.ReadCloser
	sample [sampleSize]byte
}

var inflaters = sync.Pool{New: func() any { return &inflater{reader: flate.NewReader(bytes.NewReader(nil))} }}

// InflateStart returns the first bytes that raw deflate data unpacks to, or nil if there are very few.
func InflateStart(data []byte) []byte {
	f := inflaters.Get().(*inflater)
	defer inflaters.Put(f)
	f.packed.Reset(data[:min(len(data), 2*sampleSize)])
	defer f.packed.Reset(nil)
	_ = f.reader.(flate.Resetter).Reset(&f.packed, nil) // it never fails
	n, _ := io.ReadFull(f.reader, f.sample[:])
	if n < shortestLegible {
		return nil
	}
	return bytes.Clone(f.sample[:n])
}
