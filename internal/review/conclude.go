package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/skillscan-action/scan/report"
)

// confirmedConfidence is the least confidence of a finding that a model confirms.
const confirmedConfidence = 0.9

// conclude writes the hearing into the skill. The static score is left as it
// is: the review gates through its verdict alone, so a model's whims cannot
// move a score, and accepting the verdict accepts all that the model said.
func (h *hearing) conclude() {
	a := h.record()
	h.annotateFindings(a)

	// blamed says that a reason for the verdict lies in what this change brings.
	grounds := h.grounds()
	blamed := h.skill.Change == nil || slices.ContainsFunc(grounds, func(e evidence) bool { return e.changed })
	switch {
	case a.Verdict == report.Reject && len(grounds) == 0:
		a.Verdict, a.NeedsPerson = report.Caution, true
		a.Notes = append(a.Notes, "The vote was REJECT, but none of its quotations is in the skill.")
	case a.Verdict == report.Reject:
		h.addFinding(report.RejectionRule(), grounds[0], report.Confident)
	case a.Verdict == report.Approve:
		blamed = false
	}
	for _, e := range h.toReviewer {
		h.addFinding(addressRule(), e, report.Confident)
	}
	for _, answer := range h.answers {
		for _, e := range answer.evidence {
			if answer.risk >= doubtful {
				h.addFinding(answer.rule, e, answer.risk)
			}
		}
	}

	voted := a.Verdict
	blamed = h.withholdApproval(a) || blamed
	h.setGate(a, voted, blamed)
	h.skill.Verdict = a.Verdict
	if h.skill.Risk.Recommendation == report.DoNotInstall && a.Verdict != report.Reject {
		h.skill.Verdict = report.Reject
		a.Notes = append(a.Notes, "The static scan says DO_NOT_INSTALL, which no review can lift.")
	}
	h.skill.Gate = h.skill.Gate.Worse(a.Gate)
	a.Action = h.action(a)
	h.skill.Assessment = a
	slices.SortStableFunc(h.skill.Findings, report.WorstFirst)
}

