package baseline

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

// Request says which findings to accept, and why. A finding must fit each list that is not empty.
type Request struct {
	// Skills are Sources, as they are or percent-encoded as reports print them.
	Skills []string
	// Rules are IDs or names.
	Rules        []string
	Fingerprints []string
	Reason       string
	// Expires is a day as YYYY-MM-DD, or empty for never.
	Expires string
}

// Accept adds an entry for each finding that the request chooses, and returns the entries that it
// added or renewed. An entry that is already there keeps its reason, and takes the new expiry only
// if it has expired. After an error the baseline is unchanged.
func (f *File) Accept(skills []report.Skill, request Request, now time.Time) ([]Entry, error) {
	today := day(now)
	if err := checkDay(request.Expires); err != nil {
		return nil, err
	}
	if request.Expires != "" && request.Expires < today {
		return nil, fmt.Errorf("the expiry %s is in the past", request.Expires)
	}
	chosen, err := request.choose(skills)
	if err != nil {
		return nil, err
	}
	index := f.index()
	chosen = slices.DeleteFunc(chosen, func(e Entry) bool {
		at, known := index[e.key()]
		return known && !f.Entries[at].expired(today)
	})
	reason := strings.TrimSpace(request.Reason)
	if len(chosen) > 0 && reason == "" {
		return nil, fmt.Errorf("accepting %s needs a reason: give --reason", view.Count(len(chosen), "finding", "findings"))
	}
	for i := range chosen {
		e := &chosen[i]
		e.Reason, e.Expires = reason, request.Expires
		if err := e.check(); err != nil { // the skills may come from a report that somebody edited
			return nil, err
		}
	}
	for i := range chosen {
		e := &chosen[i]
		if at, known := index[e.key()]; known {
			e.Reason = f.Entries[at].Reason
			f.Entries[at] = *e
		} else {
			f.Entries = append(f.Entries, *e)
		}
	}
	f.sort()
	return chosen, nil
}

// choose returns an entry, with no reason yet, for each finding that the request means.
func (r *Request) choose(skills []report.Skill) ([]Entry, error) {
	sources, err := r.sources(skills)
	if err != nil {
		return nil, err
	}
	var chosen []Entry
	taken := map[key]bool{}
	// met holds the fingerprint, rule ID and rule name of each chosen finding.
	met := map[string]bool{}
	take := func(skill *report.Skill, f *report.Finding) {
		if k := keyOf(skill, f); !taken[k] {
			chosen = append(chosen, Entry{Skill: k.skill, Rule: k.rule, File: f.Location.File, Fingerprint: k.fingerprint})
			taken[k] = true
		}
		met[f.Fingerprint], met[strings.ToLower(f.ID)], met[strings.ToLower(f.Name)] = true, true, true
	}
	for i := range skills {
		if skill := &skills[i]; len(sources) == 0 || slices.Contains(sources, nameOf(skill)) {
			for _, f := range slices.Concat(skill.Findings, r.unseen(skill)) {
				if r.fits(&f) {
					take(skill, &f)
				}
			}
		}
	}
	for _, fingerprint := range r.Fingerprints {
		if !met[fingerprint] {
			return nil, fmt.Errorf("no finding has the fingerprint %q: it may have been fixed or changed since that report", fingerprint)
		}
	}
	for _, rule := range r.Rules {
		if !met[strings.ToLower(rule)] {
			return nil, fmt.Errorf("there is no finding of the rule %q to accept", rule)
		}
	}
	return chosen, nil
}

func (r *Request) fits(f *report.Finding) bool {
	named := func(rule string) bool { return strings.EqualFold(rule, f.ID) || strings.EqualFold(rule, f.Name) }
	return (len(r.Rules) == 0 || slices.ContainsFunc(r.Rules, named)) &&
		(len(r.Fingerprints) == 0 || slices.Contains(r.Fingerprints, f.Fingerprint))
}

// unseen returns the findings that a request can name although a static scan does not report them: the
// REJECT of a model review, and an OSV finding that is given with its skill, rule and fingerprint.
func (r *Request) unseen(skill *report.Skill) []report.Finding {
	if len(r.Rules)+len(r.Fingerprints) == 0 {
		return nil
	}
	findings := []report.Finding{skill.Rejection()}
	if len(r.Skills) == 1 && len(r.Rules) == 1 && view.FromLookup(r.Rules[0]) && len(r.Fingerprints) == 1 && isFingerprint(r.Fingerprints[0]) {
		findings = append(findings, report.Finding{ID: r.Rules[0], Fingerprint: r.Fingerprints[0]})
	}
	return findings
}

// sources returns the Source of each skill that the request names. It tries the percent-encoded
// spelling first: "a%20b" in a printed command means the folder "a b", even if a folder "a%20b" exists.
func (r *Request) sources(skills []report.Skill) ([]string, error) {
	var sources []string
	for _, name := range r.Skills {
		at := slices.IndexFunc(skills, func(s report.Skill) bool { return escape.Argument(s.Identity.Source) == name })
		if at < 0 {
			typed := path.Clean(filepath.ToSlash(name))
			at = slices.IndexFunc(skills, func(s report.Skill) bool { return s.Identity.Source == name || s.Identity.Source == typed })
		}
		if at < 0 {
			return nil, fmt.Errorf("no skill was scanned in the folder %q", name)
		}
		sources = append(sources, nameOf(&skills[at]))
	}
	return sources, nil
}

func checkDay(text string) error {
	if _, err := time.Parse(time.DateOnly, text); text != "" && err != nil {
		return fmt.Errorf("the expiry %q is not a day written as YYYY-MM-DD", text)
	}
	return nil
}

func isFingerprint(text string) bool {
	return len(text) == 32 && strings.Trim(text, "0123456789abcdef") == ""
}

func (e *Entry) check() error {
	switch {
	case e.Skill == "":
		return errors.New(`the entry has no "skill"`)
	case e.Rule == "":
		return errors.New(`the entry has no "rule"`)
	case !isFingerprint(e.Fingerprint):
		return fmt.Errorf("the fingerprint %q is not 32 hexadecimal digits", e.Fingerprint)
	case strings.TrimSpace(e.Reason) == "":
		return errors.New(`the entry has no "reason"`)
	}
	return checkDay(e.Expires)
}
