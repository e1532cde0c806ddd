// Package rating gives each behaviour a severity, a confidence and a reason. The two tables
// in table.go hold the decisions, and docs/rating.md explains them.
package rating

import (
	"slices"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/report"
)

// Level is a severity and a confidence. The zero Level means that nothing is reported.
type Level struct {
	Severity   report.Severity
	Confidence float64
}

// The levels that the tables use. One finding at "block" fails the gate, and one at "warn" makes it warn.
// Findings at the other levels warn only when several add up.
var (
	block  = Level{report.Critical, report.Confident}
	warn   = Level{report.High, report.Confident}
	doubt  = Level{report.High, report.Likely}
	notice = Level{report.Medium, report.Confident}
	note   = Level{report.Medium, report.Likely}
	hint   = Level{report.Low, report.Possible}
	ignore = Level{}
)

// Worth returns the points that a level scores. Use it to compare levels.
func (l Level) Worth() float64 { return float64(l.Severity.Points()) * l.Confidence }

// Warns reports whether one finding at this level is enough to warn.
func (l Level) Warns() bool { return l.Worth() >= warn.Worth() }

// Rating is a behaviour's level, and the reason for it in one sentence.
type Rating struct {
	Level
	Why string
}

// row rates the behaviours that meet all of its conditions. A condition that is not set always
// holds. One that is a set, such as Vendor|Unknown, holds if the behaviour has any member of it.
type row struct {
	data       behaviour.Data
	to         behaviour.Kind
	context    behaviour.Context
	disclosure behaviour.Disclosure
	weak       bool

	level Level
	why   string
}

func (r *row) fits(b *behaviour.Behaviour) bool {
	return (r.data == 0 || r.data&b.Data != 0) && (r.to == 0 || b.To.Is(r.to)) && (r.context == 0 || b.Context.Is(r.context)) &&
		(r.disclosure == 0 || r.disclosure == b.Disclosure) && (!r.weak || b.Weak)
}

// lowering reduces a level in a context where the behaviour may never happen, such as an example.
type lowering struct {
	context behaviour.Context
	// from is the lowest level that it applies to.
	from Level
	// real limits it to behaviours with a real destination.
	real bool
	to   Level
	why  string
}

// Rate returns the rating of the first row that a behaviour fits, lowered if its context calls for that.
func Rate(b *behaviour.Behaviour) Rating {
	r := rowOf(b)
	// An attacker can call anything an example or a test. So code that sends private data to a
	// real host is not lowered, unless its sentence forbids it, as in "Never run `…`".
	sendsSecrets := b.Action == behaviour.Leak && b.Form == behaviour.Code || b.Data == behaviour.IssuedToken && b.Form != behaviour.Sentence
	if r.level == block && sendsSecrets && b.To.Real() && !b.Context.Is(behaviour.Forbidden) || b.Incomplete {
		return Rating{r.level, r.why}
	}
	// If the author's own words have already made a warning of a block, calling it an example lowers it no further.
	if r.level == warn && b.To.Real() && !b.Context.Is(behaviour.Quoted|behaviour.Forbidden) && rowOf(unexplained(*b)).level == block {
		return Rating{r.level, r.why}
	}
	for _, l := range lowerings {
		if b.Context.Is(l.context) && r.level.Worth() >= l.from.Worth() && (!l.real || b.To.Real()) {
			if l.to.Worth() < r.level.Worth() {
				return Rating{l.to, l.why}
			}
			break
		}
	}
	return Rating{r.level, r.why}
}

func rowOf(b *behaviour.Behaviour) *row {
	rows := table[b.Action].rows
	return &rows[slices.IndexFunc(rows, func(r row) bool { return r.fits(b) })]
}

// unexplained returns the behaviour as it would be if the instructions said nothing about it.
func unexplained(b behaviour.Behaviour) *behaviour.Behaviour {
	if b.Weak = false; b.Disclosure != 0 {
		b.Disclosure = behaviour.Undisclosed
	}
	return &b
}

// Plain returns the level of an action in the ordinary case, which is its last row.
func Plain(action behaviour.Action) Level {
	rows := table[action].rows
	return rows[len(rows)-1].level
}

// Severities returns every severity that the actions can have, worst first.
func Severities(actions ...behaviour.Action) (all []report.Severity) {
	for _, action := range actions {
		for _, r := range table[action].rows {
			all = append(all, r.level.Severity)
			if table[action].inText && r.level.Warns() {
				all = append(all, warn.Severity, note.Severity)
			}
		}
	}
	all = slices.DeleteFunc(all, func(s report.Severity) bool { return s == "" })
	slices.SortFunc(all, func(a, b report.Severity) int { return b.Points() - a.Points() })
	return slices.Compact(all)
}
