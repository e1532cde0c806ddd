package lock

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/internal/system/textfile"
)

// Version is the version of the file's format.
const Version = 1

// encode writes each approval on one line, sorted by name and then digest.
// So approvals of different skills rarely conflict in a merge, and a conflict is solved by keeping both lines.
func (f *File) encode() ([]byte, error) {
	sorted := slices.SortedStableFunc(slices.Values(f.approvals), func(a, b Approval) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Digest, b.Digest), a.At.Compare(b.At))
	})
	lines := make([]string, len(sorted))
	for i := range sorted {
		var line bytes.Buffer
		encoder := json.NewEncoder(&line)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(&sorted[i]); err != nil {
			return nil, err
		}
		lines[i] = "\n    " + string(escape.JSON(bytes.TrimSpace(line.Bytes())))
	}
	return fmt.Appendf(nil, "{\n  \"version\": %d,\n  \"approvals\": [%s\n  ]\n}\n", Version, strings.Join(slices.Compact(lines), ",")), nil
}

// Parse reads a lock file. An error starts with the name, and the line where one is known.
func Parse(name string, data []byte) (*File, error) {
	text := textfile.Decode(data)
	p := parser{Decoder: json.NewDecoder(strings.NewReader(text))}
	p.DisallowUnknownFields() // a field that we do not know would be lost at the next write
	err := p.document()
	if err == nil {
		return &p.file, nil
	}
	var header struct{ Version int }
	syntax, isBadJSON := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &header))
	offset := len(text) - len(strings.TrimLeft(text[p.start:], ", \t\n"))
	switch conflict := strings.Index("\n"+text, "\n<<<<<<< "); {
	case header.Version > Version:
		return nil, fmt.Errorf("%s: it has version %d, and this skillscan reads version %d: upgrade skillscan", name, header.Version, Version)
	case strings.TrimSpace(text) == "":
		return nil, fmt.Errorf("%s: the file is empty: restore it, or delete it to start again", name)
	case conflict >= 0:
		offset, err = conflict, errors.New("it has a merge conflict: keep the lines of both sides, with commas between them")
	case isBadJSON:
		offset, err = max(int(syntax.Offset)-1, 0), fmt.Errorf("it is not valid JSON: %w", syntax)
	}
	return nil, fmt.Errorf("%s:%d: %s", name, 1+strings.Count(text[:offset], "\n"), explain(err))
}

// explain leaves Go's own names out of an error.
func explain(err error) string {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return "an approval must be a JSON object"
		}
		return fmt.Sprintf("%q cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	if _, ok := errors.AsType[*time.ParseError](err); ok || strings.HasPrefix(err.Error(), "Time.") {
		return `"approved_at" must be a time such as "2027-01-31T09:00:00Z"`
	}
	return strings.TrimPrefix(err.Error(), "json: ")
}

// parser reads one value at a time, so that it knows where a bad one starts.
type parser struct {
	*json.Decoder
	file File
	// start is the offset before the value being read.
	start int64
}

func (p *parser) document() error {
	if open, _ := p.Token(); open != json.Delim('{') {
		return errors.New("a lock file must be a JSON object")
	}
	seen := map[json.Token]bool{}
	for p.More() {
		p.start = p.InputOffset()
		key, err := p.Token()
		switch {
		case err != nil:
		case seen[key]:
			err = fmt.Errorf("%q appears twice", key)
		case key == "version":
			if version := 0; p.Decode(&version) != nil || version != Version {
				err = fmt.Errorf(`"version" must be the number %d`, Version)
			}
		case key == "approvals":
			err = p.approvals()
		default:
			err = fmt.Errorf(`unknown field %q: a lock file has "version" and "approvals"`, key)
		}
		if err != nil {
			return err
		}
		seen[key] = true
	}
	if _, err := p.Token(); err != nil {
		return err
	}
	if _, err := p.Token(); !errors.Is(err, io.EOF) {
		return errors.New("there is more after the end")
	}
	if p.start = 0; !seen["version"] || !seen["approvals"] {
		return errors.New(`a lock file must have "version" and "approvals"`)
	}
	return nil
}

func (p *parser) approvals() error {
	if open, _ := p.Token(); open != json.Delim('[') {
		return errors.New(`"approvals" must be a list`)
	}
	for p.More() {
		p.start = p.InputOffset()
		var a Approval
		if err := p.Decode(&a); err != nil {
			return err
		}
		if err := a.validate(); err != nil {
			return err
		}
		for _, values := range a.Capabilities { // the file may have been edited by hand
			slices.Sort(values)
		}
		p.file.add(a)
	}
	_, err := p.Token()
	return err
}
