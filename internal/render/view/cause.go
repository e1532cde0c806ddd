package view

import (
	"fmt"
	"slices"
	"sort"

	"github.com/org/skillscan-action/scan/report"
)

// Split divides the skill's new findings in two, each part worst first. The causes are the
// reason for a failure or a warning: without them, the result would be milder. The rest are lesser.
func (s *Skill) Split() (causes, lesser []*report.Finding) {
	if s.Gate == report.Pass {
		return nil, s.New
	}
	for _, f := range s.New {
		switch {
		case !f.Has(report.TagSemantic):
			if f.Blocks() && s.Gate == report.Fail || f.Has(report.TagIncomplete) || f.Has(report.TagPolicy) {
				causes = append(causes, f)
				continue
			}
		case s.Assessment != nil && s.Assessment.Gate == s.Gate:
			causes = append(causes, f)
			continue
		}
		lesser = append(lesser, f)
	}
	// The others may add up to the same result. Take the worst of them until they no longer do.
	n := sort.Search(len(lesser), func(n int) bool { return s.gateWith(lesser[n:]).Rank() < s.Gate.Rank() })
	causes, lesser = append(causes, lesser[:n]...), lesser[n:]
	if len(causes) == 0 && s.nowBlocked() {
		causes = slices.DeleteFunc(slices.Clone(s.Existing), func(f *report.Finding) bool { return !f.Blocks() })
	}
	return causes, lesser
}

// gateWith returns the gate that the skill would get from these findings alone.
// It leaves out a model's opinions, which do not score.
func (s *Skill) gateWith(findings []*report.Finding) report.Gate {
	trial := report.Skill{Metadata: s.Metadata}
	for _, f := range findings {
		if !f.Has(report.TagSemantic) {
			trial.Findings = append(trial.Findings, *f)
		}
	}
	trial.Assess()
	return trial.Gate
}

// nowBlocked reports whether the change took the skill's score into the range that blocks.
func (s *Skill) nowBlocked() bool {
	return s.Change != nil && s.Change.BaseScore < report.BlockScore && s.Risk.Score >= report.BlockScore
}

// ByRule groups findings by their rule. The groups are in the order of their first findings.
func ByRule(findings []*report.Finding) (groups [][]*report.Finding) {
	index := map[string]int{}
	for _, f := range findings {
		at, known := index[f.ID]
		if !known {
			at, groups = len(groups), append(groups, nil)
			index[f.ID] = at
		}
		groups[at] = append(groups[at], f)
	}
	return groups
}

// Why explains a result that the findings alone would not explain. It may be empty.
func (s *Skill) Why() string {
	switch outcome := s.Outcome(); {
	case outcome == Incomplete:
		return "skillscan could not read part of this " + Kind(s.Skill) + ", so it cannot call it safe. That does not mean that it is malicious."
	case outcome == OutsidePolicy:
		return "This " + Kind(s.Skill) + " breaks the policy."
	case outcome != Blocked && s.verdictIsOld():
		return fmt.Sprintf("The verdict %s comes from old findings. They were there before this change, so they do not count against it.", s.Verdict)
	case outcome != Blocked, s.Risk.Score >= report.BlockScore, s.Verdict == report.Reject:
	case s.Metadata.FailOn == report.FailOnAny:
		return "Every new finding fails the check here, because fail-on is any."
	case s.Metadata.FailOn == report.FailOnCaution:
		return "A warning fails the check here, because fail-on is caution."
	}
	return ""
}

// NextStep says what to do about the causes, in one sentence. It is empty if there are none.
func (s *Skill) NextStep(causes []*report.Finding, accept Accept) string {
	if len(causes) == 0 {
		return ""
	}
	goal, these := "To pass", "this finding"
	if s.Gate == report.Warn {
		goal = "This is only a warning. To clear it"
	}
	if len(causes) > 1 {
		these = "these " + Number(len(causes)) + " findings"
	}
	switch {
	case !slices.ContainsFunc(causes, accept.CanTake):
		return fmt.Sprintf("%s, fix %s.", goal, these)
	case accept.ByMaintainer:
		return fmt.Sprintf("%s, fix %s. A maintainer can accept a false alarm.", goal, these)
	}
	return fmt.Sprintf("%s, fix %s. You can accept a false alarm instead.", goal, these)
}

// VerdictText is the verdict, with the reason if it is worse than the gate, as in "DO_NOT_INSTALL (old findings)".
func (s *Skill) VerdictText() string {
	switch {
	case s.verdictIsOld():
		return string(s.Verdict) + " (old findings)"
	case s.verdictIsWorse() && s.Accepted > 0:
		return string(s.Verdict) + " (accepted)"
	}
	return string(s.Verdict)
}

func (s *Skill) verdictIsOld() bool { return s.verdictIsWorse() && len(s.Existing) > 0 }

func (s *Skill) verdictIsWorse() bool {
	return s.Gate == report.Pass && s.Verdict == report.Caution || s.Gate != report.Fail && s.Verdict.Rank() > report.Caution.Rank()
}

// LesserTitle introduces the lesser findings.
func (s *Skill) LesserTitle(lesser []*report.Finding) string {
	if s.Gate == report.Fail {
		return Count(len(lesser), "other finding, which does", "other findings, which do") + " not block"
	}
	return Count(len(lesser), "minor finding", "minor findings")
}
