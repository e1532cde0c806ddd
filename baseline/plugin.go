package baseline

import (
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/report"
)

// MoveToPlugins replaces the entries that accept a plugin's finding under each of its skills with
// one entry for the plugin, and returns the new entries. The first release wrote such entries,
// because it reported a plugin's hooks once for each skill.
func (f *File) MoveToPlugins(units []report.Skill) []Entry {
	byFinding := map[key][]int{}
	for i, e := range f.Entries {
		k := key{"", e.Rule, e.Fingerprint}
		byFinding[k] = append(byFinding[k], i)
	}
	var moved []Entry
	used := map[key]bool{}
	for i := range units {
		plugin := &units[i]
		if plugin.Identity.Kind != report.KindPlugin {
			continue
		}
		for _, finding := range plugin.Findings {
			for _, former := range finding.Former {
				for _, at := range byFinding[key{"", finding.ID, former}] {
					if e := f.Entries[at]; e.isFor(nameOf(plugin), finding.Location.File) {
						used[e.key()] = true
						moved = append(moved, Entry{nameOf(plugin), e.Rule, finding.Location.File, finding.Fingerprint, e.Reason, e.Expires})
					}
				}
			}
		}
	}
	if len(moved) == 0 {
		return nil
	}
	// A skill that runs the plugin's file itself still has the finding, and keeps its entry.
	dead := deadIn(units)
	f.Entries = slices.DeleteFunc(f.Entries, func(e Entry) bool { return used[e.key()] && dead(&e) })
	// An entry that the plugin has already stays as it is: somebody may have renewed it.
	index := f.index()
	added := File{slices.DeleteFunc(moved, func(e Entry) bool {
		_, known := index[e.key()]
		return known
	})}
	added.sort()
	f.Entries = append(f.Entries, added.Entries...)
	f.sort()
	return added.Entries
}

// isFor reports whether the entry is filed under a skill of a plugin, for one of the plugin's own files.
func (e *Entry) isFor(plugin, file string) bool {
	inPlugin := e.Skill != plugin && (plugin == "." || strings.HasPrefix(e.Skill, plugin+"/"))
	return inPlugin && (e.File == "" || path.Join(e.Skill, e.File) == path.Join(plugin, file))
}
