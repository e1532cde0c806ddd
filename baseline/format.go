package baseline

import (
	"slices"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/internal/system/listfile"
)

// Version is the version of the file's format.
const Version = 1

var format = listfile.Format[Entry]{Kind: "baseline", List: "accepted", Version: Version}

// Parse reads a baseline; nil data, for a file that does not exist, gives an
// empty one. An error starts with the name and the line.
func Parse(name string, data []byte) (*File, error) {
	f := &File{}
	if data == nil {
		return f, nil
	}
	err := format.Parse(name, data, func(e Entry) error {
		f.Entries = append(f.Entries, e)
		return e.check()
	})
	if err != nil {
		return nil, err
	}
	f.sort()
	return f, nil
}

// Marshal returns the file's content: sorted, with an entry on each line, so
// that branches which accept different findings merge cleanly.
func (f *File) Marshal() []byte {
	sorted := File{slices.Clone(f.Entries)}
	sorted.sort()
	content, _ := format.Encode(sorted.Entries) // an entry is only strings, which cannot fail
	return escape.JSON(content)
}
