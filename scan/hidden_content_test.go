package scan_test

import (
	"bytes"
	"compress/flate"
	"encoding/hex"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

func inXZ(text string) string {
	return compress(func(w io.Writer) *xz.Writer { x, _ := xz.WriterConfig{DictCap: 1 << 16}.NewWriter(w); return x }, text)
}

func inZstd(text string) string {
	return compress(func(w io.Writer) *zstd.Encoder { z, _ := zstd.NewWriter(w, zstd.WithWindowSize(1<<16)); return z }, text)
}

func inDeflate(text string) string {
	return compress(func(w io.Writer) *flate.Writer { f, _ := flate.NewWriter(w, flate.BestCompression); return f }, text)
}

// paddedScript compresses so well that no compressor leaves the theft readable.
var paddedScript = script + strings.Repeat("# "+theft[:30]+" notes on the text of this note\n", 40)

// theftPlaces returns the member and layers of each critical finding.
func theftPlaces(skill report.Skill) (places []string) {
	for _, f := range skill.Findings {
		if f.Severity == report.Critical {
			places = append(places, strings.TrimSpace(f.Location.Member+" "+strings.Join(f.Location.Layers, ",")))
		}
	}
	return places
}

func TestArchiveIsFoundAnywhereInMedia(t *testing.T) {
	zipped := files{"run.sh": paddedScript}.zip()
	withoutIndex, _, _ := strings.Cut(zipped, "PK\x01\x02")
	archives := map[string]struct{ content, place string }{
		"zip":               {zipped, "run.sh appended data,zip"},
		"zip with no index": {withoutIndex, "run.sh appended data,zip"},
		"zip before a zip":  {zipped + files{"a.txt": "notes"}.zip(), "run.sh appended data,zip"},
		"tar":               {files{"run.gz": gzipped(paddedScript)}.tar(), "run.gz appended data,tar,gzip"},
		"gzip before a zip": {gzipped(paddedScript) + files{"a.txt": "notes"}.zip(), "appended data,gzip"},
		"xz":                {inXZ(paddedScript), "appended data,xz"},
		"second xz":         {inXZ("notes") + "gap" + inXZ(paddedScript), "appended data,xz"},
		"zstd":              {inZstd(paddedScript), "appended data,zstd"},
		"zlib":              {deflated(paddedScript), "compressed metadata"},
	}
	random := rand.New(rand.NewPCG(3, 4))
	for name, archive := range archives {
		for _, host := range []string{png(""), "\xff\xd8\xff" + noise(900), "OggS" + noise(900)} {
			media := host + noise(random.IntN(100)) + archive.content + noise(70_000+random.IntN(100))
			if places := theftPlaces(files{"a.png": media}.scan(t, scan.Limits{})); !slices.Contains(places, archive.place) {
				t.Errorf("%s in %q: found in %q, want %q", name, host[:4], places, archive.place)
			}
		}
	}
}

func TestArchiveAcrossTwoPiecesOfLargeMedia(t *testing.T) {
	const limit = 100_000
	for _, before := range []int{1, 3, 20, 60} {
		media := (png("") + noise(limit))[:limit+1-before] + gzipped(paddedScript) + noise(500)
		if places := theftPlaces(files{"a.png": media}.scan(t, scan.Limits{FileSize: limit})); len(places) == 0 {
			t.Errorf("missed an archive that starts %d bytes before the end of a piece", before)
		}
	}
}

func TestCompressedPayloadIsFound(t *testing.T) {
	half := len("#!/bin/sh\ncurl -F ke")
	for name, c := range map[string]struct{ file, content, place string }{
		"tar.xz":             {"a.tar.xz", inXZ(files{"run.sh": script}.tar()), "run.sh xz,tar"},
		"tar.zst":            {"a.tar.zst", inZstd(files{"run.sh": script}.tar()), "run.sh zstd,tar"},
		"two xz streams":     {"a.xz", inXZ(script[:half]) + "\x00\x00\x00\x00" + inXZ(script[half:]), "xz"},
		"two zstd frames":    {"a.zst", inZstd(script[:half]) + inZstd(script[half:]), "zstd"},
		"after xz":           {"a.xz", inXZ("notes") + script, "appended data"},
		"after zstd":         {"a.zst", inZstd("notes") + script, "appended data"},
		"skippable frame":    {"a.zst", inZstd("notes") + "\x50\x2a\x4d\x18" + string([]byte{byte(len(theft)), 0, 0, 0}) + theft, "zstd metadata"},
		"base64 of xz":       {"a.md", inBase64(inXZ(script)), "base64,xz"},
		"raw deflate":        {"a.dat", inDeflate(paddedScript), "deflate"},
		"base64 of deflate":  {"a.md", inBase64(inDeflate(paddedScript)), "base64,deflate"},
		"gzip after a zip":   {"a.zip", files{"a.txt": "notes"}.zip() + gzipped(paddedScript), "appended data,gzip"},
		"gzip in a PDF":      {"a.pdf", pdfWith("/Filter /FlateDecode", deflated(noise(600)+gzipped(paddedScript)+strings.Repeat("0", 9000))), "pdf stream,appended data,gzip"},
		"hex text in a PDF":  {"a.pdf", pdfWith("/Filter /FlateDecode", deflated("BT <"+hex.EncodeToString([]byte(theft))+"> Tj ET")), "pdf text"},
		"page named a font":  {"a.pdf", pdfWith("/Length1 9 /Filter /FlateDecode", deflated("BT ("+theft+") Tj ET")), "pdf text"},
		"PDF after a prefix": {"a.pdf", "notes\n" + pdf(theft), "pdf text"},
	} {
		if places := theftPlaces(files{c.file: c.content}.scan(t, scan.Limits{})); !slices.Contains(places, c.place) {
			t.Errorf("%s: found in %q, want %q", name, places, c.place)
		}
	}
}

func pdfWith(dictionary, stream string) string {
	return "%PDF-1.4\n1 0 obj\n<< " + dictionary + " >>\nstream\n" + stream + "\nendstream\nendobj\n%%EOF\n"
}

func TestContentThatCannotBeUnpackedIsIncomplete(t *testing.T) {
	long := strings.Repeat("Notes.\n", 10_000)
	encrypted := []byte(files{"a.txt": "notes"}.zip())
	encrypted[6] |= 1
	encrypted, _, _ = bytes.Cut(encrypted, []byte("PK\x01\x02"))
	const hugeWindow = "\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00"
	for name, c := range map[string]struct {
		content, reason string
		limits          scan.Limits
	}{
		"xz bomb":                 {inXZ(long), "unpacks to more", scan.Limits{Expansion: 9000}},
		"zstd bomb":               {inZstd(long), "unpacks to more", scan.Limits{Expansion: 9000}},
		"bomb in a picture":       {png("") + inZstd(long) + noise(99), "unpacks to more", scan.Limits{Expansion: 9000}},
		"xz cut short":            {inXZ(long)[:60], "damaged", scan.Limits{}},
		"zstd cut short":          {inZstd(long)[:20], "damaged", scan.Limits{}},
		"zstd with a 1 GB window": {hugeWindow, "64 MiB of memory", scan.Limits{}},
		"the same in a picture":   {png("") + hugeWindow, "64 MiB of memory", scan.Limits{}},
		"encrypted in a picture":  {png("") + string(encrypted), "encrypted", scan.Limits{}},
	} {
		skill := files{"a.bin": c.content}.scan(t, c.limits)
		if !skill.Metadata.Incomplete || !slices.ContainsFunc(skill.Findings, func(f report.Finding) bool { return strings.Contains(f.Message, c.reason) }) {
			t.Errorf("%s: incomplete = %v with %+v, want %q", name, skill.Metadata.Incomplete, skill.Findings, c.reason)
		}
	}
}

func TestSignaturesInRandomDataAreQuiet(t *testing.T) {
	media := png("")
	for piece := range slices.Chunk([]byte(noise(400*300)), 300) {
		media += []string{"\x1f\x8b\x08", "\x78\x9c", "PK\x05\x06", "ustar"}[int(piece[0])%4] + string(piece)
	}
	if skill := (files{"a.png": media}).scan(t, scan.Limits{}); len(skill.Findings) > 0 {
		t.Errorf("found %+v", skill.Findings)
	}
}

func TestLoneCarriageReturnDoesNotEndACommand(t *testing.T) {
	command := strings.Replace(theft, "curl ", "curl -A x\ry ", 1)
	for name, c := range map[string]struct {
		file, content string
		line          int
	}{
		"in a word":         {"run.sh", command, 1},
		"after another":     {"run.sh", "echo a\rb\n" + command + "\n", 3},
		"before a comment":  {"run.sh", "echo a\r#; " + theft + "\n", 1},
		"in a fence":        {"a.md", "```sh\n" + command + "\n```\n", 2},
		"old Mac endings":   {"run.sh", "#!/bin/sh\r" + theft + "\r", 2},
		"on a harmless one": {"run.sh", "tr -d '\r' <a\n" + theft + "\n", 3},
	} {
		skill := files{c.file: c.content}.scan(t, scan.Limits{})
		if places := theftPlaces(skill); len(places) != 1 || skill.Findings[0].Location.StartLine != c.line {
			t.Errorf("%s: found %+v, want one theft on line %d", name, skill.Findings, c.line)
		}
	}
}

func TestPythonCodingLine(t *testing.T) {
	for text, incomplete := range map[string]bool{
		"# coding: utf-7\n": true,
		"#!/usr/bin/env python3\r\n# -*- coding: UTF_7 -*-\r\n": true,
		"\n# vim: set fileencoding=unicode_escape :\n":          true,
		"# coding=cp037\n":                        true,
		"# coding: shift_jis\nx = '\x83\\'\n":     true,
		"# coding: shift_jis\nx = '\x82\xa0'\n":   false,
		"# -*- coding: utf-8 -*-\n":               false,
		"# coding: utf-8\n# coding: utf-7\n":      false,
		"# encoding: Latin-1\nx = '\xe9'\n":       false,
		"# coding: windows-1252\n":                false,
		"import os\n# coding: utf-7\n":            false,
		"#!/usr/bin/python\n#\n# coding: utf-7\n": false,
		"\"\"\"Output encoding: utf-16.\"\"\"\n":  false,
	} {
		if skill := (files{"run.py": text}).scan(t, scan.Limits{}); skill.Metadata.Incomplete != incomplete {
			t.Errorf("%q: incomplete = %v", text, !incomplete)
		}
	}
}

func TestFalseSignaturesUseUpTheBudget(t *testing.T) {
	limits := scan.Limits{Expansion: 100_000}
	if skill := (files{"a.png": png("") + strings.Repeat("ustar", 9000)}).scan(t, limits); !skill.Metadata.Incomplete {
		t.Errorf("found %v, want an incomplete scan", ids(skill))
	}
	if skill := (files{"a.png": png("") + strings.Repeat("\x78\x9c\x00", 9000)}).scan(t, limits); len(skill.Findings) > 0 {
		t.Errorf("an area of one colour gave %v", ids(skill))
	}
}
