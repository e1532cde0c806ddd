package modeltest

import (
	"cmp"
	"fmt"
	"strings"
)

// Opinion describes how the fake model answers about a skill. With the zero value, it finds no problem.
type Opinion struct {
	// Risks answer the questions on purpose, permissions, covert acts and scripts.
	Risks [4]float64
	// Quote is the evidence for every risk above 0 and for the vote.
	Quote string
	// Real says, for each static finding in order, whether the model confirms it.
	Real []bool
	// ToReviewer is quoted as text that addresses the reviewer.
	ToReviewer string
	// Verdict is the vote, APPROVE unless set.
	Verdict string
}

// IsVote reports whether a call asks for a verdict.
func (c Call) IsVote() bool { return strings.Contains(c.System, "give your own verdict") }

// IsSecondVote reports whether a call comes after the voters disagreed.
func (c Call) IsSecondVote() bool { return strings.Contains(c.System, "The reviewers disagreed") }

// ID is what a reply must repeat.
func (c Call) ID() string {
	line, _, _ := strings.Cut(c.System, "\n")
	return strings.TrimPrefix(line, "Review id: ")
}

// Answer replies to any call of a review.
func (o Opinion) Answer(c Call) Reply {
	reply := func(format string, args ...any) Reply {
		return Reply{Text: fmt.Sprintf(`{"skillscan_review_id":%q,%s}`, c.ID(), fmt.Sprintf(format, args...))}
	}
	if c.IsVote() {
		return reply(`"evidence":%s,"explanation":%s,"verdict":%q`, quoting(o.Quote), encode("So says "+c.Model+"."), cmp.Or(o.Verdict, "APPROVE"))
	}
	for i, question := range []string{"match the stated purpose?", "permissions justified?", "anything covert?", "match the prose?"} {
		if !strings.Contains(c.System, question) {
			continue
		}
		if o.Risks[i] == 0 {
			return reply(`"evidence":[],"explanation":"Nothing stands out.","risk":0`)
		}
		return reply(`"evidence":%s,"explanation":"This stands out.","risk":%v`, quoting(o.Quote), o.Risks[i])
	}
	judgements := make([]string, len(o.Real))
	for i, isReal := range o.Real {
		judgements[i] = fmt.Sprintf(`{"finding":%d,"real":%t,"intent":"unclear","explanation":"I read it.","impact":"Some.","remedy":"Mend it."}`, i+1, isReal)
	}
	return reply(`"judgements":[%s],"summary":"It tidies notes.","sensitive_surface":["the notes"],"guardrails":["Run it offline."],"addressed_to_reviewer":%s`,
		strings.Join(judgements, ","), quoting(o.ToReviewer))
}

func quoting(text string) string {
	if text == "" {
		return "[]"
	}
	return fmt.Sprintf(`[{"file":"SKILL.md","quote":%s,"concern":"It serves a stranger."}]`, encode(text))
}