// record copies what the models said.
func (h *hearing) record() *report.Assessment {
	a := &report.Assessment{
		Verdict: h.verdict, NeedsPerson: h.split, Summary: clip(h.overview.Summary, paragraphSize), Unreviewed: h.dossier.unreviewed,
		SensitiveSurface: shortList(h.overview.SensitiveSurface), Guardrails: shortList(h.overview.Guardrails),
		Triage: h.reason, Risk: h.risk(), Escalated: h.escalates(), Judgements: []report.Judgement{}, Usage: h.usage,
	}
	if h.split {
		a.Notes = append(a.Notes, "No two jurors agreed.")
	}
	for _, q := range h.answers {
		a.Questions = append(a.Questions, report.Answer{
			Name: q.name, Question: q.text, Weight: q.weight, Risk: q.risk, Reasoning: q.reasoning, Evidence: quotes(q.evidence),
		})
	}
	for _, v := range h.votes {
		cast := report.Vote{Model: v.juror.Name, Round: v.round, Verdict: v.verdict, Reason: v.reason, Evidence: quotes(v.evidence)}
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
func (h *hearing) annotateFindings(a *report.Assessment) {
	for _, i := range h.dossier.findings {
		j, judged := h.judgements[i]
		if !judged {
			continue
		}
		f, tag := &h.skill.Findings[i], report.TagUnconfirmed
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

// grounds returns the evidence behind the verdict, that in changed content first.
func (h *hearing) grounds() []evidence {
	var grounds, weaker []evidence
	for _, v := range slices.Backward(h.votes) {
		if v.verdict == h.verdict || h.split {
			grounds = append(grounds, v.evidence...)
		}
	}
	for _, a := range h.answers {
		switch {
		case a.risk >= alarming:
			grounds = append(grounds, a.evidence...)
		case a.risk >= doubtful:
			weaker = append(weaker, a.evidence...)
		}
	}
	grounds = append(grounds, h.toReviewer...)
	for _, i := range h.dossier.findings {
		if f, j := &h.skill.Findings[i], h.judgements[i]; j.Real && j.Intent == "malicious" {
			grounds = append(grounds, evidence{report.Quote{Location: f.Location, Concern: clip(j.Reason, sentenceSize)}, f.Status == report.StatusNew})
		}
	}
	if len(grounds) == 0 {
		grounds = weaker
	}
	if i := slices.IndexFunc(grounds, func(e evidence) bool { return e.changed }); i > 0 {
		grounds[0], grounds[i] = grounds[i], grounds[0]
	}
	return grounds
}

// addFinding adds a finding of the review's own, unless the line has one that says as much.
func (h *hearing) addFinding(rule report.Rule, e evidence, confidence float64) {
	f := rule.Finding(cmp.Or(e.Concern, rule.Summary), e.Location)
	f.Confidence, f.Tags, f.Fingerprint = confidence, []string{report.TagSemantic}, h.skill.Rejection().Fingerprint
	switch {
	case h.accepted:
		f.Status = report.StatusAccepted
	case !e.changed:
		f.Status = report.StatusExisting
	}
	if !slices.ContainsFunc(h.skill.Findings, func(other report.Finding) bool {
		return other.ID == f.ID && other.Status == f.Status && samePlace(other.Location, f.Location)
	}) {
		h.skill.Findings = append(h.skill.Findings, f)
	}
}

// withholdApproval turns APPROVE into CAUTION if a serious finding was not
// cleared or a file was not read. It reports whether any such cause is new.
func (h *hearing) withholdApproval(a *report.Assessment) (isNew bool) {
	if a.Verdict == report.Reject {
		return false
	}
	uncleared := 0
	for i := range h.skill.Findings {
		f := &h.skill.Findings[i]
		cleared := f.Has(report.TagUnconfirmed) && h.dossier.readInFull(f.Location.File)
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
		a.Notes = append(a.Notes, "The skill was only partly reviewed, so it cannot be approved.")
	}
	return isNew || h.touchesAny(a.Unreviewed)
}

// touchesAny reports whether any of the sorted files holds changed content.
func (h *hearing) touchesAny(files []string) bool {
	change := h.skill.Change
	if change == nil || change.Kind == report.Added {
		return len(files) > 0
	}
	return slices.ContainsFunc(change.Files, func(f report.FileChange) bool {
		_, found := slices.BinarySearch(files, f.Path)
		return found
	})
}

// setGate decides the review's own gate. A change fails only for what it brings.
func (h *hearing) setGate(a *report.Assessment, voted report.Verdict, blamed bool) {
	fails := a.Verdict == report.Reject || h.skill.Metadata.FailOn == report.FailOnCaution
	switch {
	case a.Verdict == report.Approve:
		a.Gate = report.Pass
	case h.accepted:
		a.Gate = report.Pass
		a.Notes = append(a.Notes, "The baseline accepts the review's verdict on exactly this content.")
	case blamed && fails:
		a.Gate = report.Fail
	case blamed:
		a.Gate = report.Warn
	default:
		a.Gate = report.Warn
		if voted == report.Approve {
			a.Gate = report.Pass
		}
		a.Notes = append(a.Notes, "None of the evidence is in content that this change brings, so the review does not fail it.")
	}
}

func (h *hearing) action(a *report.Assessment) string {
	switch {
	case h.skill.Risk.Recommendation == report.DoNotInstall:
		return "Do not install it until the static findings are fixed, or checked and accepted in the baseline."
	case h.accepted && h.skill.Gate == report.Pass:
		return "None: this content has been accepted."
	case a.Verdict == report.Reject:
		return "Do not install it. Remove what the evidence shows, or check it and accept SEM001 in the baseline."
	case a.NeedsPerson:
		return "Have a person read the evidence and decide."
	case a.Verdict == report.Caution:
		return "Read the evidence before installing it, and apply the guardrails."
	case h.skill.Gate != report.Pass:
		return "The static findings still count: fix them, or accept them in the baseline."
	}
	return "None: the review found no reason not to install it."
}
