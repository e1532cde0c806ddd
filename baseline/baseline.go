// Package baseline reads and writes the file of accepted findings, and marks
// those findings in a scan's results.
package baseline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan/report"
)

// File is a baseline. Its zero value accepts nothing.
type File struct {
	Entries []Entry
}

// Entry accepts one finding in one skill. It holds none of the evidence.
type Entry struct {
	// Skill is the skill's Source.
	Skill       string `json:"skill"`
	Rule        string `json:"rule"`
	File        string `json:"file,omitempty"`
	Fingerprint string `json:"fingerprint"`
	Reason      string `json:"reason"`
	// Expires is the last day, in UTC and as YYYY-MM-DD, on which the entry holds.
	Expires string `json:"expires,omitempty"`
}

// key identifies the finding that an entry accepts. It includes the rule, so that an
// entry cannot name a harmless rule and hold the fingerprint of a dangerous finding.
type key struct{ skill, rule, fingerprint string }

func (e *Entry) key() key { return key{e.Skill, entryRule(e.Rule), e.Fingerprint} }

func keyOf(skill *report.Skill, f *report.Finding) key {
	return key{nameOf(skill), entryRule(f.ID), f.Fingerprint}
}

// keysOf returns a finding's key, and the keys that earlier releases gave it.
func keysOf(skill *report.Skill, f *report.Finding) []key {
	keys := []key{keyOf(skill, f)}
	for _, fingerprint := range f.Former {
		keys = append(keys, key{keys[0].skill, keys[0].rule, fingerprint})
	}
	return keys
}

// entryFor returns the position in the index of the entry that covers a finding.
func entryFor(index map[key]int, skill *report.Skill, f *report.Finding) (at int, covered bool) {
	for _, k := range keysOf(skill, f) {
		if at, covered = index[k]; covered {
			break
		}
	}
	return at, covered
}

// entryRule returns the rule that an entry names. All findings of a model review share
// one fingerprint, so one entry for SEM001 accepts them all.
func entryRule(id string) string {
	if view.FromReview(id) {
		return report.RejectionRule().ID
	}
	return id
}

// nameOf returns the skill's Source as valid UTF-8, which JSON needs.
func nameOf(skill *report.Skill) string { return strings.ToValidUTF8(skill.Identity.Source, "\uFFFD") }

func day(now time.Time) string { return now.UTC().Format(time.DateOnly) }

func (e *Entry) expired(today string) bool { return e.Expires != "" && e.Expires < today }

func (f *File) index() map[key]int {
	index := make(map[key]int, len(f.Entries))
	for i := range f.Entries {
		index[f.Entries[i].key()] = i
	}
	return index
}

// Apply gives StatusAccepted to the findings that the baseline covers. The caller must
// then call Assess on their skills. The notices name the expired entries, and the
// entries of these skills that match no finding. Apply calls MoveToPlugins first.
func (f *File) Apply(skills []report.Skill, now time.Time) []report.Notice {
	if len(f.Entries) == 0 {
		return nil
	}
	f.MoveToPlugins(skills)
	index, today := f.index(), day(now)
	var expired []string
	for i := range skills {
		for j := range skills[i].Findings {
			finding := &skills[i].Findings[j]
			switch at, covered := entryFor(index, &skills[i], finding); {
			case !covered:
			case f.Entries[at].expired(today):
				expired = append(expired, fmt.Sprintf("%s in %s on %s", finding.ID, f.Entries[at].Skill, f.Entries[at].Expires))
			default:
				finding.Status = report.StatusAccepted
			}
		}
	}
	var notices []report.Notice
	if len(expired) > 0 {
		text := fmt.Sprintf("%s expired: %s. Fix the findings, or accept them again.", view.Count(len(expired), "baseline entry has", "baseline entries have"), view.Some(expired, namedEntries))
		notices = append(notices, report.Notice{Warning: true, Text: text})
	}
	return append(notices, f.notice(deadIn(skills), "no finding")...)
}

