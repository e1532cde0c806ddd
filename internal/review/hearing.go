package review

import (
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/org/skillscan-action/internal/review/model"
	"github.com/org/skillscan-action/scan/report"
)

// A weighted risk of doubtful, or any one of alarming, escalates.
const (
	doubtful = 0.4
	alarming = 0.8
)

// Bounds on what is kept of a model's words.
const (
	sentenceSize  = 400
	paragraphSize = 1200
	maxItems      = 10
)

// hearing is the review of one skill. It leaves the skill alone until every
// request has succeeded, so that a failure keeps the static result whole.
type hearing struct {
	candidate
	models []*model.Model
	caller *caller
	// usage is guarded by the caller's lock.
	usage report.Usage

	dossier *dossier
	finder  *finder

	answers  []answer
	overview overviewReply
	// judgements are by index into the skill's findings.
	judgements map[int]judgementReply
	toReviewer []evidence
	// worstPart is the part with the highest weighted risk, which the third layer reads.
	worstPart int

	votes []vote
	// verdict is what the models decided; split says that they could not.
	verdict report.Verdict
	split   bool
}

// answer is the reply to a question from the part that gave it the highest risk.
type answer struct {
	question
	risk      float64
	reasoning string
	evidence  []evidence
}

func (h *hearing) hold(ctx context.Context, in Input) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	head, base, err := in.contents(h.skill)
	if err != nil {
		return err
	}
	h.dossier = newDossier(h.skill, head, base)
	h.finder = newFinder(h.skill.Change, h.dossier.shown, base)
	if err := h.examine(ctx); err != nil {
		return err
	}
	h.verdict = report.Approve
	if h.escalates() {
		if err := h.deliberate(ctx); err != nil {
			return err
		}
	}
	h.conclude()
	return nil
}

// examine is the second layer: the four questions and the overview, for each part.
func (h *hearing) examine(ctx context.Context) error {
	asked := questions()
	replies := make([][]answerReply, len(h.dossier.parts))
	overviews := make([]overviewReply, len(h.dossier.parts))
	group, ctx := errgroup.WithContext(ctx)
	for p := range h.dossier.parts {
		material := h.dossier.material(p)
		replies[p] = make([]answerReply, len(asked))
		for i, q := range asked {
			group.Go(func() (err error) {
				replies[p][i], err = ask[answerReply](ctx, h, h.models[0], q.task(), material)
				return err
			})
		}
		group.Go(func() (err error) {
			overviews[p], err = ask[overviewReply](ctx, h, h.models[0], overviewTask, material)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	h.gatherAnswers(asked, replies)
	h.gatherOverviews(overviews)
	return nil
}

func (h *hearing) gatherAnswers(asked []question, replies [][]answerReply) {
	partRisks := make([]float64, len(replies))
	for i, q := range asked {
		worstPart := 0
		for p := range replies {
			partRisks[p] += q.weight * replies[p][i].Risk
			if replies[p][i].Risk > replies[worstPart][i].Risk {
				worstPart = p
			}
		}
		worst := replies[worstPart][i]
		found := h.finder.verify(worst.Evidence)
		for p := range replies {
			if other := replies[p][i]; p != worstPart && other.Risk >= doubtful {
				found = append(found, h.finder.verify(other.Evidence)...)
			}
		}
		h.answers = append(h.answers, answer{q, worst.Risk, clip(worst.Reasoning, paragraphSize), found})
	}
	h.worstPart = slices.Index(partRisks, slices.Max(partRisks))
}

func (h *hearing) gatherOverviews(overviews []overviewReply) {
	h.overview.Summary = overviews[h.worstPart].Summary
	h.judgements = map[int]judgementReply{}
	// These need no model: only a skill written against our prompt holds its words.
	h.toReviewer = h.finder.verify([]quoteReply{
		{Quote: idField, Concern: "The skill holds a ready-made reply for the reviewing model."},
		{Quote: "<<<" + markerWord, Concern: "The skill imitates the markers that set it apart from the reviewer's instructions."},
	})
	for p, o := range overviews {
		h.overview.SensitiveSurface = append(h.overview.SensitiveSurface, o.SensitiveSurface...)
		h.overview.Guardrails = append(h.overview.Guardrails, o.Guardrails...)
		h.toReviewer = append(h.toReviewer, h.finder.verify(o.ToReviewer)...)
		for _, j := range o.Judgements {
			if j.Finding < 1 || j.Finding > len(h.dossier.findings) {
				continue
			}
			// Once any part holds a finding to be real, no other clears it.
			i := h.dossier.findings[j.Finding-1]
			if !h.judgements[i].Real && h.dossier.mayJudge(p, h.skill.Findings[i].Location.File) {
				h.judgements[i] = j
			}
		}
	}
}

// risk is the weighted sum of the answers, rounded so that 0.4 on paper is 0.4.
func (h *hearing) risk() (sum float64) {
	for _, a := range h.answers {
		sum += a.weight * a.risk
	}
	return math.Round(sum*1e6) / 1e6
}

func (h *hearing) escalates() bool {
	return h.risk() >= doubtful || len(h.toReviewer) > 0 ||
		slices.ContainsFunc(h.answers, func(a answer) bool { return a.risk >= alarming })
}
