package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"unicode"

	"github.com/org/skillscan-action/scan"
)

const (
	maxFiles = 1000
	maxText  = 10 << 20
	// maxBody leaves room for JSON's escapes, which make text beyond ASCII up to three times as long.
	maxBody    = 32 << 20
	maxNameLen = 200
	maxPathLen = 1024
)

var errTooLarge = errors.New("the request holds more than 10 MB")

// request is the body of a scan. A null is the same as no field.
type request struct {
	Name    string  `json:"name"`
	Content *string `json:"content"`
	Files   files   `json:"files"`
	URL     *string `json:"url"`
}

// files is text by clean path.
type files map[string][]byte

// filesError is a fault in the files, already worded for the client.
type filesError struct{ error }

// UnmarshalJSON reads an entry at a time. A map would keep only one text for a
// path that is given twice, and the caller might go on to use the other.
func (f *files) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	switch open, _ := decoder.Token(); open {
	case nil:
		return nil
	case json.Delim('{'):
	default:
		return filesError{errors.New("files must be an object of text by path")}
	}
	*f = files{}
	for decoder.More() {
		key, _ := decoder.Token() // data is known to be valid JSON
		given, _ := key.(string)
		name := strings.TrimPrefix(given, "./")
		var text *string
		switch _, twice := (*f)[name]; {
		case len(*f) == maxFiles:
			return filesError{fmt.Errorf("there are more than %d files", maxFiles)}
		case !fs.ValidPath(name), name == ".", len(name) > maxPathLen, strings.ContainsRune(name, 0):
			return filesError{fmt.Errorf("%.200q is not a relative path with forward slashes, of at most %d bytes", given, maxPathLen)}
		case twice:
			return filesError{fmt.Errorf("%.200q is given twice", name)}
		case decoder.Decode(&text) != nil, text == nil:
			return filesError{fmt.Errorf("%.200q has no text", given)}
		}
		(*f)[name] = []byte(*text)
	}
	return nil
}

// decodeRequest returns a valid request, and how many bytes it took.
func decodeRequest(body io.Reader) (req request, size int64, err error) {
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&req); err == nil {
		if _, next := decoder.Token(); !errors.Is(next, io.EOF) {
			err = errors.New("something follows the object")
		}
	}
	var tooLarge *http.MaxBytesError
	var wrongType *json.UnmarshalTypeError
	switch {
	case errors.As(err, new(filesError)):
		return req, 0, err
	case errors.As(err, &tooLarge):
		return req, 0, errTooLarge
	case errors.As(err, &wrongType) && wrongType.Field != "":
		return req, 0, fmt.Errorf("%s cannot hold a JSON %s", wrongType.Field, wrongType.Value)
	case wrongType != nil, errors.Is(err, io.EOF):
		return req, 0, errors.New("the body must be a JSON object")
	case err != nil:
		return req, 0, fmt.Errorf("the body is not a valid request: %.200s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return req, decoder.InputOffset(), req.check()
}

func (r request) check() error {
	given := 0
	for _, present := range []bool{r.Content != nil, r.Files != nil, r.URL != nil} {
		if present {
			given++
		}
	}
	switch {
	case given != 1:
		return errors.New("give exactly one of content, files and url")
	case r.Content != nil && strings.TrimSpace(*r.Content) == "", r.Files != nil && len(r.Files) == 0, r.URL != nil && *r.URL == "":
		return errors.New("there is nothing to scan")
	case len(r.Name) > maxNameLen, strings.ContainsFunc(r.Name, unicode.IsControl):
		return fmt.Errorf("name must be one line of at most %d bytes", maxNameLen)
	}
	return nil
}

// root returns the request's own text as a file system.
func (r request) root() (fs.FS, error) {
	texts, size := r.Files, 0
	if r.Content != nil {
		texts = files{"SKILL.md": []byte(*r.Content)}
	}
	for _, text := range texts {
		size += len(text)
	}
	if size > maxText {
		return nil, errTooLarge
	}
	return scan.Memory(texts)
}
