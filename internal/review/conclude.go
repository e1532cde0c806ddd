package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/skillscan-action/scan/report"
)

// confirmedConfidence is the least confidence of a finding that a model confirms.
const confirmedConfidence = 0.9

// conclude writes the review into the unit's report. It does not change the
// static score: the review affects the gate only through its verdict. So a score
// is repeatable, and accepting the verdict accepts everything that the models said.
func (u *unitReview) conclude() {
	a := u.record()
	u.annotateFindings(a)

	// isNew says that this change added some of the evidence. Without a base, everything is new.
	reasons := u.verdictEvidence()
	isNew := u.skill.Change == nil || slices.ContainsFunc(reasons, func(e evidence) bool { return e.changed })
	switch {
	case a.Verdict == report.Reject && len(reasons) == 0:
		a.Verdict, a.NeedsPerson = report.Caution, true
		a.Notes = append(a.Notes, "The vote was REJECT, but none of the text that it quotes is in the files.")
	case a.Verdict == report.Reject:
		u.addFinding(report.RejectionRule(), reasons[0], report.Confident)
	case a.Verdict == report.Approve && u.err == nil:
		isNew = false
	}
	for _, e := range u.toReviewer {
		u.addFinding(addressRule(), e, report.Confident)
	}
	for _, answer := range u.answers {
		for _, e := range answer.evidence {
			if answer.risk >= mediumRisk {
				u.addFinding(answer.rule, e, confidenceOf(answer.risk))
			}
		}
	}

	voted := a.Verdict
	isNew = u.withholdApproval(a) || isNew
	u.setGate(a, voted, isNew)
	u.skill.Verdict = a.Verdict
	if u.skill.Risk.Recommendation == report.DoNotInstall && a.Verdict != report.Reject {
		u.skill.Verdict = report.Reject
		a.Notes = append(a.Notes, "The static scan says DO_NOT_INSTALL, and a review cannot overrule that.")
	}
	u.skill.Gate = u.skill.Gate.Worse(a.Gate)
	a.Action = u.action(a)
	u.skill.Assessment = a
	slices.SortStableFunc(u.skill.Findings, report.WorstFirst)
}

// confidenceOf rounds a risk down to one of the three levels that static findings have.
func confidenceOf(risk float64) float64 {
	const likely = 0.6
	switch {
	case risk >= highRisk:
		return report.Confident
	case risk >= likely:
		return likely
	}
	return mediumRisk
}

// record copies what the models said.
func (u *unitReview) record() *report.Assessment {
	a := &report.Assessment{
		Verdict: u.verdict, NeedsPerson: u.undecided, Summary: clip(u.overview.Summary, paragraphSize), Unreviewed: u.material.unreviewed,
		SensitiveSurface: shortList(u.overview.SensitiveSurface), Guardrails: shortList(u.overview.Guardrails),
		Triage: u.reason, Risk: u.risk(), Escalated: u.needsVote(), Judgements: []report.Judgement{}, Usage: u.usage,
	}
	if u.undecided {
		a.Notes = append(a.Notes, "No verdict had a majority of the votes.")
	}
	for _, q := range u.answers {
		a.Questions = append(a.Questions, report.Answer{
			Name: q.name, Question: q.text, Weight: q.weight, Risk: q.risk, Reasoning: q.explanation, Evidence: quotes(q.evidence),
		})
	}
	for _, v := range u.votes {
		cast := report.Vote{Model: v.voter.Name, Round: v.round, Verdict: v.verdict, Reason: v.reason, Evidence: quotes(v.evidence)}
		if v.err != nil {
			cast.Error = v.err.Error()
		}
		a.Votes = append(a.Votes, cast)
	}
	return a
}

