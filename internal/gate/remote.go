package gate

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/org/skillscan-action/internal/gate/compare"
	"github.com/org/skillscan-action/internal/gate/upstream"
	"github.com/org/skillscan-action/internal/input/commit"
	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/internal/system/fspath"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// RemoteMode says which remote entries of a marketplace are fetched.
type RemoteMode string

// The modes. Empty means RemoteOff.
const (
	RemoteOff     RemoteMode = "off"
	RemoteChanged RemoteMode = "changed"
	RemoteAll     RemoteMode = "all"
)

const (
	// A run fetches at most so many entries: a fork can add any number of them.
	mostChangedEntries, mostEntries = 100, 500
	parallelEntries                 = 4
)

// entry is one remote entry of a marketplace, with what the run does about it.
type entry struct {
	*report.RemoteEntry
	// source starts the Source of the entry's units, and place is the same path as the policy's globs see it.
	source, place string
	// compared says that there is a base, changed that the base does not install the same thing, and earlier is the base's entry of this name.
	compared, changed bool
	earlier           *report.RemoteEntry

	// units and before are those of this version and of the earlier one.
	units, before []report.Skill
	// files are kept only for a review, and differing are the paths whose content the two versions do not share.
	files     fs.FS
	differing map[string]bool
	// earlierErr says why the earlier version could not be read.
	earlierErr error
}

// entries are the remote entries of a run.
type entries []*entry

// entriesOf lists the entries of a unit whose folder the policy knows as place.
func entriesOf(unit *report.Skill, place string) (all entries) {
	for i := range unit.Remote {
		e := &unit.Remote[i]
		name := e.File + "#" + url.PathEscape(e.Name)
		source := name
		if unit.Identity.Source != "." {
			source = unit.Identity.Source + "/" + name
		}
		all = append(all, &entry{RemoteEntry: e, source: source, place: path.Join(place, name)})
	}
	return all
}

// holds reports whether a Source, as it is or as reports print it, is that of one of the entry's units.
func (e *entry) holds(source string) bool {
	return fspath.Under(e.source, source) || fspath.Under(escape.Argument(e.source), source)
}

// compareWith tells each entry of one unit what the base has.
func (all entries) compareWith(base []report.RemoteEntry) {
	byName, versions := map[[2]string]*report.RemoteEntry{}, map[string]bool{}
	for i := range base {
		e := &base[i]
		byName[[2]string{e.File, e.Name}], versions[e.Name+upstream.Version(e)] = e, true
	}
	for _, e := range all {
		e.compared, e.changed, e.earlier = true, !versions[e.Name+upstream.Version(e.RemoteEntry)], byName[[2]string{e.File, e.Name}]
	}
}

// readRemote fetches the entries that the settings ask for, and returns their units, settled and compared.
func (j *judge) readRemote(ctx context.Context, all entries) (units []report.Skill) {
	limit, fetched := mostChangedEntries, 0
	if j.Remote == RemoteAll {
		limit = mostEntries
	}
	var group errgroup.Group
	var skipped []string
	group.SetLimit(parallelEntries)
	for _, e := range all {
		wanted := j.Remote == RemoteAll || j.Remote == RemoteChanged && e.changed
		switch onGitHub := upstream.IsGitHub(e.RemoteEntry); {
		case !wanted && !e.changed, j.policy.Excludes(e.place):
		case !onGitHub:
			e.units, skipped = []report.Skill{upstream.NotFetched(e.source, e.RemoteEntry, "it is not on GitHub")}, append(skipped, e.Name)
		case !wanted:
			e.units, skipped = []report.Skill{upstream.NotFetched(e.source, e.RemoteEntry, "remote is off")}, append(skipped, e.Name)
		case fetched == limit:
			e.units = []report.Skill{upstream.Unreadable(e.source, e.RemoteEntry, fmt.Errorf("a run fetches at most %d entries", limit))}
		default:
			fetched++
			group.Go(func() error { j.fetch(ctx, e); return nil })
		}
	}
	_ = group.Wait() // a failure is a finding
	if len(skipped) > 0 {
		j.warn("%s not read: %s.", view.Count(len(skipped), "remote entry was", "remote entries were"), view.Some(skipped, 5))
	}
	for _, e := range all {
		j.settleEntry(ctx, e)
		units = append(units, e.units...)
	}
	return units
}

func (j *judge) fetch(ctx context.Context, e *entry) {
	options := scan.Options{Prefix: path.Base(e.source), Profile: func(dir string) (*scan.Profile, error) { return j.policy.Profile(path.Join(e.place, dir)) }}
	options.Inspect = j.inspector(j.policy, e.place)
	read := func(version *report.RemoteEntry, other *upstream.Plugin) (*upstream.Plugin, error) {
		plugin, err := upstream.Read(ctx, j.Upstream, version, other, options)
		for i := 0; err == nil && i < len(plugin.Units); i++ {
			source := &plugin.Units[i].Identity.Source
			*source = e.source + strings.TrimPrefix(*source, options.Prefix)
		}
		return plugin, err
	}
	plugin, err := read(e.RemoteEntry, nil)
	if err != nil {
		e.units = []report.Skill{upstream.Unreadable(e.source, e.RemoteEntry, err)}
		return
	}
	if e.units, e.Read = plugin.Units, true; j.reviewing() {
		e.files = plugin.Files
	}
	// What an unpinned entry installed at the time of the base is not known, so nothing counts as old.
	if e.changed && e.earlier != nil && upstream.Repository(e.earlier) != "" && commit.IsID(e.earlier.SHA) {
		if plugin, e.earlierErr = read(e.earlier, plugin); e.earlierErr == nil {
			e.before, e.differing = plugin.Units, plugin.Differing(e.units)
		}
	}
}

// settleEntry does for an entry's units what Check does for the repository's own.
func (j *judge) settleEntry(ctx context.Context, e *entry) {
	if len(e.units) == 0 {
		return
	}
	if e.earlierErr != nil {
		j.warn("The earlier version of the entry %s could not be read, so all of its findings count as new: %v.", e.Name, e.earlierErr)
	}
	for _, units := range [][]report.Skill{e.units, e.before} {
		for i := range units {
			enforce(j.policy, path.Join(e.place, units[i].Identity.Dir), j.FailOn, &units[i])
		}
	}
	j.notices = append(j.notices, j.settle(ctx, e.units)...)
	if len(e.before) > 0 {
		j.settle(ctx, e.before)
	}
	for i := range e.units {
		unit := &e.units[i]
		at := slices.IndexFunc(e.before, func(old report.Skill) bool { return old.Identity.Dir == unit.Identity.Dir })
		switch {
		case !e.compared:
		case !e.changed:
			unit.Change = compare.Skills(unit, unit)
		case at < 0:
			unit.Change = compare.Added(unit)
		default:
			if unit.Change = compare.Skills(unit, &e.before[at]); unit.Change.Kind == report.Changed {
				unit.Change.Files = compare.Files(unit, &e.before[at], func(file string) bool { return !e.differing[path.Join(unit.Identity.Dir, file)] })
			}
		}
		unit.Assess()
		j.finish(j.policy, path.Join(e.place, unit.Identity.Dir), unit)
	}
}

// byUnit finds the entry of a remote unit by its Upstream.
func (all entries) byUnit() map[*report.Upstream]*entry {
	owners := map[*report.Upstream]*entry{}
	for _, e := range all {
		for i := range e.units {
			owners[e.units[i].Upstream] = e
		}
	}
	return owners
}
