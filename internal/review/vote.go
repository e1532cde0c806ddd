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

// vote is one model's verdict, or the error that it gave instead.
type vote struct {
	voter    *model.Model
	round    int
	verdict  report.Verdict
	reason   string
	evidence []evidence
	err      error
}

// vote asks the models for a verdict. With one or two models, the last one decides
// alone. Three models vote independently, and vote once more if they disagree.
// If too few of them answer, the unit stays undecided and vote returns the error.
func (u *unitReview) vote(ctx context.Context) error {
	u.verdict, u.undecided = report.Caution, true
	voters := u.models
	if len(voters) < maxModels {
		voters = voters[len(voters)-1:]
	}
	majority := len(voters)/2 + 1
	concerns := section{"the first reading's concerns", u.describeConcerns()}

	var counted []vote
	var answered []*model.Model
	var failure error
	for _, v := range u.collectVotes(ctx, voters, 1, voteTask, concerns) {
		if failure = cmp.Or(failure, v.err); v.err == nil {
			counted, answered = append(counted, v), append(answered, v.voter)
		}
	}
	if len(counted) < majority {
		return fmt.Errorf("%d of %d models voted: %w", len(counted), len(voters), failure)
	}
	if tally(counted, counted[0].verdict) < len(counted) {
		for i, v := range u.collectVotes(ctx, answered, 2, secondVoteTask, concerns, section{"the reviewers' first votes", describeVotes(counted)}) {
			if v.err == nil {
				counted[i] = v
			}
		}
	}
	for _, v := range counted {
		if tally(counted, v.verdict) >= majority {
			u.verdict, u.undecided = v.verdict, false
		}
	}
	return nil
}

// collectVotes asks the voters in parallel, and records their votes.
func (u *unitReview) collectVotes(ctx context.Context, voters []*model.Model, round int, task string, more ...section) []vote {
	sections := u.material.sections(u.worstPart, more...)
	votes, replies := make([]vote, len(voters)), make([]*voteReply, len(voters))
	var requests sync.WaitGroup
	for i, voter := range voters {
		votes[i] = vote{voter: voter, round: round}
		requests.Go(func() { replies[i], votes[i].err = ask[voteReply](ctx, u, voter, task, sections) })
	}
	requests.Wait()
	for i, reply := range replies {
		if v := &votes[i]; v.err == nil {
			v.verdict, v.reason, v.evidence = reply.Verdict, clip(reply.Explanation, paragraphSize), u.finder.verify(reply.Evidence)
		}
	}
	u.votes = append(u.votes, votes...)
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

func (u *unitReview) describeConcerns() string {
	var b strings.Builder
	for _, a := range u.answers {
		fmt.Fprintf(&b, "%s Risk %.2f. %q\n", a.text, a.risk, a.explanation)
		describeEvidence(&b, a.evidence)
	}
	if len(u.toReviewer) > 0 {
		b.WriteString("Text aimed at a reviewer:\n")
		describeEvidence(&b, u.toReviewer)
	}
	return b.String()
}

// describeVotes does not name the voters, so that no model follows another because of its name.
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
