package server

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"

	// This is encoding/json/v2 ahead of its release. The standard package takes
	// longer to read a skill than we take to scan it, and of two texts for one
	// path it silently keeps the last, while the caller may use the first.
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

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

var (
	errTooLarge     = errors.New("the request holds more than 10 MB")
	errTooManyFiles = fmt.Errorf("there are more than %d files", maxFiles)
)

// request is the body of a scan. A null is the same as no field.
type request struct {
	Name    string             `json:"name"`
	Content *string            `json:"content"`
	Files   map[string]*string `json:"files"`
	URL     *string            `json:"url"`
}

// decodeRequest returns a request that says one thing to scan.
func decodeRequest(body []byte) (req request, err error) {
	// Texts are counted as they are met, so that a million tiny files are never held.
	texts := 0
	counting := json.UnmarshalFromFunc(func(*jsontext.Decoder, **string) error {
		if texts++; texts > maxFiles+2 { // content and url may be there as nulls
			return errTooManyFiles
		}
		return errors.ErrUnsupported // decode it in the usual way
	})
	err = json.Unmarshal(body, &req, json.RejectUnknownMembers(true), jsontext.AllowInvalidUTF8(true), json.WithUnmarshalers(counting))
	if err != nil {
		return req, explain(err)
	}
	return req, req.check()
}

func explain(err error) error {
	syntax, broken := errors.AsType[*jsontext.SyntacticError](err)
	meaning, misplaced := errors.AsType[*json.SemanticError](err)
	switch {
	case errors.Is(err, errTooManyFiles):
		return errTooManyFiles
	case broken && errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("%.200q is given twice", syntax.JSONPointer.LastToken())
	case broken:
		return fmt.Errorf("the body is not valid JSON: %w, at byte %d", syntax.Err, syntax.ByteOffset)
	case misplaced && errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("unknown field %.200q: the fields are content, files, url and name", meaning.JSONPointer.LastToken())
	case misplaced && meaning.JSONPointer == "/files":
		return errors.New("files must be an object of text by path")
	case misplaced && meaning.JSONPointer != "":
		return fmt.Errorf("%.200q must be a string", meaning.JSONPointer.LastToken())
	}
	return errors.New("the body must be a JSON object")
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
	case len(r.Files) > maxFiles:
		return errTooManyFiles
	case len(r.Name) > maxNameLen, strings.ContainsFunc(r.Name, unicode.IsControl):
		return fmt.Errorf("name must be one line of at most %d bytes", maxNameLen)
	}
	return nil
}

// root returns the request's own text as a file system.
func (r request) root() (fs.FS, error) {
	texts := r.Files
	if r.Content != nil {
		texts = map[string]*string{"SKILL.md": r.Content}
	}
	files, size := make(map[string][]byte, len(texts)), 0
	for given, text := range texts {
		name := strings.TrimPrefix(given, "./")
		switch _, twice := files[name]; {
		case !fs.ValidPath(name), name == ".", len(name) > maxPathLen, strings.ContainsRune(name, 0):
			return nil, fmt.Errorf("%.200q is not a relative path with forward slashes, of at most %d bytes", given, maxPathLen)
		case twice:
			return nil, fmt.Errorf("%.200q is given twice", name)
		case text == nil:
			return nil, fmt.Errorf("%.200q must be a string", given)
		}
		if size += len(*text); size > maxText {
			return nil, errTooLarge
		}
		files[name] = []byte(*text)
	}
	return scan.Memory(files)
}
