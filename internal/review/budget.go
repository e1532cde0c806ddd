package review

import (
	"errors"
	"fmt"
	"sync"

	"github.com/org/skillscan-action/internal/review/model"
	"github.com/org/skillscan-action/scan/report"
)

// The two ways in which a run stops before it has reviewed every unit.
var (
	errBudget    = errors.New("the token budget ran out")
	errTimeLimit = errors.New("the review reached its time limit")
)

// budget counts the tokens of one run. A request reserves its highest possible
// cost before it starts, so that parallel requests cannot overspend together.
type budget struct {
	limit int

	mu              sync.Mutex
	released        *sync.Cond
	spent, reserved int
	usage           report.Usage
	// unusable holds the error of each model that would fail every request, as with a wrong key.
	unusable map[*model.Model]error
}

func newBudget(limit int) *budget {
	b := &budget{limit: limit, unusable: map[*model.Model]error{}}
	b.released = sync.NewCond(&b.mu)
	return b
}

// highestCost estimates, on the high side, the tokens of a request and its reply.
func highestCost(prompt model.Prompt) int {
	const bytesPerToken, schemaTokens = 2, 1000
	return (len(prompt.System)+len(prompt.User))/bytesPerToken + schemaTokens + model.MaxOutputTokens
}

// check returns an error if a request of this cost can never start.
func (b *budget) check(m *model.Model, tokens int) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.checkLocked(m, tokens)
}

func (b *budget) checkLocked(m *model.Model, tokens int) error {
	if b.unusable[m] == nil && b.spent+tokens > b.limit {
		return fmt.Errorf("%w (review-budget is %d)", errBudget, b.limit)
	}
	return b.unusable[m]
}

// reserve sets tokens aside for a request. It waits for running requests if they may leave enough.
func (b *budget) reserve(m *model.Model, tokens int) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for {
		if err := b.checkLocked(m, tokens); err != nil {
			return err
		}
		if b.spent+b.reserved+tokens <= b.limit {
			b.reserved += tokens
			return nil
		}
		b.released.Wait()
	}
}

// release replaces a reservation with the real usage, which it also adds to a unit's total.
func (b *budget) release(m *model.Model, reserved int, usage report.Usage, err error, unitTotal *report.Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.released.Broadcast()
	failure, failed := errors.AsType[*model.Error](err)
	if failed && failure.Permanent {
		b.unusable[m] = err
	}
	b.reserved -= reserved
	b.spent += usage.Tokens()
	if rejected := failed && failure.Status != 0; usage.Tokens() == 0 && !rejected {
		b.spent += reserved // the provider did not report the cost, so assume the highest
	}
	b.usage.Add(usage)
	unitTotal.Add(usage)
}
