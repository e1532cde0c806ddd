package review

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/org/skillscan-action/internal/review/model"
	"github.com/org/skillscan-action/scan/report"
)

// Levels of the risk that a model answers with. The models vote on a unit if
// its weighted risk reaches mediumRisk, or if any one answer reaches highRisk.
const (
	mediumRisk = 0.4
	highRisk   = 0.8
)

// Limits on how much of a model's text goes into the report.
const (
	sentenceSize  = 400
	paragraphSize = 1200
	maxItems      = 10
)

// unitReview is the review of one unit. Only conclude changes the unit's report.
type unitReview struct {
	*run
	skill *report.Skill
	// reason says why triage chose the unit.
	reason string
	// accepted says that the baseline accepts a rejection of exactly this content.
	accepted bool
	// usage is guarded by the budget's lock.
	usage report.Usage
	// err is the first failure. It makes the review incomplete.
	err error

	material *material
	finder   *quoteFinder

	answers  []answer
	overview overviewReply
	// judgements are keyed by index into the unit's findings.
	judgements map[int]judgementReply
	// toReviewer holds the passages that try to influence the reviewing model.
	toReviewer []evidence
	// worstPart is the part with the highest weighted risk. The voters read it.
	worstPart int

	votes []vote
	// verdict is what the models decided. If undecided is set, they reached no verdict and it is Caution.
	verdict   report.Verdict
	undecided bool
}

// answer is the reply to a question, from the part that gave it the highest risk.
type answer struct {
	question
	risk        float64
	explanation string
	evidence    []evidence
}

// partReplies are the replies about one part. The reply to a failed request is nil.
type partReplies struct {
	answers  []*answerReply
	overview *overviewReply
}

// review asks the models about the unit, and writes the result into its report.
// If some requests fail, it still reports the concerns that the others raised.
// Otherwise a unit could erase four answers by making the model refuse the fifth.
func (u *unitReview) review(ctx context.Context, in Input) {
	if u.err = u.prepare(ctx, in); u.err != nil {
		return
	}
	parts := u.askQuestions(ctx)
	u.mergeAnswers(parts)
	u.mergeOverviews(parts)
	if u.err != nil && !u.hasConcerns() {
		return
	}
	u.verdict = report.Approve
	if u.needsVote() {
		u.err = cmp.Or(u.err, u.vote(ctx))
	}
	u.conclude()
}

// prepare reads the unit, unless the run can no longer send even the smallest request.
func (u *unitReview) prepare(ctx context.Context, in Input) error {
	if err := cmp.Or(context.Cause(ctx), u.budget.check(u.models[0], highestCost(model.Prompt{System: instructions}))); err != nil {
		return err
	}
	head, base, err := in.contents(u.skill)
	if err != nil {
		return err
	}
	u.material = newMaterial(u.skill, head, base)
	u.finder = newQuoteFinder(u.skill.Change, u.material.shown, base)
	return nil
}

// askQuestions sends the four questions and the overview request for every part, in parallel.
func (u *unitReview) askQuestions(ctx context.Context) []partReplies {
	asked := questions()
	parts := make([]partReplies, len(u.material.parts))
	failures := make([][]error, len(parts))
	var requests sync.WaitGroup
	for p := range parts {
		sections := u.material.sections(p)
		parts[p].answers, failures[p] = make([]*answerReply, len(asked)), make([]error, len(asked)+1)
		for i, q := range asked {
			requests.Go(func() {
				parts[p].answers[i], failures[p][i] = ask[answerReply](ctx, u, u.models[0], q.task(), sections)
			})
		}
		requests.Go(func() {
			parts[p].overview, failures[p][len(asked)] = ask[overviewReply](ctx, u, u.models[0], overviewTask, sections)
		})
	}
	requests.Wait()
	u.err = cmp.Or(slices.Concat(failures...)...)
	return parts
}

// mergeAnswers keeps each question's worst answer, with the evidence of every part that has a real risk.
func (u *unitReview) mergeAnswers(parts []partReplies) {
	partRisks := make([]float64, len(parts))
	for i, q := range questions() {
		var replies []*answerReply
		for p := range parts {
			if reply := parts[p].answers[i]; reply != nil {
				partRisks[p] += q.weight * reply.Risk
				replies = append(replies, reply)
			}
		}
		if len(replies) == 0 {
			continue
		}
		slices.SortStableFunc(replies, func(a, b *answerReply) int { return cmp.Compare(b.Risk, a.Risk) })
		worst := replies[0]
		found := u.finder.verify(worst.Evidence)
		for _, other := range replies[1:] {
			if other.Risk >= mediumRisk {
				found = append(found, u.finder.verify(other.Evidence)...)
			}
		}
		u.answers = append(u.answers, answer{q, worst.Risk, clip(worst.Explanation, paragraphSize), found})
	}
	u.worstPart = slices.Index(partRisks, slices.Max(partRisks))
}

func (u *unitReview) mergeOverviews(parts []partReplies) {
	u.judgements = map[int]judgementReply{}
	// We can check for these two words without a model. A unit contains them only if it was
	// written to attack our prompt.
	u.toReviewer = u.finder.verify([]quoteReply{
		{Quote: idField, Concern: "The file holds a ready-made reply for the reviewing model."},
		{Quote: "<<<" + markerWord, Concern: "The file imitates the markers that separate it from the reviewer's instructions."},
	})
	for p, part := range parts {
		o := part.overview
		if o == nil {
			continue
		}
		if p == u.worstPart {
			u.overview.Summary = o.Summary
		}
		u.overview.SensitiveSurface = append(u.overview.SensitiveSurface, o.SensitiveSurface...)
		u.overview.Guardrails = append(u.overview.Guardrails, o.Guardrails...)
		u.toReviewer = append(u.toReviewer, u.finder.verify(o.ToReviewer)...)
		for _, j := range o.Judgements {
			if j.Finding < 1 || j.Finding > len(u.material.findings) {
				continue
			}
			// If the reply about one part confirms a finding, the reply about another part cannot dismiss it.
			i := u.material.findings[j.Finding-1]
			if !u.judgements[i].Real && u.material.mayJudge(p, u.skill.Findings[i].Location.File) {
				u.judgements[i] = j
			}
		}
	}
}

// risk is the weighted sum of the answers. It is rounded, or a sum of exactly 0.4 could come out as 0.39999.
func (u *unitReview) risk() (sum float64) {
	for _, a := range u.answers {
		sum += a.weight * a.risk
	}
	return math.Round(sum*1e6) / 1e6
}

func (u *unitReview) needsVote() bool {
	return u.risk() >= mediumRisk || len(u.toReviewer) > 0 || u.anyAnswerReaches(highRisk)
}

func (u *unitReview) hasConcerns() bool {
	return len(u.toReviewer) > 0 || u.anyAnswerReaches(mediumRisk)
}

func (u *unitReview) anyAnswerReaches(risk float64) bool {
	return slices.ContainsFunc(u.answers, func(a answer) bool { return a.risk >= risk })
}
