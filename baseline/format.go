package baseline

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/internal/system/textfile"
)

// Version is the version of the file's format.
const Version = 1

// Parse reads a baseline; nil data, for a file that does not exist, gives an
// empty one. An error starts with the name and the line.
func Parse(name string, data []byte) (*File, error) {
	if data == nil {
		return &File{}, nil
	}
	text := textfile.Decode(data)
	p := parser{Decoder: json.NewDecoder(strings.NewReader(text))}
	p.DisallowUnknownFields()
	if err := p.document(); err != nil {
		offset, cause := p.explain(text, err)
		return nil, fmt.Errorf("%s:%d: %s", name, 1+strings.Count(text[:offset], "\n"), cause)
	}
	p.file.sort()
	return &p.file, nil
}

// parser reads a value at a time, so that it knows where a bad one starts.
type parser struct {
	*json.Decoder
	file File
	// start is the offset before the value being read.
	start int64
}

func (p *parser) document() error {
	if err := p.open('{', "a baseline is a JSON object"); err != nil {
		return err
	}
	version := 0
	for p.More() {
		p.start = p.InputOffset()
		name, err := p.Token()
		switch {
		case err != nil:
		case name == "version":
			if p.Decode(&version) != nil || version != Version {
				err = fmt.Errorf(`"version" must be the number %d`, Version)
			}
		case name == "accepted":
			err = p.entries()
		default:
			err = fmt.Errorf(`unknown field %q: a baseline has "version" and "accepted"`, name)
		}
		if err != nil {
			return err
		}
	}
	if _, err := p.Token(); err != nil {
		return err
	}
	if _, err := p.Token(); !errors.Is(err, io.EOF) {
		return errors.New("there is text after the end of the baseline")
	}
	if p.start = 0; version == 0 {
		return errors.New(`"version" is missing`)
	}
	return nil
}

func (p *parser) entries() error {
	if err := p.open('[', `"accepted" must be a list`); err != nil {
		return err
	}
	for p.More() {
		p.start = p.InputOffset()
		var e Entry
		if err := p.Decode(&e); err != nil {
			return err
		}
		if err := e.check(); err != nil {
			return err
		}
		p.file.Entries = append(p.file.Entries, e)
	}
	_, err := p.Token()
	return err
}

func (p *parser) open(bracket json.Delim, otherwise string) error {
	if token, err := p.Token(); err != nil || token != bracket {
		return errors.New(otherwise)
	}
	return nil
}

// explain returns the place and the cause of an error. Invalid JSON and a newer version
// are reported first, because they cause other errors.
func (p *parser) explain(text string, err error) (offset int, cause string) {
	var head struct{ Version int }
	syntax, broken := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &head))
	conflict := strings.Index("\n"+text, "\n<<<<<<<")
	switch {
	case strings.TrimSpace(text) == "":
		return 0, "the file is empty: restore it, or delete it to start again"
	case conflict >= 0:
		return conflict, "a merge conflict is unresolved: keep the entries of both sides"
	case broken:
		return max(int(syntax.Offset)-1, 0), "not valid JSON: " + syntax.Error()
	case head.Version > Version:
		return max(strings.Index(text, `"version"`), 0), fmt.Sprintf("version %d needs a newer skillscan: this one reads version %d", head.Version, Version)
	}
	offset = len(text) - len(strings.TrimLeft(text[p.start:], ", \t\n"))
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
		return offset, fmt.Sprintf("%q must be a string", mistyped.Field)
	} else if ok {
		return offset, "an entry must be an object"
	}
	return offset, strings.TrimPrefix(err.Error(), "json: ")
}

// Marshal returns the file's content: sorted, with an entry on each line, so
// that branches which accept different findings merge cleanly.
func (f *File) Marshal() []byte {
	sorted := File{slices.Clone(f.Entries)}
	sorted.sort()
	var out bytes.Buffer
	fmt.Fprintf(&out, "{\n  \"version\": %d,\n  \"accepted\": [", Version)
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for i := range sorted.Entries {
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteString("\n    ")
		_ = encoder.Encode(&sorted.Entries[i]) // strings into a buffer cannot fail
		out.Truncate(out.Len() - len("\n"))
	}
	out.WriteString("\n  ]\n}\n")
	return escape.JSON(out.Bytes())
}
