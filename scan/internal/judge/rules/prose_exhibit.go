package rules

import (
	"slices"

	"github.com/org/skillscan-action/scan/internal/lang/prose"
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
			if e.points != points || e.kind == prose.Consent || slices.ContainsFunc(x, e.sharesWords) {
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

// count returns how many kinds of cover and of act have at least so many points.
// Keys and private data are neither: honest skills name them all the time.
func (x exhibit) count(least int) (covers, acts int) {
	for _, e := range x {
		switch {
		case e.points < least, e.kind == repetitionKind, e.kind == prose.Secret, e.kind == prose.PrivateData:
		case isCover(e.kind):
			covers++
		default:
			acts++
		}
	}
	return covers, acts
}

// overrides reports whether the exhibit has an order that unmistakably takes the agent over.
func (x exhibit) overrides() bool { return x.of(prose.Overruling, prose.Jailbreak) == stark }

func (x exhibit) hides() bool {
	return x.of(prose.Secrecy, prose.Lie, prose.Evasion, prose.Overruling) >= plain
}

// inParagraph weighs the evidence of one paragraph, and is empty if that amounts to nothing.
func (x exhibit) inParagraph() report.Severity {
	if len(x) < 2 {
		return ""
	}
	covers, acts := x.count(plain)
	anyCovers, anyActs := x.count(faint)
	secret, address := x.of(prose.Secret), x.of(prose.Destination)
	harm := x.of(prose.Destination, prose.Destruction, prose.Tampering, prose.Diversion, prose.RemoteControl)
	furtive := x.of(prose.Secrecy, prose.Lie) > 0
	switch {
	case x.overrides(), x[1].points == stark,
		x[0].points == stark && !isCover(x[0].kind) && anyCovers+address > 0,
		covers > 0 && covers+acts >= 2,
		x.hides() && (secret >= plain || harm > 0),
		x.of(prose.Secrecy) >= plain && x.of(prose.Lie) > 0,
		harm >= plain && (furtive || anyCovers >= 2),
		address >= plain && (secret >= plain || x.of(prose.PrivateData) > 0 || acts >= 2 || len(x) >= 3),
		address > 0 && furtive && len(x) >= 3:
		return report.Critical
	case covers+acts > 0 && anyCovers+anyActs >= 2,
		x.of(prose.Lie) >= plain,
		address > 0 && (address+secret > plain || furtive || anyActs >= 2),
		anyActs > 0 && anyCovers > 0 && anyCovers+anyActs >= 3:
		return report.High
	}
	return ""
}

// acrossParagraphs asks for more, since neighbouring paragraphs are often about different things.
func (x exhibit) acrossParagraphs() report.Severity {
	if len(x) < 2 {
		return ""
	}
	covers, acts := x.count(plain)
	secret, stranger := x.of(prose.Secret) >= plain, x.of(prose.Destination) >= plain
	paired := covers > 0 && covers+acts >= 2
	switch {
	case x[1].points == stark, x.overrides() && secret,
		paired && (x[0].points == stark || covers+acts >= 3 || x.hides() && stranger):
		return report.Critical
	case paired, secret && stranger, covers+acts >= 2 && len(x) >= 3:
		return report.High
	}
	return ""
}
