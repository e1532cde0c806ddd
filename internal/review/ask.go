package review

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/org/skillscan-action/internal/review/model"
)

// run is what the units of one Run share.
type run struct {
	models   []*model.Model
	requests *semaphore.Weighted
	budget   *budget
	// id is the random word that every reply must repeat. It is the same for the
	// whole run, because it is part of the schema and providers compile each new schema.
	id string
}

// reply is a struct that a model fills in.
type reply interface {
	// check finds the faults that a schema cannot, such as a number out of range.
	check(id string) error
}

// ask sends one request about a unit, within the run's limits, and returns the checked reply.
func ask[Reply reply](ctx context.Context, u *unitReview, m *model.Model, task string, sections []section) (*Reply, error) {
	if u.requests.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	defer u.requests.Release(1)

	prompt := newPrompt(u.id, task, sections)
	cost := highestCost(prompt)
	if err := u.budget.reserve(m, cost); err != nil {
		return nil, err
	}
	answer, usage, err := model.Ask[Reply](ctx, m, prompt)
	u.budget.release(m, cost, usage, err, &u.usage)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, err
	}
	if err := answer.check(prompt.ID); err != nil {
		return nil, fmt.Errorf("%s: malformed reply: %w", m.Name, err)
	}
	return &answer, nil
}

// reviewID is part of every reply. An author can plant a ready-made reply in a
// file for the model to copy, but cannot know the run's id.
type reviewID struct {
	ID string `json:"skillscan_review_id" enum:"$id" about:"The review id from the first line of your instructions."`
}

func (r reviewID) check(id string) error {
	if !strings.EqualFold(strings.TrimSpace(r.ID), id) {
		return errors.New("it lacks this review's id, so the model may have copied it from the reviewed files")
	}
	return nil
}
