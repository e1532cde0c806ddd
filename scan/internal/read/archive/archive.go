// Package archive lists and decompresses archives in memory. Its callers bound what they read.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/read/filetype"
)

// Listing is what an archive holds, folders aside.
type Listing struct {
	Members []Member
	// Slack is what belongs to no member: comments, headers, and data before or after.
	Slack []byte
}

// Member is a file or a link in an archive.
type Member struct {
	// Name is as the archive gives it, and may lead anywhere.
	Name string
	Mode fs.FileMode
	// Size is what the archive claims. Open never gives more.
	Size int64
	// A member of a zip has a file, and one of a tar its content.
	file    *zip.File
	content []byte
}

// Open reads the content, which for a link is its target.
func (m Member) Open() (io.ReadCloser, error) {
	const encrypted = 1
	switch {
	case m.file == nil:
		return io.NopCloser(bytes.NewReader(m.content)), nil
	case m.file.Flags&encrypted != 0:
		return nil, errors.New("it is encrypted")
	}
	r, err := m.file.Open()
	if err != nil {
		return nil, errors.New("it is damaged, or compressed in a way that skillscan cannot unpack")
	}
	return r, nil
}

// Content returns all that Open reads. Check Size first.
func (m Member) Content() ([]byte, error) {
	if m.file == nil {
		return m.content, nil
	}
	r, err := m.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	content := bytes.NewBuffer(make([]byte, 0, m.Size+bytes.MinRead))
	_, err = content.ReadFrom(r)
	return content.Bytes(), err
}

// Path returns where the member is unpacked to, and whether that is inside the archive's folder.
func (m Member) Path() (name string, inside bool) {
	name = path.Clean(strings.ReplaceAll(m.Name, `\`, "/"))
	hasDrive := len(name) > 2 && name[1:3] == ":/"
	return name, name != "." && name != ".." && !strings.HasPrefix(name, "../") && !path.IsAbs(name) && !hasDrive
}

// IsOffice reports whether the archive is an Office Open XML or OpenDocument file.
func (l Listing) IsOffice() bool {
	return slices.ContainsFunc(l.Members, func(m Member) bool {
		switch m.Name {
		case "word/document.xml", "xl/workbook.xml", "xl/workbook.bin", "ppt/presentation.xml", "visio/document.xml", "META-INF/manifest.xml":
			return true
		}
		return false
	})
}

// HasSkill reports whether any member is a SKILL.md.
func (l Listing) HasSkill() bool {
	return slices.ContainsFunc(l.Members, func(m Member) bool { return filetype.IsManifest(path.Base(m.Name)) })
}

// List reads a zip or a tar. With an error, it returns the members that it did find.
func List(format string, data []byte) (Listing, error) {
	if format == filetype.Zip {
		return listZip(data)
	}
	return listTar(data)
}

func listZip(data []byte) (Listing, error) {
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return Listing{Slack: data}, errors.New("the zip archive is damaged")
	}
	var listing Listing
	var used [][2]int64
	for _, file := range reader.File {
		if strings.HasSuffix(file.Name, "/") && file.UncompressedSize64 == 0 {
			continue
		}
		if start, err := file.DataOffset(); err == nil && start >= 0 && start <= int64(len(data)) {
			used = append(used, [2]int64{start, start + int64(min(file.CompressedSize64, uint64(len(data))-uint64(start)))})
		}
		size := int64(min(file.UncompressedSize64, 1<<48))
		listing.Members = append(listing.Members, Member{Name: file.Name, Mode: file.Mode().Type(), Size: size, file: file})
	}
	slices.SortFunc(used, func(a, b [2]int64) int { return cmp.Compare(a[0], b[0]) })
	done := int64(0)
	for _, span := range used {
		if span[0] < done { // one long stream could be read once for every member
			return Listing{Slack: data}, errors.New("the zip archive has members that overlap")
		}
		listing.Slack, done = append(append(listing.Slack, data[done:span[0]]...), 0), span[1]
	}
	listing.Slack = append(listing.Slack, data[done:]...)
	// A tool that unpacks from the front also finds the members that the index leaves out.
	if bytes.Count(listing.Slack, []byte("PK\x03\x04")) > len(reader.File) {
		return listing, errors.New("the zip archive has members that its index leaves out")
	}
	return listing, nil
}

func listTar(data []byte) (Listing, error) {
	var listing Listing
	packed := bytes.NewReader(data)
	reader := tar.NewReader(packed)
	contents := map[string][]byte{}
	for done := 0; ; {
		header, err := reader.Next()
		start := len(data) - packed.Len()
		listing.Slack, done = appendStrings(listing.Slack, data[min(done, start):start]), start
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			if listing.Slack = append(listing.Slack, data[start:]...); errors.Is(err, io.EOF) {
				return listing, nil
			}
			return listing, errors.New("the tar archive is damaged")
		}
		var content []byte
		var mode fs.FileMode
		switch header.Typeflag {
		case tar.TypeDir, tar.TypeXGlobalHeader, tar.TypeChar, tar.TypeBlock, tar.TypeFifo:
			continue
		case tar.TypeSymlink:
			content, mode = []byte(header.Linkname), fs.ModeSymlink
		case tar.TypeLink:
			var earlier bool
			if content, earlier = contents[header.Linkname]; !earlier {
				content, mode = []byte(path.Join("/", header.Linkname)), fs.ModeSymlink
			}
		default:
			if isSparse(header) || header.Size > int64(packed.Len()) {
				listing.Slack = append(listing.Slack, data[start:]...)
				return listing, errors.New("the tar archive is cut short, or has a sparse member")
			}
			done += int(header.Size)
			content = data[start:done]
			contents[header.Name] = content
		}
		listing.Members = append(listing.Members, Member{Name: header.Name, Mode: mode, Size: int64(len(content)), content: content})
	}
}

// appendStrings keeps the text of headers and leaves out their padding, which may outweigh the members.
func appendStrings(slack, headers []byte) []byte {
	const shortest = 16
	for start, end := range filetype.Strings(headers, shortest) {
		slack = append(append(slack, headers[start:end]...), 0)
	}
	return slack
}

func isSparse(header *tar.Header) bool {
	for key := range header.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return header.Typeflag == tar.TypeGNUSparse
}
