package archive

import (
	"bytes"
	"compress/bzip2"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"github.com/org/skillscan-action/scan/internal/read/filetype"
)

// largestWindow bounds the history that an xz or zstd decoder keeps in memory. It is what `xz -9` asks for.
const largestWindow = 64 << 20

// ErrWindow means that the data was compressed with a window larger than the limit.
var ErrWindow = fmt.Errorf("needs more than %d MiB of memory to unpack", largestWindow>>20)

// Stream reads compressed data. It joins consecutive streams of one format, as gzip, xz and zstd do.
type Stream struct {
	// Remarks are the names and comments that have been passed over so far.
	Remarks []byte
	// Overhead is the work of setting up decoders so far, as a number of unpacked bytes that would cost as much.
	Overhead int64

	format  string
	packed  *bytes.Reader
	current io.Reader
	started bool
	gzip    *gzip.Reader
	zstd    *zstd.Decoder
	window  uint64 // the largest that zstd has allocated
}

// Decompress reads data in a compressed format of package filetype, and leaves in packed whatever follows it.
// It costs nothing until it is read.
func Decompress(format string, packed *bytes.Reader) *Stream {
	return &Stream{format: format, packed: packed}
}

func (s *Stream) Read(to []byte) (n int, err error) {
	if s.current == nil {
		if s.started && !s.continues() {
			return 0, io.EOF
		}
		next, err := s.open()
		if errors.Is(err, io.EOF) {
			return 0, io.ErrUnexpectedEOF
		} else if err != nil {
			return 0, err
		}
		s.current, s.started = next, true
	}
	if n, err = s.current.Read(to); errors.Is(err, io.EOF) {
		s.current, err = nil, nil
	}
	return n, err
}

// peek returns up to n of the next bytes.
func (s *Stream) peek(n int) []byte {
	next := make([]byte, n)
	n, _ = s.packed.ReadAt(next, s.offset())
	return next[:n]
}

func (s *Stream) offset() int64 { return s.packed.Size() - int64(s.packed.Len()) }

func (s *Stream) skip(n int64) { _, _ = s.packed.Seek(n, io.SeekCurrent) }

// continues reports whether another stream of the same format comes next.
func (s *Stream) continues() bool {
	switch s.format {
	case filetype.Gzip:
		return string(s.peek(2)) == "\x1f\x8b"
	case filetype.XZ:
		for string(s.peek(4)) == "\x00\x00\x00\x00" { // padding between streams
			s.skip(4)
		}
		return xz.ValidHeader(s.peek(xz.HeaderLen))
	case filetype.Zstd:
		return new(zstd.Header).Decode(s.peek(zstd.HeaderMaxSize)) == nil
	}
	return false
}

func (s *Stream) open() (io.Reader, error) {
	switch s.format {
	case filetype.Gzip:
		return s.openGzip()
	case filetype.Bzip2:
		s.Overhead += 64 << 10 // its decoder takes megabytes, however short the stream
		return bzip2.NewReader(s.packed), nil
	case filetype.XZ:
		const setup, mostStreams = 4 << 10, 10_000
		if s.Overhead += setup; s.Overhead > setup*mostStreams {
			return nil, errors.New("too many xz streams")
		}
		reader, err := xz.ReaderConfig{DictCap: largestWindow, SingleStream: true}.NewReader(s.packed)
		return xzStream{reader, s.packed}, err
	case filetype.Zstd:
		return s.openZstd()
	case filetype.Zlib:
		return zlib.NewReader(s.packed)
	}
	return flate.NewReader(s.packed), nil
}

func (s *Stream) openGzip() (io.Reader, error) {
	if s.gzip == nil {
		s.gzip = new(gzip.Reader)
	}
	if err := s.gzip.Reset(s.packed); err != nil {
		return nil, err
	}
	s.gzip.Multistream(false)
	s.Remarks = fmt.Appendf(s.Remarks, "%s\x00%s\x00%s\x00", s.gzip.Name, s.gzip.Comment, s.gzip.Extra)
	return s.gzip, nil
}

// xzStream ends without an error when other data follows the stream.
type xzStream struct {
	reader *xz.Reader
	packed *bytes.Reader
}

func (x xzStream) Read(to []byte) (int, error) {
	n, err := x.reader.Read(to)
	if _, tooLarge := errors.AsType[*lzma.ErrDictSize](err); tooLarge {
		return n, ErrWindow
	}
	// The library reads one byte past the end, and does not export this error.
	if err != nil && err.Error() == "xz: unexpected data after stream" {
		_ = x.packed.UnreadByte()
		return n, io.EOF
	}
	return n, err
}

// openZstd opens one frame. The library would drop a skippable frame unread, and fail on data after the last frame.
func (s *Stream) openZstd() (io.Reader, error) {
	var header zstd.Header
	err := header.Decode(s.peek(zstd.HeaderMaxSize))
	if err != nil {
		return nil, err
	}
	if header.Skippable {
		s.skip(int64(header.HeaderSize))
		s.Remarks = append(append(s.Remarks, s.peek(min(int(header.SkippableSize), s.packed.Len()))...), 0)
		s.skip(int64(header.SkippableSize))
		return bytes.NewReader(nil), nil
	}
	window := header.WindowSize
	if header.SingleSegment {
		window = header.FrameContentSize
	}
	if window > largestWindow {
		return nil, ErrWindow
	}
	if window > s.window { // the decoder allocates all of it, however short the frame
		s.window, s.Overhead = window, s.Overhead+int64(window/16)
	}
	if s.zstd == nil {
		// With a concurrency of 1 the decoder starts no goroutine, so it need not be closed.
		s.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(largestWindow))
		if err != nil {
			return nil, err
		}
	}
	return s.zstd, s.zstd.Reset(io.LimitReader(s.packed, s.zstdFrameSize(header)))
}

// zstdFrameSize adds up the blocks of the next frame (RFC 8878, section 3.1.1.2).
func (s *Stream) zstdFrameSize(header zstd.Header) int64 {
	const runLengthBlock, checksum = 1, 4
	size := int64(header.HeaderSize)
	for last := false; !last; {
		var block [3]byte
		if _, err := s.packed.ReadAt(block[:], s.offset()+size); err != nil {
			return int64(s.packed.Len())
		}
		fields := int64(block[0]) | int64(block[1])<<8 | int64(block[2])<<16
		content := fields >> 3
		if fields>>1&3 == runLengthBlock {
			content = 1
		}
		size, last = size+int64(len(block))+content, fields&1 != 0
	}
	if header.HasCheckSum {
		size += checksum
	}
	return size
}
