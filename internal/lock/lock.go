// Package lock reads and writes the lock file, which records the versions of skills that someone has approved.
package lock

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/skillscan-action/internal/system/safefile"
	"github.com/org/skillscan-action/scan/report"
)

// Approval says that one version of a unit may be used. Only the digest decides; the rest is the record.
type Approval struct {
	Name   string      `json:"name"`
	Digest string      `json:"digest"`
	Kind   report.Kind `json:"kind"`
	// Source is where the unit was when it was approved.
	Source string    `json:"source"`
	By     string    `json:"approved_by"`
	At     time.Time `json:"approved_at"`
	Reason string    `json:"reason"`
	// Capabilities holds the sorted values of each kind.
	Capabilities map[report.CapabilityKind][]string `json:"capabilities"`
}

// NewApproval describes a scanned unit. The caller decides whether the unit deserves approval.
func NewApproval(unit *report.Skill, by, reason string, at time.Time) Approval {
	capabilities := map[report.CapabilityKind][]string{}
	for _, c := range unit.Capabilities {
		capabilities[c.Kind] = append(capabilities[c.Kind], c.Value)
	}
	for kind, values := range capabilities {
		slices.Sort(values)
		capabilities[kind] = slices.Compact(values)
	}
	id := unit.Identity
	return Approval{id.Name, id.Digest, id.Kind, id.Source, by, at.UTC().Truncate(time.Second), reason, capabilities}
}

// Lacks returns those of the capabilities that the approved version did not have.
func (a *Approval) Lacks(capabilities []report.Capability) (added []report.Capability) {
	for _, c := range capabilities {
		if _, had := slices.BinarySearch(a.Capabilities[c.Kind], c.Value); !had {
			added = append(added, c)
		}
	}
	return added
}

func (a *Approval) validate() error {
	digits, isSHA256 := strings.CutPrefix(a.Digest, "sha256:")
	switch {
	case !isSHA256 || len(digits) != 64 || strings.Trim(digits, "0123456789abcdef") != "":
		return errors.New(`"digest" must be "sha256:" and 64 lower-case hex digits`)
	case strings.TrimSpace(a.By) == "":
		return errors.New(`"approved_by" must say who approved it`)
	case a.At.IsZero():
		return errors.New(`"approved_at" must say when it was approved`)
	case strings.TrimSpace(a.Reason) == "":
		return errors.New(`"reason" must say why it was approved`)
	}
	return nil
}

// File is a lock file's content. The zero value approves nothing.
type File struct {
	approvals []Approval
	// byDigest holds the index of the first approval of each digest. A merge may bring two.
	byDigest map[string]int
	// latest holds the index of the latest approval of each name, each source, and each pair of them.
	latest map[origin]int
}

// origin is a unit's name and source. One that is left empty stands for any.
type origin struct{ name, source string }

// originsOf returns the keys of File.latest for a unit, the best match first.
func originsOf(name, source string) []origin {
	if source == "." { // any folder can be "."
		return []origin{{name, ""}}
	}
	return []origin{{name, source}, {name, ""}, {"", source}}
}

// Find returns the approval of a digest, or nil.
func (f *File) Find(digest string) *Approval {
	if i, found := f.byDigest[digest]; found {
		return &f.approvals[i]
	}
	return nil
}

// Previous returns the approval to compare an unapproved unit with, or nil: the latest
// one with the unit's name or source. One with both is preferred, and then one with the name.
func (f *File) Previous(unit report.Identity) *Approval {
	for _, key := range originsOf(unit.Name, unit.Source) {
		if i, found := f.latest[key]; found {
			return &f.approvals[i]
		}
	}
	return nil
}

func (f *File) add(a Approval) {
	if f.byDigest == nil {
		f.byDigest, f.latest = map[string]int{}, map[origin]int{}
	}
	at := len(f.approvals)
	f.approvals = append(f.approvals, a)
	if f.Find(a.Digest) == nil {
		f.byDigest[a.Digest] = at
	}
	for _, key := range originsOf(a.Name, a.Source) {
		if i, found := f.latest[key]; !found || a.At.After(f.approvals[i].At) {
			f.latest[key] = at
		}
	}
}

// Approve adds approvals to the lock file at path, which it creates if need be, and returns those that were new.
// A digest that is approved already keeps its record. On any error the file stays as it was.
func Approve(path string, approvals []Approval) (added []Approval, err error) {
	for _, a := range approvals {
		if err := a.validate(); err != nil {
			return nil, fmt.Errorf("cannot approve %s: %w", cmp.Or(a.Source, a.Name), err)
		}
	}
	err = safefile.Update(path, func(old []byte) (content []byte, err error) {
		file := &File{}
		if old != nil {
			if file, err = Parse(path, old); err != nil {
				return nil, err
			}
		}
		for _, a := range approvals {
			if file.Find(a.Digest) == nil {
				file.add(a)
				added = append(added, a)
			}
		}
		if len(added) == 0 {
			return old, nil
		}
		return file.encode()
	})
	if err != nil {
		return nil, err
	}
	return added, nil
}
