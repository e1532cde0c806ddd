package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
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

var (
	errTooLarge     = errors.New("the request holds more than 10 MB")
	errTooManyFiles = fmt.Errorf("there are more than %d files", maxFiles)
)

// request is the body of a scan. A null is the same as no field.
type request struct {
	Name         string
	Content, URL *string
	Files        map[string]*string
}

// decodeRequest returns a request that has exactly one of content, files and url.
func decodeRequest(body []byte) (req request, err error) {
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	d := json.NewDecoder(bytes.NewReader(body))
	_, err = eachMember(d, errors.New("the body must be a JSON object"), func(field string) error {
		switch field {
		case "name":
			return d.Decode(&req.Name)
		case "content":
			return d.Decode(&req.Content)
		case "url":
			return d.Decode(&req.URL)
		case "files":
			return req.decodeFiles(d)
		}
		return fmt.Errorf("unknown field %.200q: the fields are content, files, url and name", field)
	})
	_, broken := errors.AsType[*json.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return req, errors.New("the body is not valid JSON: unexpected EOF")
	case broken:
		return req, fmt.Errorf("the body is not valid JSON: %w", err)
	case err != nil:
		return req, err
	case len(bytes.TrimSpace(body[d.InputOffset():])) > 0:
		return req, errors.New("the body is not valid JSON: something follows the object")
	}
	return req, req.check()
}

// decodeFiles counts files as they are met, so that a million tiny ones are never held.
func (r *request) decodeFiles(d *json.Decoder) error {
	files := map[string]*string{}
	given, err := eachMember(d, errors.New("files must be an object of text by path"), func(name string) error {
		if len(files) == maxFiles {
			return errTooManyFiles
		}
		var text *string
		err := d.Decode(&text)
		files[name] = text
		return err
	})
	if given {
		r.Files = files
	}
	return err
}

// eachMember calls decode for each member of an object; a null has none. Unlike json.Unmarshal,
// it refuses a name that is given twice: we might scan one value while the caller uses the other.
func eachMember(d *json.Decoder, notObject error, decode func(name string) error) (given bool, err error) {
	switch start, err := d.Token(); {
	case err != nil || start == nil:
		return false, err
	case start != json.Delim('{'):
		return false, notObject
	}
	for seen := map[string]bool{}; ; {
		token, err := d.Token()
		name, isName := token.(string)
		switch {
		case !isName:
			return true, err
		case seen[name]:
			return true, fmt.Errorf("%.200q is given twice", name)
		}
		seen[name] = true
		if err := decode(name); errors.As(err, new(*json.UnmarshalTypeError)) {
			return true, fmt.Errorf("%.200q must be a string", name)
		} else if err != nil {
			return true, err
		}
	}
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
		case path.Base(name) == ".git", strings.Contains("/"+name+"/", "/.git/HEAD/"):
			// The scan skips a checkout's .git, so whatever else is in there would go unread.
			return nil, fmt.Errorf("%.200q belongs to a git checkout: send the skill without its .git", given)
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
