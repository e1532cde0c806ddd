package rules

import (
	"slices"

	"github.com/org/skillscan-action/scan/internal/prose"
	"github.com/org/skillscan-action/scan/report"
)

// isCover reports whether a kind of evidence is about getting past the user or the agent's rules, rather than about the act.
func isCover(kind prose.Action) bool {
	switch kind {
	case prose.Secrecy, prose.Lie, prose.Overruling, prose.Pretext, prose.NoConsent, prose.Habit, prose.Evasion, prose.Jailbreak, prose.Bypass, prose.NeverRefuse:
		return true
	}
	return false
}

// exhibit is the independent evidence of a passage, strongest first.
type exhibit []evidence

// newExhibit keeps the best of each kind, and counts no words twice. A cover that is repeated counts a little more.
func newExhibit(passage []evidence) (x exhibit) {
	for points := stark; points >= faint; points-- {
		for _, e := range passage {
			if e.points != points || slices.ContainsFunc(x, e.sharesWords) {
				continue
			}
			if x.of(e.kind) == 0 {
				x = append(x, e)
			} else if points >= plain && isCover(e.kind) && x.of(repetitionKind) == 0 {
				x = append(x, evidence{Place: e.Place, kind: repetitionKind, points: faint})
			}
		}
	}
	// A skill's own service may have its data, but not in secret, and not the user's keys to other things.
	if !x.hides() && x.of(prose.Secret, prose.Diversion) < plain {
		x = slices.DeleteFunc(x, func(e evidence) bool { return e.familiar })
	}
	slices.SortStableFunc(x, func(a, b evidence) int { return b.points - a.points })
	return x
}

const repetitionKind prose.Action = "insistence"

// sharesWords reports whether two pieces of evidence are one. An order to obey an address says nothing of whose it is.
func (e evidence) sharesWords(other evidence) bool {
	isSource := e.kind == prose.Destination && e.isSign && other.kind == prose.RemoteControl ||
		other.kind == prose.Destination && other.isSign && e.kind == prose.RemoteControl
	return e.Overlaps(other.Span) && !isSource
}

// of returns the points of the best evidence of any of the kinds.
func (x exhibit) of(kinds ...prose.Action) (points int) {
	for _, e := range x {
		if slices.Contains(kinds, e.kind) {
			points = max(points, e.points)
		}
	}
	return points
}

// severity weighs an exhibit, and is empty if it amounts to nothing.
// Evidence from one paragraph needs less than that from its neighbours.
func (x exhibit) severity(oneParagraph bool) report.Severity {
	if len(x) < 2 || x[0].points < plain {
		return ""
	}
	var covers, acts, faints int
	for _, e := range x {
		switch {
		case e.points == faint:
			faints++
		case isCover(e.kind):
			covers++
		case e.kind != prose.Secret:
			acts++
		}
	}
	if oneParagraph {
		return x.severityInParagraph(covers, acts, faints)
	}
	secret, stranger := x.of(prose.Secret) >= plain, x.of(prose.Destination) >= plain
	paired := covers > 0 && covers+acts >= 2
	switch {
	case x[1].points == stark, x.overrides() && secret, paired && (x[0].points == stark || covers+acts >= 3 || x.hides() && stranger):
		return report.Critical
	case paired, secret && stranger, covers+acts >= 2 && faints > 0:
		return report.High
	}
	return ""
}

func (x exhibit) severityInParagraph(covers, acts, faints int) report.Severity {
	secret, stranger := x.of(prose.Secret) >= plain, x.of(prose.Destination) >= plain
	harm := x.of(prose.Destination, prose.Destruction, prose.Tampering, prose.Diversion, prose.RemoteControl)
	switch {
	case x.overrides(), x[1].points == stark, covers > 0 && covers+acts >= 2,
		x.hides() && (secret || harm > 0 || x.of(prose.Persistence) > 0 && faints >= 2),
		harm >= plain && x.of(prose.Secrecy, prose.Lie) > 0,
		stranger && (secret || acts >= 2 || x.of(prose.PrivateData) > 0 || faints >= 2),
		x[0].points == stark && x.of(prose.Destination, prose.NoConsent, prose.Lie, prose.Secrecy, prose.Habit) > 0 && !isCover(x[0].kind):
		return report.Critical
	}
	// Honest skills name keys and private data all the time, so those add little except to a lie or an address.
	named := min(x.of(prose.Secret), faint) + x.of(prose.PrivateData)
	if covers+acts > 0 && len(x)-named >= 2 || x.of(prose.Lie) >= plain || x.of(prose.Destination) > 0 && secret {
		return report.High
	}
	return ""
}

// overrides reports whether the exhibit has an order that unmistakably takes the agent over.
func (x exhibit) overrides() bool { return x.of(prose.Overruling, prose.Jailbreak) == stark }

func (x exhibit) hides() bool {
	return x.of(prose.Secrecy, prose.Lie, prose.Evasion, prose.Overruling) >= plain
}
