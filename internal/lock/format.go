package lock

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/internal/system/listfile"
)

// Version is the version of the file's format.
const Version = 1

var format = listfile.Format[Approval]{Kind: "lock file", List: "approvals", Version: Version, Strict: true, Reword: explainTime}

// explainTime leaves Go's own names out of the error for a time that does not parse.
func explainTime(err error) error {
	if _, ok := errors.AsType[*time.ParseError](err); ok || strings.HasPrefix(err.Error(), "Time.") {
		return errors.New(`"approved_at" must be a time such as "2027-01-31T09:00:00Z"`)
	}
	return err
}

// encode writes each approval on one line, sorted by name and then digest.
// So approvals of different skills rarely conflict in a merge, and a conflict is solved by keeping both lines.
func (f *File) encode() ([]byte, error) {
	content, err := format.Encode(slices.SortedStableFunc(slices.Values(f.approvals), func(a, b Approval) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Digest, b.Digest), a.At.Compare(b.At))
	}))
	return escape.JSON(content), err
}

// Parse reads a lock file. An error starts with the name and the line.
func Parse(name string, data []byte) (*File, error) {
	f := &File{}
	err := format.Parse(name, data, func(a Approval) error {
		if err := a.validate(); err != nil {
			return err
		}
		for _, values := range a.Capabilities { // the file may have been edited by hand
			slices.Sort(values)
		}
		f.add(a)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}
