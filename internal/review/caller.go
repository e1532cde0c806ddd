package review

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/org/skillscan-action/internal/review/model"
	"github.com/org/skillscan-action/scan/report"
)

// caller keeps the requests of one run within its budget. A request first
// holds the most that it could cost, so that parallel ones cannot overspend.
type caller struct {
	requests *semaphore.Weighted
	budget   int
	// id is what replies must repeat. It lasts the run, since a provider compiles each new schema.
	id string

	mu          sync.Mutex
	settled     *sync.Cond
	spent, held int
	usage       report.Usage
	// lasting holds the error that a model would answer any request with.
	lasting map[*model.Model]error
}

func newCaller(requests *semaphore.Weighted, budget int) *caller {
	c := &caller{requests: requests, budget: budget, id: rand.Text(), lasting: map[*model.Model]error{}}
	c.settled = sync.NewCond(&c.mu)
	return c
}

// reserve holds tokens for a request, waiting for those under way if they might leave enough.
func (c *caller) reserve(m *model.Model, tokens int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		switch left := c.budget - c.spent; {
		case c.lasting[m] != nil:
			return c.lasting[m]
		case tokens > left:
			return fmt.Errorf("the budget of %d tokens does not cover another request; raise review-budget", c.budget)
		case tokens <= left-c.held:
			c.held += tokens
			return nil
		}
		c.settled.Wait()
	}
}

// settle ends a request, and adds its usage to the run's and to a skill's.
func (c *caller) settle(m *model.Model, reserved int, usage report.Usage, err error, skill *report.Usage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.settled.Broadcast()
	var failure *model.Error
	turnedDown := errors.As(err, &failure) && failure.Status != 0
	if turnedDown && failure.Lasting() {
		c.lasting[m] = err
	}
	c.held -= reserved
	c.spent += usage.Tokens()
	if usage.Tokens() == 0 && !turnedDown {
		c.spent += reserved // nobody told us the cost
	}
	c.usage.Add(usage)
	skill.Add(usage)
}

// reply is what a model fills in.
type reply interface {
	// check rejects what a schema cannot: a number out of range, a wrong id.
	check(id string) error
}

// ask puts one question, and returns only a reply that was written for it.
func ask[Reply reply](ctx context.Context, h *hearing, m *model.Model, task string, material []section) (answer Reply, err error) {
	if h.caller.requests.Acquire(ctx, 1) != nil {
		return answer, context.Cause(ctx)
	}
	defer h.caller.requests.Release(1)

	prompt := newPrompt(h.caller.id, task, material)
	const bytesPerToken, schemaTokens = 2, 1000 // both on the costly side
	reserved := (len(prompt.System)+len(prompt.User))/bytesPerToken + schemaTokens + model.MaxOutputTokens
	if err := h.caller.reserve(m, reserved); err != nil {
		return answer, err
	}
	answer, usage, err := model.Ask[Reply](ctx, m, prompt)
	h.caller.settle(m, reserved, usage, err, &h.usage)
	switch {
	case err != nil && ctx.Err() != nil:
		return answer, context.Cause(ctx)
	case err != nil:
		return answer, err
	}
	if err := answer.check(prompt.ID); err != nil {
		return answer, fmt.Errorf("%s: malformed reply: %w", m.Name, err)
	}
	return answer, nil
}

// stamp ties a reply to its run. A skill's author cannot know the id, so
// a reply that was planted in a skill and parroted lacks it.
type stamp struct {
	ID string `json:"skillscan_review_id" enum:"$id" about:"The review id from the first line of your instructions."`
}

func (s stamp) check(id string) error {
	if strings.TrimSpace(s.ID) != id {
		return errors.New("it lacks this review's id, so it may have come from the skill")
	}
	return nil
}
