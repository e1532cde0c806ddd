// Package listfile reads and writes the JSON files that users keep in git: the baseline and the
// lock file. Each is an object with a version and one list, and has one entry on each line.
package listfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/org/skillscan-action/internal/system/textfile"
)

// Format describes one kind of file, whose entries are of type T.
type Format[T any] struct {
	// Kind is what messages call the file, and List is the key of its entries.
	Kind, List string
	Version    int
	// Strict refuses a file that has no list, or that has a key twice.
	Strict bool
	// Reword, if set, is given the error of an entry that does not decode, and returns the one to report.
	Reword func(error) error
}

// Encode returns the file that has these entries, in this order. An entry that repeats the one before it is left out.
func (f Format[T]) Encode(entries []T) ([]byte, error) {
	out := fmt.Appendf(nil, "{\n  \"version\": %d,\n  %q: [", f.Version, f.List)
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	for i := range entries {
		line.Reset()
		line.WriteString("\n    ")
		if err := encoder.Encode(&entries[i]); err != nil {
			return nil, err
		}
		if entry := bytes.TrimSuffix(line.Bytes(), []byte("\n")); i == 0 {
			out = append(out, entry...)
		} else if !bytes.HasSuffix(out, entry) {
			out = append(append(out, ','), entry...)
		}
	}
	return append(out, "\n  ]\n}\n"...), nil
}

// Parse passes each entry to add, which may refuse it. An error starts with the file's name and the line.
func (f Format[T]) Parse(name string, data []byte, add func(T) error) error {
	text := textfile.Decode(data)
	p := parser[T]{Format: f, Decoder: json.NewDecoder(strings.NewReader(text)), add: add}
	p.DisallowUnknownFields() // a field that we do not know would be lost at the next write
	if err := p.document(); err != nil {
		offset, cause := p.explain(text, err)
		return fmt.Errorf("%s:%d: %w", name, 1+strings.Count(text[:offset], "\n"), cause)
	}
	return nil
}

// parser reads one value at a time, so that it knows where a bad one starts.
type parser[T any] struct {
	Format[T]
	*json.Decoder
	add func(T) error
	// start is the offset before the value being read.
	start int64
}

func (p *parser[T]) document() error {
	if open, _ := p.Token(); open != json.Delim('{') {
		return fmt.Errorf("a %s is a JSON object", p.Kind)
	}
	seen, version := map[json.Token]bool{}, 0
	for p.More() {
		p.start = p.InputOffset()
		key, err := p.Token()
		switch {
		case err != nil:
		case p.Strict && seen[key]:
			err = fmt.Errorf("%q appears twice", key)
		case key == "version":
			if p.Decode(&version) != nil || version != p.Version {
				err = fmt.Errorf(`"version" must be the number %d`, p.Version)
			}
		case key == p.List:
			err = p.entries()
		default:
			err = fmt.Errorf(`unknown field %q: a %s has "version" and %q`, key, p.Kind, p.List)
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
		return fmt.Errorf("there is text after the end of the %s", p.Kind)
	}
	switch p.start = 0; {
	case !seen["version"]:
		return errors.New(`"version" is missing`)
	case p.Strict && !seen[p.List]:
		return fmt.Errorf("%q is missing", p.List)
	}
	return nil
}

func (p *parser[T]) entries() error {
	if open, _ := p.Token(); open != json.Delim('[') {
		return fmt.Errorf("%q must be a list", p.List)
	}
	for p.More() {
		p.start = p.InputOffset()
		var entry T
		if err := p.Decode(&entry); err != nil {
			if p.Reword != nil {
				err = p.Reword(err)
			}
			return err
		}
		if err := p.add(entry); err != nil {
			return err
		}
	}
	_, err := p.Token()
	return err
}

// explain returns the place and the cause of an error, without Go's own names. Invalid JSON
// and a newer version are reported first, because they cause other errors.
func (p *parser[T]) explain(text string, err error) (offset int, cause error) {
	var head struct{ Version int }
	syntax, broken := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &head))
	conflict := strings.Index("\n"+text, "\n<<<<<<<")
	switch {
	case strings.TrimSpace(text) == "":
		return 0, errors.New("the file is empty: restore it, or delete it to start again")
	case conflict >= 0:
		return conflict, errors.New("a merge conflict is unresolved: keep the entries of both sides, with commas between them")
	case broken:
		return max(int(syntax.Offset)-1, 0), fmt.Errorf("not valid JSON: %w", syntax)
	case head.Version > p.Version:
		return max(strings.Index(text, `"version"`), 0), fmt.Errorf("version %d needs a newer skillscan: this one reads version %d", head.Version, p.Version)
	}
	offset = len(text) - len(strings.TrimLeft(text[p.start:], ", \t\n"))
	switch mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); {
	case !ok:
		return offset, errors.New(strings.TrimPrefix(err.Error(), "json: "))
	case mistyped.Field == "":
		return offset, errors.New("an entry must be an object")
	case mistyped.Type.String() == "string":
		return offset, fmt.Errorf("%q must be a string", mistyped.Field)
	default:
		return offset, fmt.Errorf("%q cannot be a JSON %s", mistyped.Field, mistyped.Value)
	}
}