// Orphans reports the entries of the skills for which gone is true. If another skill
// has the finding of such an entry, the skill has probably moved, and the notice is a warning.
func (f *File) Orphans(skills []report.Skill, gone func(skill string) bool) (notices []report.Notice) {
	if len(f.Entries) == 0 {
		return nil
	}
	holders := map[key]string{}
	for i := range skills {
		for _, finding := range skills[i].Findings {
			if finding.Status != report.StatusAccepted {
				holders[key{"", entryRule(finding.ID), finding.Fingerprint}] = nameOf(&skills[i])
			}
		}
	}
	moved := map[string]bool{}
	var moves []string
	for _, e := range f.Entries {
		if to := holders[key{"", entryRule(e.Rule), e.Fingerprint}]; to != "" && !moved[e.Skill] && gone(e.Skill) {
			moved[e.Skill], moves = true, append(moves, fmt.Sprintf("from %q to %q", e.Skill, to))
		}
	}
	if len(moves) > 0 {
		notices = append(notices, report.Notice{Warning: true, Text: `A skill has moved, but its baseline entries still name the old folder, so its findings count again on a push. ` +
			`To keep them accepted, edit the baseline and change "skill" ` + view.Some(moves, namedEntries) + "."})
	}
	return append(notices, f.notice(func(e *Entry) bool { return !moved[e.Skill] && gone(e.Skill) }, "no skill")...)
}

// namedEntries is how many entries a notice names.
const namedEntries = 5

func (f *File) notice(dead func(*Entry) bool, matched string) []report.Notice {
	var names []string
	for i := range f.Entries {
		if e := &f.Entries[i]; dead(e) {
			names = append(names, e.Rule+" in "+e.Skill)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []report.Notice{{Text: fmt.Sprintf("%s %s: %s. Run `skillscan baseline` to prune.",
		view.Count(len(names), "baseline entry matches", "baseline entries match"), matched, view.Some(names, namedEntries))}}
}

// Prune removes and returns the entries that match no finding of the given skills, and the entries
// of the skills for which gone is true. gone may be nil. A skill that could not be read in full keeps its entries.
func (f *File) Prune(skills []report.Skill, gone func(skill string) bool) (removed []Entry) {
	dead := deadIn(skills)
	return f.removeIf(func(e *Entry) bool { return dead(e) || gone != nil && gone(e.Skill) })
}

// Remove removes the entries for the same findings as the given ones, and returns those that it found.
func (f *File) Remove(entries []Entry) (removed []Entry) {
	unwanted := (&File{entries}).index()
	return f.removeIf(func(e *Entry) bool {
		_, found := unwanted[e.key()]
		return found
	})
}

func (f *File) removeIf(test func(*Entry) bool) (removed []Entry) {
	f.Entries = slices.DeleteFunc(f.Entries, func(e Entry) bool {
		remove := test(&e)
		if remove {
			removed = append(removed, e)
		}
		return remove
	})
	return removed
}

// deadIn returns a test for dead entries: those whose skill was read in full, and no longer has the finding.
func deadIn(skills []report.Skill) func(*Entry) bool {
	scanned, found := make(map[string]*report.Skill, len(skills)), map[key]bool{}
	for i := range skills {
		scanned[nameOf(&skills[i])] = &skills[i]
		for j := range skills[i].Findings {
			for _, k := range keysOf(&skills[i], &skills[i].Findings[j]) {
				found[k] = true
			}
		}
	}
	return func(e *Entry) bool {
		switch skill := scanned[e.Skill]; {
		case skill == nil, skill.Metadata.Incomplete, view.FromLookup(e.Rule): // the OSV look-up may not have run
			return false
		case view.FromReview(e.Rule):
			return !slices.Contains(keysOf(skill, new(skill.Rejection())), e.key())
		}
		return !found[e.key()]
	}
}

// sort puts the entries in order. Of several entries for one finding, it keeps the one that expires first.
func (f *File) sort() {
	const never = "9" // sorts after every date
	slices.SortStableFunc(f.Entries, func(a, b Entry) int {
		if bySkill := strings.Compare(a.Skill, b.Skill); bySkill != 0 {
			return bySkill
		}
		return cmp.Or(strings.Compare(a.Rule, b.Rule), strings.Compare(a.Fingerprint, b.Fingerprint),
			strings.Compare(cmp.Or(a.Expires, never), cmp.Or(b.Expires, never)))
	})
	f.Entries = slices.CompactFunc(f.Entries, func(a, b Entry) bool { return a.key() == b.key() })
}
