package osv

import (
	"slices"
	"strings"
)

// advisory is the part of an OSV record that we read. If the record could not be fetched, only ID is set.
type advisory struct {
	ID       string `json:"id"`
	Affected []struct {
		Package  packageName `json:"package"`
		Versions []string    `json:"versions"`
		Ranges   []struct {
			Type   string  `json:"type"`
			Events []event `json:"events"`
		} `json:"ranges"`
	} `json:"affected"`
	Database struct {
		Weaknesses []string `json:"cwe_ids"`
	} `json:"database_specific"`
}

// event is one end of a range of affected versions. It has one field set.
type event struct {
	Introduced   string `json:"introduced"`
	Fixed        string `json:"fixed"`
	LastAffected string `json:"last_affected"`
}

// hasMalwareID reports whether an advisory comes from OpenSSF's list of malicious packages.
func hasMalwareID(id string) bool { return strings.HasPrefix(id, "MAL-") }

// isMalware also recognises the advisories of GitHub, which mark malware with CWE-506, "Embedded Malicious Code".
func (a *advisory) isMalware() bool {
	return hasMalwareID(a.ID) || slices.Contains(a.Database.Weaknesses, "CWE-506")
}

// versions returns the versions of a package that the advisory affects, and those that it names as fixed.
func (a *advisory) versions(name packageName) (affected []interval, fixed []version) {
	for _, entry := range a.Affected {
		if entry.Package.normalized() != name.normalized() {
			continue
		}
		for _, text := range entry.Versions {
			v, _ := parseVersion(text)
			affected = append(affected, interval{v, v.bump(len(v))})
		}
		for _, r := range entry.Ranges {
			if r.Type != "GIT" { // its events are commits
				ranges, fixes := readEvents(r.Events)
				affected, fixed = append(affected, ranges...), append(fixed, fixes...)
			}
		}
	}
	return affected, fixed
}

func readEvents(events []event) (affected []interval, fixed []version) {
	for _, e := range events {
		v, _ := parseVersion(e.Introduced + e.Fixed + e.LastAffected)
		switch last := len(affected) - 1; {
		case e.Introduced != "":
			affected = append(affected, interval{v, anyVersion.high})
		case last < 0:
		case e.Fixed != "":
			affected[last].high, fixed = v, append(fixed, v)
		case e.LastAffected != "":
			affected[last].high = v.bump(len(v))
		}
	}
	return affected, fixed
}

// exposure says how likely it is that installing a package gives a malicious version.
type exposure int

const (
	notExposed exposure = iota
	maybeExposed
	exposed
)

// exposureOf judges a range against the malware advisories of its package. An installer
// picks the newest version in the range, so a later fix in the range makes it safe.
func exposureOf(name packageName, versionRange string, malware []*advisory) exposure {
	var bad []interval
	var fixes []version
	result := notExposed
	for _, a := range malware {
		affected, fixed := a.versions(name)
		if len(affected) == 0 {
			result = maybeExposed // we do not know which versions it affects
		}
		bad, fixes = append(bad, affected...), append(fixes, fixed...)
	}
	if slices.Contains(bad, anyVersion) {
		return exposed
	}
	for _, allowed := range parseRange(versionRange) {
		for _, b := range bad {
			replaced := slices.ContainsFunc(fixes, func(fix version) bool { return allowed.holds(fix) && !fix.before(b.high) })
			if !replaced && !allowed.intersect(b).isEmpty() {
				result = maybeExposed
			}
		}
	}
	return result
}