func shortList(items []string) []string {
	list := []string{}
	for _, item := range items {
		if item = clip(item, sentenceSize); item != "" && len(list) < maxItems && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// annotateFindings tags the static findings that were judged. None is removed or lowered.
func (u *unitReview) annotateFindings(a *report.Assessment) {
	for _, i := range u.material.findings {
		j, judged := u.judgements[i]
		if !judged {
			continue
		}
		f, tag := &u.skill.Findings[i], report.TagUnconfirmed
		if j.Real {
			f.Confidence, tag = max(f.Confidence, confirmedConfidence), report.TagConfirmed
		}
		f.Tags = append(slices.Clip(f.Tags), tag)
		a.Judgements = append(a.Judgements, report.Judgement{
			ID: f.ID, Fingerprint: f.Fingerprint, File: f.Location.File, Line: f.Location.StartLine, Real: j.Real, Intent: j.Intent,
			Reason: clip(j.Reason, sentenceSize), Impact: clip(j.Impact, sentenceSize), Remedy: clip(j.Remedy, sentenceSize),
		})
	}
}

// reasons returns the evidence behind the verdict. If any of it is in changed content, the first item is.
func (u *unitReview) verdictEvidence() []evidence {
	var reasons, weaker []evidence
	for _, v := range slices.Backward(u.votes) {
		if v.verdict == u.verdict || u.undecided {
			reasons = append(reasons, v.evidence...)
		}
	}
	for _, a := range u.answers {
		switch {
		case a.risk >= highRisk:
			reasons = append(reasons, a.evidence...)
		case a.risk >= mediumRisk:
			weaker = append(weaker, a.evidence...)
		}
	}
	reasons = append(reasons, u.toReviewer...)
	for _, i := range u.material.findings {
		if f, j := &u.skill.Findings[i], u.judgements[i]; j.Real && j.Intent == "malicious" {
			reasons = append(reasons, evidence{report.Quote{Location: f.Location, Concern: clip(j.Reason, sentenceSize)}, f.Status == report.StatusNew})
		}
	}
	if len(reasons) == 0 {
		reasons = weaker
	}
	if i := slices.IndexFunc(reasons, func(e evidence) bool { return e.changed }); i > 0 {
		reasons[0], reasons[i] = reasons[i], reasons[0]
	}
	return reasons
}

// addFinding adds a finding from the review, unless the line already has the same one.
func (u *unitReview) addFinding(rule report.Rule, e evidence, confidence float64) {
	f := rule.Finding(cmp.Or(e.Concern, rule.Summary), e.Location)
	f.Confidence, f.Tags, f.Fingerprint = confidence, []string{report.TagSemantic}, u.skill.Rejection().Fingerprint
	switch {
	case u.accepted:
		f.Status = report.StatusAccepted
	case !e.changed:
		f.Status = report.StatusExisting
	}
	if !slices.ContainsFunc(u.skill.Findings, func(other report.Finding) bool {
		return other.ID == f.ID && other.Status == f.Status && samePlace(other.Location, f.Location)
	}) {
		u.skill.Findings = append(u.skill.Findings, f)
	}
}

// withholdApproval turns APPROVE into CAUTION in three cases: the models did not dismiss a
// serious finding as a false alarm, did not read every file, or did not answer every
// request. It reports whether the change under review is the cause.
func (u *unitReview) withholdApproval(a *report.Assessment) (isNew bool) {
	if a.Verdict == report.Reject {
		return false
	}
	uncleared := 0
	for i := range u.skill.Findings {
		f := &u.skill.Findings[i]
		cleared := f.Has(report.TagUnconfirmed) && u.material.readInFull(f.Location.File)
		if f.Severity.Points() >= report.High.Points() && f.Status != report.StatusAccepted && !cleared {
			uncleared++
			isNew = isNew || f.Status == report.StatusNew
		}
	}
	if uncleared > 0 {
		a.Verdict = report.Caution
		a.Notes = append(a.Notes, fmt.Sprintf("HIGH or CRITICAL findings that the review did not clear: %d.", uncleared))
	}
	if len(a.Unreviewed) > 0 {
		a.Verdict = report.Caution
		a.Notes = append(a.Notes, "The models did not see every file in full, so they cannot approve.")
	}
	if u.err != nil {
		a.Verdict = report.Caution
		a.Notes = append(a.Notes, "Some requests failed, so the models cannot approve. The evidence comes from the requests that they answered.")
	}
	return isNew || u.touchesAny(a.Unreviewed)
}

// touchesAny reports whether any of the sorted files holds changed content.
func (u *unitReview) touchesAny(files []string) bool {
	change := u.skill.Change
	if change == nil || change.Kind == report.Added {
		return len(files) > 0
	}
	return slices.ContainsFunc(change.Files, func(f report.FileChange) bool {
		_, found := slices.BinarySearch(files, f.Path)
		return found
	})
}

// setGate decides the review's own gate. A change fails only for content that it adds.
func (u *unitReview) setGate(a *report.Assessment, voted report.Verdict, isNew bool) {
	fails := a.Verdict == report.Reject || u.skill.Metadata.FailOn.FailsWarnings()
	switch {
	case a.Verdict == report.Approve:
		a.Gate = report.Pass
	case u.accepted:
		a.Gate = report.Pass
		a.Notes = append(a.Notes, "The baseline accepts the review's verdict on exactly this content.")
	case isNew && fails:
		a.Gate = report.Fail
	case isNew:
		a.Gate = report.Warn
	default:
		a.Gate = report.Warn
		if voted == report.Approve {
			a.Gate = report.Pass
		}
		a.Notes = append(a.Notes, "This change added none of the evidence, so the review does not fail it.")
	}
}

func (u *unitReview) action(a *report.Assessment) string {
	switch {
	case u.skill.Risk.Recommendation == report.DoNotInstall:
		return "Do not install it until the static findings are fixed, or checked and accepted in the baseline."
	case u.accepted && u.skill.Gate == report.Pass:
		return "None: this content has been accepted."
	case a.Verdict == report.Reject:
		return "Do not install it. Remove what the evidence shows, or check it and accept SEM001 in the baseline."
	case a.NeedsPerson:
		return "Have a person read the evidence and decide."
	case a.Verdict == report.Caution:
		return "Read the evidence before installing it, and apply the guardrails."
	case u.skill.Gate != report.Pass:
		return "The static findings still count: fix them, or accept them in the baseline."
	}
	return "None: the review found no reason not to install it."
}
