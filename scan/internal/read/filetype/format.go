package filetype

import (
	"bytes"
	"encoding/binary"
	"path"
	"strings"
)

// Format is what a file's bytes are.
type Format struct {
	Name  string
	Class Class
}

// Class groups the formats that are read in the same way.
type Class uint8

// The classes.
const (
	Unknown Class = iota
	Text
	// Archive can be unpacked here, and Sealed cannot.
	Archive
	Sealed
	Program
	Bytecode
	// Media is an image, font, sound, film, PDF or data file: nothing that runs.
	Media
)

// The names of the formats that have a reader of their own.
const (
	Zip     = "zip"
	Tar     = "tar"
	Gzip    = "gzip"
	Zlib    = "zlib"
	Bzip2   = "bzip2"
	XZ      = "xz"
	Zstd    = "zstd"
	Deflate = "deflate"
	PNG     = "png"
	PDF     = "pdf"
	Pyc     = "python bytecode"
	Pickle  = "pickle"
	OLE     = "office binary"
)

var signatures = [...]struct {
	offset int
	magic  string
	Format
}{
	{257, "ustar", Format{Tar, Archive}},
	{0, "PK\x03\x04", Format{Zip, Archive}},
	{0, "PK\x05\x06", Format{Zip, Archive}},
	{0, "\x1f\x8b\x08", Format{Gzip, Archive}},
	{4, "1AY&SY", Format{Bzip2, Archive}},
	{0, "\x78\x9c", Format{Zlib, Archive}},
	{0, "\x78\xda", Format{Zlib, Archive}},
	{0, "\x78\x5e", Format{Zlib, Archive}},
	{0, "\x78\x01", Format{Zlib, Archive}},
	{0, "\xfd7zXZ\x00", Format{XZ, Archive}},
	{0, "\x28\xb5\x2f\xfd", Format{Zstd, Archive}},

	{0, "\x04\x22\x4d\x18", Format{"lz4", Sealed}},
	{0, "7z\xbc\xaf\x27\x1c", Format{"7z", Sealed}},
	{0, "Rar!\x1a\x07", Format{"rar", Sealed}},
	{0, "MSCF\x00\x00\x00\x00", Format{"cab", Sealed}},
	{0, "xar!\x00", Format{"xar", Sealed}},
	{0, "!<arch>\n", Format{"ar", Sealed}},
	{0, "\xed\xab\xee\xdb", Format{"rpm", Sealed}},
	{0, "hsqs", Format{"squashfs", Sealed}},
	{0, "Salted__", Format{"openssl ciphertext", Sealed}},
	{0, "age-encryption.org/", Format{"age ciphertext", Sealed}},

	{0, "\x7fELF", Format{"ELF executable", Program}},
	{0, "\xcf\xfa\xed\xfe", Format{"Mach-O executable", Program}},
	{0, "\xce\xfa\xed\xfe", Format{"Mach-O executable", Program}},
	{0, "\xca\xfe\xba\xbe\x00\x00\x00\x02", Format{"Mach-O executable", Program}},
	{0, "\xca\xfe\xba\xbe\x00\x00\x00\x03", Format{"Mach-O executable", Program}},
	{0, "\x00asm", Format{"WebAssembly module", Program}},
	{0, "L\x00\x00\x00\x01\x14\x02\x00", Format{"Windows shortcut", Program}},
	{0, "FasdUAS", Format{"compiled AppleScript", Program}},
	{0, "\xca\xfe\xba\xbe", Format{"java bytecode", Bytecode}},
	{0, "dex\n0", Format{"dalvik bytecode", Bytecode}},
	{0, "\x1bLua", Format{"lua bytecode", Bytecode}},

	{0, "\x89PNG\r\n\x1a\n", Format{PNG, Media}},
	{0, "%PDF-", Format{PDF, Media}},
	{0, "\xff\xd8\xff", Format{"jpeg", Media}},
	{0, "GIF8", Format{"gif", Media}},
	{8, "WEBP", Format{"webp", Media}},
	{0, "II*\x00", Format{"tiff", Media}},
	{0, "MM\x00*", Format{"tiff", Media}},
	{0, "8BPS", Format{"psd", Media}},
	{0, "icns", Format{"icon", Media}},
	{0, "\x00\x00\x01\x00", Format{"icon", Media}},
	{40, " EMF", Format{"emf", Media}},
	{0, "\xd7\xcd\xc6\x9a", Format{"wmf", Media}},
	{0, "\x00\x01\x00\x00\x00", Format{"font", Media}},
	{0, "OTTO", Format{"font", Media}},
	{0, "ttcf", Format{"font", Media}},
	{0, "wOFF", Format{"font", Media}},
	{0, "wOF2", Format{"font", Media}},
	{34, "LP", Format{"font", Media}},
	{0, "ID3", Format{"audio", Media}},
	{0, "\xff\xfb", Format{"audio", Media}},
	{0, "\xff\xf3", Format{"audio", Media}},
	{0, "\xff\xf1", Format{"audio", Media}},
	{0, "OggS", Format{"audio", Media}},
	{0, "fLaC", Format{"audio", Media}},
	{0, "MThd", Format{"audio", Media}},
	{8, "WAVE", Format{"audio", Media}},
	{8, "AIFF", Format{"audio", Media}},
	{8, "AVI ", Format{"video", Media}},
	{4, "ftyp", Format{"video", Media}},
	{0, "\x1a\x45\xdf\xa3", Format{"video", Media}},
	{0, "glTF", Format{"3D model", Media}},
	{0, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", Format{OLE, Media}},
	{0, "SQLite format 3\x00", Format{"sqlite", Media}},
	{0, "PAR1", Format{"parquet", Media}},
	{0, "\x93NUMPY", Format{"numpy", Media}},
	{0, "\x89HDF\r\n", Format{"hdf5", Media}},
	{0, "ARROW1\x00\x00", Format{"arrow", Media}},
	{0, "\xde\x12\x04\x95", Format{"message catalogue", Media}},
	{0, "\x00\x00\x00\x01Bud1", Format{"finder metadata", Media}},
	{0, "\x00\x05\x16\x07", Format{"finder metadata", Media}},
}

// Of returns the format of some bytes. Anyone can type a signature such as "GIF89a",
// so bytes that look like text are text, whatever they start with.
func Of(data []byte) Format {
	format := Signed(data)
	if format.Name != PDF && format.Name != Tar && IsText(data) || format.Name == Tar && bytes.IndexByte(data[:512], 0) < 0 {
		return Format{"text", Text}
	}
	return format
}

// Signed returns the format that the first bytes claim.
func Signed(data []byte) Format {
	for i := range signatures {
		s := &signatures[i]
		if end := s.offset + len(s.magic); end <= len(data) && data[s.offset] == s.magic[0] && string(data[s.offset:end]) == s.magic {
			if s.Name != Tar || len(data) >= 512 {
				return s.Format
			}
		}
	}
	const header = 16
	switch {
	case len(data) <= header:
	case data[0] == 'M' && data[1] == 'Z' && bytes.Contains(data[:min(len(data), 4096)], []byte("PE\x00\x00")):
		return Format{"Windows executable", Program}
	case data[2] == '\r' && data[3] == '\n' && (startsModule(data[header:]) || startsModule(data[12:]) || startsModule(data[8:])):
		return Format{Pyc, Bytecode}
	case string(data[:3]) == "\x5d\x00\x00" && (string(data[9:13]) == "\xff\xff\xff\xff" || string(data[3:5]) == "\x80\x00"):
		return Format{"lzma", Sealed}
	case data[0] == 0x80 && data[1] >= 2 && data[1] <= 5 && data[len(data)-1] == '.':
		return Format{Pickle, Unknown}
	case data[0] == 'B' && data[1] == 'M' && binary.LittleEndian.Uint32(data[6:]) == 0:
		return Format{"bmp", Media}
	}
	return Format{"binary", Unknown}
}

// startsModule reports whether the bytes start a Python code object that takes no arguments.
func startsModule(data []byte) bool {
	return data[0]&0x7f == 'c' && bytes.HasPrefix(data[1:], []byte{0, 0, 0, 0})
}

// IsUTF16 reports whether the bytes start with a UTF-16 byte-order mark.
func IsUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff})
}

// IsText reports whether the bytes start as text does in any encoding: with next to no control codes.
func IsText(data []byte) bool {
	const sample = 512
	head := data[:min(len(data), sample)]
	controls := 0
	for _, b := range head {
		controls += int(control[b])
	}
	return controls*50 <= len(head) || IsUTF16(data)
}

// control marks the control codes that text does not use. Tab, line breaks and escape are not marked.
var control = [256]uint8{
	1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 1, 1, 1, 1,
}

// Promised returns the class that a file's name suggests, such as Media for "logo.png", or else Unknown.
func Promised(name string) Class {
	if Named(name) != "" {
		return Text
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".txt", ".csv", ".tsv", ".log", ".rst", ".ini", ".cfg", ".conf", ".css":
		return Text
	case ".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".ico", ".icns", ".tif", ".tiff", ".avif", ".heic", ".psd",
		".ttf", ".otf", ".ttc", ".woff", ".woff2", ".eot", ".pdf",
		".mp3", ".wav", ".ogg", ".flac", ".m4a", ".aac", ".mp4", ".mov", ".webm", ".mkv", ".avi",
		".glb", ".stl", ".parquet", ".npy", ".safetensors", ".gguf", ".onnx":
		return Media
	}
	return Unknown
}
