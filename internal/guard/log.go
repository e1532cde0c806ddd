package guard

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan"
)

// record is one line of the audit log. docs/guard.md describes the fields.
type record struct {
	Time         string  `json:"time"`
	Agent        string  `json:"agent"`
	Conversation string  `json:"conversation"`
	Tool         string  `json:"tool"`
	Target       string  `json:"target"`
	Skill        string  `json:"skill"`
	Digest       string  `json:"digest"`
	Rule         string  `json:"rule"`
	Outcome      outcome `json:"outcome"`
	Reason       string  `json:"reason"`
}

// longestField is in bytes. A text is cut only after it is redacted, since half a secret would not be recognised.
const longestField = 1000

func (g *Guard) log(e *event, d decision) error {
	if g.Log == "" {
		return nil
	}
	if existing, err := os.Stat(g.Log); err == nil {
		for _, other := range []string{g.Config, g.Lock} {
			if info, err := os.Stat(other); err == nil && os.SameFile(info, existing) {
				return fmt.Errorf("%s cannot take the log: it is the policy or the lock file", g.Log)
			}
		}
	}
	clip := func(text string) string { return view.Clip(text, longestField) }
	line := record{
		Time: time.Now().UTC().Format("2006-01-02T15:04:05.000Z"), Agent: g.Agent.Name,
		Conversation: clip(scan.Redact(e.Conversation)), Tool: clip(scan.Redact(cmp.Or(e.Tool, e.Name))), Target: clip(d.target),
		Skill: clip(d.skill.Name), Digest: d.skill.Digest, Rule: d.rule, Outcome: d.outcome, Reason: clip(d.reason),
	}
	if err := appendPrivately(g.Log, encode(line, "")); err != nil {
		return fmt.Errorf("cannot write the log: %w", err)
	}
	return nil
}
