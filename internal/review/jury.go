package review

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/org/skillscan-action/internal/review/model"
	"github.com/org/skillscan-action/scan/report"
)

const majority = jurySize/2 + 1

// vote is a juror's reply, or its failure to give one.
type vote struct {
	juror    *model.Model
	round    int
	verdict  report.Verdict
	reason   string
	evidence []evidence
	err      error
}

// deliberate is the third layer. Without a full jury the last model decides
// alone, which gives a second opinion if there are two.
func (h *hearing) deliberate(ctx context.Context) error {
	concerns := section{"the first reading's concerns", h.describeConcerns()}
	if len(h.models) < jurySize {
		closing := h.poll(ctx, h.models[len(h.models)-1:], 1, voteTask, concerns)[0]
		h.verdict = closing.verdict
		return closing.err
	}

	var standing []vote
	var jurors []*model.Model
	var failure error
	for _, v := range h.poll(ctx, h.models, 1, voteTask, concerns) {
		if failure = cmp.Or(failure, v.err); v.err == nil {
			standing, jurors = append(standing, v), append(jurors, v.juror)
		}
	}
	if len(standing) < majority {
		return fmt.Errorf("only %d of %d jurors voted: %w", len(standing), jurySize, failure)
	}
	if tally(standing, standing[0].verdict) < len(standing) {
		for i, v := range h.poll(ctx, jurors, 2, secondVoteTask, concerns, section{"the jurors' first votes", describeVotes(standing)}) {
			if v.err == nil {
				standing[i] = v
			}
		}
	}
	h.verdict, h.split = report.Caution, true
	for _, v := range standing {
		if tally(standing, v.verdict) >= majority {
			h.verdict, h.split = v.verdict, false
		}
	}
	return nil
}

// poll has jurors vote at the same time, and records their votes.
func (h *hearing) poll(ctx context.Context, jurors []*model.Model, round int, task string, more ...section) []vote {
	material := h.dossier.material(h.worstPart, more...)
	votes, replies := make([]vote, len(jurors)), make([]voteReply, len(jurors))
	var polled sync.WaitGroup
	for i, juror := range jurors {
		votes[i] = vote{juror: juror, round: round}
		polled.Go(func() { replies[i], votes[i].err = ask[voteReply](ctx, h, juror, task, material) })
	}
	polled.Wait()
	for i, reply := range replies {
		if v := &votes[i]; v.err == nil {
			v.verdict, v.reason, v.evidence = reply.Verdict, clip(reply.Reason, paragraphSize), h.finder.verify(reply.Evidence)
		}
	}
	h.votes = append(h.votes, votes...)
	return votes
}

func tally(votes []vote, verdict report.Verdict) (count int) {
	for _, v := range votes {
		if v.verdict == verdict {
			count++
		}
	}
	return count
}

func (h *hearing) describeConcerns() string {
	var b strings.Builder
	for _, a := range h.answers {
		fmt.Fprintf(&b, "%s Risk %.2f. %q\n", a.text, a.risk, a.reasoning)
		describeEvidence(&b, a.evidence)
	}
	if len(h.toReviewer) > 0 {
		b.WriteString("Text aimed at a reviewer:\n")
		describeEvidence(&b, h.toReviewer)
	}
	return b.String()
}

// describeVotes leaves out who cast each, so that no juror defers to a name.
func describeVotes(votes []vote) string {
	var b strings.Builder
	for _, v := range votes {
		fmt.Fprintf(&b, "%s: %q\n", v.verdict, v.reason)
		describeEvidence(&b, v.evidence)
	}
	return b.String()
}

func describeEvidence(b *strings.Builder, found []evidence) {
	for _, e := range found {
		fmt.Fprintf(b, "- in %q: %q. %q\n", clip(e.Location.File, 200), e.Location.Snippet.Match, e.Concern)
	}
}
