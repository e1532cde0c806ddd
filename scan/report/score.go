package report

import (
	"cmp"
	"math"
	"slices"
)

// Gate is the decision on a change: it passes, passes with a warning, or fails.
type Gate string

// The gates, mildest first.
const (
	Pass Gate = "pass"
	Warn Gate = "warn"
	Fail Gate = "fail"
)

// Rank orders gates: the worse, the higher.
func (g Gate) Rank() int { return slices.Index([]Gate{Pass, Warn, Fail}, g) }

// Worse returns the worse of two gates.
func (g Gate) Worse(other Gate) Gate {
	if other.Rank() > g.Rank() {
		return other
	}
	return g
}

// Verdict is the advice on a skill as a whole.
type Verdict string

// A static scan says Safe, Caution or DoNotInstall; a review, Approve, Caution or Reject.
const (
	Safe         Verdict = "SAFE"
	Approve      Verdict = "APPROVE"
	Caution      Verdict = "CAUTION"
	Reject       Verdict = "REJECT"
	DoNotInstall Verdict = "DO_NOT_INSTALL"
)

// Rank orders verdicts: the worse, the higher.
func (v Verdict) Rank() int {
	return slices.Index([]Verdict{Safe, Approve, Caution, Reject, DoNotInstall}, v)
}

// FailOn is the mildest result that fails the gate. Empty means FailOnBlock.
type FailOn string

// The values of FailOn.
const (
	// FailOnAny fails on every new finding, even one of low severity.
	FailOnAny FailOn = "any"
	// FailOnCaution fails on a warning too.
	FailOnCaution FailOn = "caution"
	FailOnBlock   FailOn = "block"
	// FailOnNever gives the same gate as FailOnBlock, but the program exits with 0.
	FailOnNever FailOn = "never"
)

// FailsWarnings reports whether a result that would only warn fails the gate.
func (f FailOn) FailsWarnings() bool { return f == FailOnCaution || f == FailOnAny }

// Risk is a skill's static score, with the severity and the recommendation that the score gives.
type Risk struct {
	Score          int      `json:"score"`
	Severity       Severity `json:"severity"`
	Recommendation Verdict  `json:"recommendation"`
	// MaxSeverity is that of the worst finding that scores, or "NONE".
	MaxSeverity Severity `json:"max_issue_severity"`
}

// The lowest scores that warn and that block.
const (
	CautionScore = 21
	BlockScore   = 51
)

// The three levels of confidence. A custom rule may use any value from 0 to 1.
const (
	Possible = 0.4
	Likely   = 0.6
	// Confident is the level from which one HIGH finding warns, and one CRITICAL finding blocks.
	Confident = 0.8
)

// Blocks reports whether the finding is enough, by itself, for a score that fails the gate.
func (f *Finding) Blocks() bool { return f.Severity == Critical && f.Confidence >= Confident }

// Assess sets the skill's risk, static verdict and static gate from its
// findings. Call it again after changing them, their status or Metadata.FailOn.
func (s *Skill) Assess() {
	var scoring, fresh []*Finding
	worst, mustFail := Severity("NONE"), false
	s.Metadata.Incomplete = false
	for i := range s.Findings {
		f := &s.Findings[i]
		s.Metadata.Incomplete = s.Metadata.Incomplete || f.Has(TagIncomplete)
		if f.Status == StatusAccepted {
			continue
		}
		scoring = append(scoring, f)
		if f.Severity.Points() > worst.Points() {
			worst = f.Severity
		}
		if f.Status == StatusNew {
			fresh = append(fresh, f)
			mustFail = mustFail || f.Has(TagIncomplete) || f.Has(TagPolicy) || s.Metadata.FailOn == FailOnAny
		}
	}
	s.Risk = riskOf(score(scoring), worst)
	// A skill with unread content is never SAFE.
	if s.Risk.Recommendation == Safe && slices.ContainsFunc(scoring, func(f *Finding) bool { return f.Has(TagIncomplete) }) {
		s.Risk.Recommendation = Caution
	}
	s.Verdict = s.Risk.Recommendation

	freshScore := score(fresh)
	// A change can make an old finding block: a new hook may start the script that holds it.
	nowBlocked := s.Change != nil && s.Change.BaseScore < BlockScore && s.Risk.Score >= BlockScore
	warns := freshScore >= CautionScore
	switch {
	case mustFail, nowBlocked, freshScore >= BlockScore, warns && s.Metadata.FailOn.FailsWarnings():
		s.Gate = Fail
	case warns:
		s.Gate = Warn
	default:
		s.Gate = Pass
	}
}

func riskOf(score int, worst Severity) Risk {
	switch {
	case score > 80:
		return Risk{score, Critical, DoNotInstall, worst}
	case score >= BlockScore:
		return Risk{score, High, DoNotInstall, worst}
	case score >= CautionScore:
		return Risk{score, Medium, Caution, worst}
	}
	return Risk{score, Low, Safe, worst}
}

// score adds up findings, which it sorts. Those that do not block never add up to a block.
func score(findings []*Finding) int {
	slices.SortStableFunc(findings, func(a, b *Finding) int { return cmp.Compare(b.worth(), a.worth()) })
	weights := [...]float64{1, 0.5, 0.25}
	counted := map[string]int{}
	total, floor, ceiling := 0.0, 0, BlockScore-1
	for _, f := range findings {
		if n := counted[f.ID]; n < len(weights) {
			total += f.worth() * weights[n]
			counted[f.ID]++
		}
		if f.Confidence >= Confident && f.Severity == High {
			floor = max(floor, CautionScore)
		}
		if f.Blocks() {
			floor, ceiling = BlockScore, 100
		}
	}
	const roundingSlack = 1e-9 // a sum that is 21 on paper must not truncate to 20
	return min(max(int(math.Floor(total+roundingSlack)), floor), ceiling)
}

func (f *Finding) worth() float64 {
	worth := float64(f.Severity.Points()) * f.Confidence
	if f.Executable {
		worth *= 1.3
	}
	return worth
}
