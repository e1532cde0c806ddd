package unwrap

import (
	"bytes"
	"compress/zlib"
	"strings"
	"testing"

	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

func pdfObject(dictionary, content string) string {
	if strings.Contains(dictionary, "/FlateDecode") {
		var packed bytes.Buffer
		w := zlib.NewWriter(&packed)
		_, _ = w.Write([]byte(content))
		w.Close()
		content = packed.String()
	}
	return "1 0 obj\n<< " + dictionary + " >>\nstream\n" + content + "\nendstream\nendobj\n"
}

func TestPDFSaysWhenItsTextWasNotExtracted(t *testing.T) {
	const header, flate = "%PDF-1.7\n", "/Filter /FlateDecode"
	page, picture := pdfObject(flate, "BT /F1 9 Tf (Travel policy) Tj ET"), pdfObject("/Width 1 /Height 1 /Filter /DCTDecode", "\xff\xd8\xff")
	for name, c := range map[string]struct{ content, why string }{
		"plain text":            {header + page, ""},
		"plain text and a logo": {header + page + picture, ""},
		"only a picture":        {header + picture, "no plain text"},
		"encrypted":             {header + page + "trailer << /Encrypt 9 0 R >>", "encrypted"},
		"composite font":        {header + page + "2 0 obj <</Subtype/Type0>> endobj", "own encoding"},
		"escaped name":          {header + page + "2 0 obj <</Subtype/Type#30>> endobj", "own encoding"},
		"font in a stream":      {header + page + pdfObject("/Type /ObjStm "+flate, "<< /Differences [1 /c] >>"), "own encoding"},
		"other filter":          {header + page + pdfObject("/Filter /LZWDecode", "\x80\x0b\x60"), "cannot unpack"},
		"short filter name":     {header + page + pdfObject("/Filter /AHx", "4254>"), "cannot unpack"},
		"two filters":           {header + page + pdfObject("/Filter [/FlateDecode /ASCIIHexDecode]", "4254>"), "cannot unpack"},
		"no header":             {"\x01\x02\x03\x04", "no plain text"},
		"Git LFS pointer":       {"version https://git-lfs.github.com/spec/v1\noid sha256:9f86\nsize 48\n", "LFS"},
	} {
		file := &source.File{Path: "guide.pdf"}
		entry := New(Limits{FileSize: 1 << 20, Files: 9, Nesting: 4, Expansion: 1 << 20}, nil).File(file, []byte(c.content))
		switch {
		case entry.Analysis == report.Full:
			t.Errorf("%s: the ledger says that it was read in full", name)
		case c.why == "" && len(file.Notes) == 0:
		case c.why == "" || len(file.Notes) != 1 || file.Notes[0].Kind != source.NoteTextNotExtracted || !strings.Contains(file.Notes[0].Detail, c.why):
			t.Errorf("%s: notes %+v, want %q", name, file.Notes, c.why)
		}
	}
}
