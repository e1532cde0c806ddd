package gate

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/gate/compare"
	"github.com/org/skillscan-action/internal/input/remote"
	"github.com/org/skillscan-action/scan/report"
)

// compareTargets gives each of a target's settled units its Change from an earlier version of that target.
// It also returns the remote entries of the earlier version, by the Source that their unit has now.
func (j *judge) compareTargets(ctx context.Context, units []report.Skill, now, earlier *target) (*report.Changes, map[string][]report.RemoteEntry) {
	changes := &report.Changes{Base: earlier.name, Against: true}
	if remote.IsURL(earlier.name) { // a query may hold a secret
		changes.Base, _, _ = strings.Cut(earlier.name, "?")
	}
	pairs := compare.Pair(units, earlier.units)
	isPaired := map[*report.Skill]bool{}
	for i, old := range pairs {
		if old != nil {
			isPaired[old], old.Identity.Source = true, units[i].Identity.Source // so that the same baseline entries apply
		}
	}
	j.settle(ctx, earlier.units)
	for i := range earlier.units {
		if old := &earlier.units[i]; !isPaired[old] {
			changes.Removed = append(changes.Removed, old.Identity.Source)
		}
	}
	slices.Sort(changes.Removed)

	entries := map[string][]report.RemoteEntry{}
	for i, old := range pairs {
		unit := &units[i]
		if old == nil {
			unit.Change = compare.Added(unit)
			continue
		}
		entries[unit.Identity.Source] = old.Remote
		if unit.Change = compare.Skills(unit, old); unit.Change.Kind == report.Changed {
			unit.Change.Files = compare.Files(unit, old, func(file string) bool {
				a, errA := readRegular(now.root(), path.Join(unit.Identity.Dir, file))
				b, errB := readRegular(earlier.root(), path.Join(old.Identity.Dir, file))
				return errA == nil && errB == nil && bytes.Equal(a, b)
			})
		}
		unit.Assess()
	}
	return changes, entries
}
