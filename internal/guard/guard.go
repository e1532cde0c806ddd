// Package guard is `skillscan guard`: a hook that an agent runs before each tool call.
// It has no rules of its own. The scan judges the call, or the skill that the call loads.
package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/gate/policy"
	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// Guard holds the command's settings. Config, Lock and Log are paths, and each may be empty.
type Guard struct {
	Agent             Agent
	Config, Lock, Log string
}

// timeLimit is shorter than the agents' own, because they let a call through when its hook times out.
const timeLimit = 20 * time.Second

// outcome is what becomes of a call.
type outcome string

const (
	pass outcome = "pass"
	ask  outcome = "ask"
	deny outcome = "deny"
	// failed is only for the log: the guard could not judge the call, and exits 2.
	failed outcome = "error"
)

// decision is an outcome and its grounds. Secrets in its texts are masked.
type decision struct {
	outcome      outcome
	rule, reason string
	// target is the command, URL, path or name that the outcome is about.
	target string
	// skill is the skill that is being loaded, or else the latest one in the conversation.
	skill loadedSkill
}

// worse returns the stricter of two decisions, or the first if they are equal.
func (d decision) worse(other decision) decision {
	order := []outcome{pass, ask, deny}
	if slices.Index(order, other.outcome) > slices.Index(order, d.outcome) {
		return other
	}
	return d
}

// Check reads the policy and the lock file, so that a mistake shows before the hook is installed.
func (g *Guard) Check() error {
	_, policyErr := gate.Settings{Config: g.Config}.Policy()
	_, lockErr := g.readLock()
	return cmp.Or(policyErr, lockErr)
}

// Run judges one event, logs the decision, and returns the reply for the agent.
// After an error the caller must exit with code 2, which stops the call.
func (g *Guard) Run(ctx context.Context, input io.Reader) (reply []byte, err error) {
	var d decision
	e, err := g.Agent.readEvent(input)
	if err == nil {
		d, err = inTime(func() (decision, error) { return g.decide(ctx, &e) })
	}
	if err != nil {
		err = errors.New(scan.Redact(err.Error()))
		d = decision{outcome: failed, reason: err.Error()}
	}
	if err := cmp.Or(err, g.log(&e, d)); err != nil {
		return nil, err
	}
	return g.Agent.reply(e.Name, d), nil
}

// inTime gives up on work after the time limit. A context would not do, because the analysers do not watch one.
func inTime(decide func() (decision, error)) (decision, error) {
	type result struct {
		decision
		err error
	}
	done := make(chan result, 1)
	go func() {
		d, err := decide()
		done <- result{d, err}
	}()
	select {
	case r := <-done:
		return r.decision, r.err
	case <-time.After(timeLimit):
		return decision{}, fmt.Errorf("the call could not be judged in %v", timeLimit)
	}
}

func (g *Guard) decide(ctx context.Context, e *event) (decision, error) {
	r, err := g.Agent.request(e)
	if err != nil {
		return decision{}, err
	}
	rules, err := gate.Settings{Config: g.Config}.Policy()
	if err != nil {
		return decision{}, err
	}
	active, err := g.activeSkills(e.Conversation)
	if err != nil {
		return decision{}, err
	}
	ofCalls, err := judgeCalls(ctx, rules, r.calls, active)
	if err != nil {
		return decision{}, err
	}
	ofSkills, loaded, err := g.judgeSkills(ctx, rules, r)
	if err != nil {
		return decision{}, err
	}
	d := ofCalls.worse(ofSkills).worse(decision{outcome: pass})
	d.target = cmp.Or(ofCalls.target, d.target) // a command that names a skill must still show in the log
	if d.skill.Name == "" {
		d.skill = ofSkills.skill
	}
	if d.skill.Name == "" && len(active) > 0 {
		d.skill = active[len(active)-1]
	}
	switch {
	case d.outcome == ask && e.Name == g.Agent.slashEvent:
		d.outcome = pass // the user has just asked for this skill
	case d.outcome == ask && !g.Agent.canAsk:
		d.outcome, d.reason = deny, d.reason+" This needs the user's consent, and this agent's hooks cannot ask for it."
	}
	if d.outcome == deny {
		return d, nil
	}
	return d, g.activate(e.Conversation, loaded, active)
}

// judgeCalls returns the strictest decision on some calls, or the zero decision if there are none.
func judgeCalls(ctx context.Context, rules *policy.Policy, calls []scan.Call, active []loadedSkill) (worst decision, err error) {
	if len(calls) == 0 {
		return worst, nil
	}
	profile, err := profileFor(rules, ".")
	if err != nil {
		return worst, err
	}
	for _, call := range calls {
		result, err := profile.JudgeCall(ctx, call)
		if err != nil {
			return worst, err
		}
		result.Metadata.FailOn = rules.FailOn(".")
		result.Assess()
		d := fromGate(&result, "").worse(holdToLists(rules, result.Capabilities, active))
		d.target = result.Identity.Name
		worst = worst.worse(d)
	}
	return worst, nil
}

// profileFor ignores the policy's excludes: what an agent is about to use is always judged.
func profileFor(rules *policy.Policy, place string) (*scan.Profile, error) {
	if profile, err := rules.Profile(place); profile != nil || err != nil {
		return profile, err
	}
	return scan.NewProfile(scan.RuleConfig{}, scan.Limits{})
}

// fromGate turns a scan's gate into a decision. The reason is a lead-in and the finding that weighs most.
func fromGate(result *report.Skill, leadIn string) decision {
	if result.Gate == report.Pass {
		return decision{outcome: pass}
	}
	fresh := slices.DeleteFunc(slices.Clone(result.Findings), func(f report.Finding) bool { return f.Status != report.StatusNew })
	f := fresh[max(slices.IndexFunc(fresh, failsAlone), 0)]
	d := decision{outcome: ask, rule: f.ID, reason: fmt.Sprintf("%s%s (%s).", leadIn, f.Message, f.ID)}
	if view.Stops(result) {
		d.outcome = deny
	}
	return d
}

func failsAlone(f report.Finding) bool {
	return f.Blocks() || f.Has(report.TagPolicy) || f.Has(report.TagIncomplete)
}

// holdToLists denies a capability that the active skills' allow lists leave out. The guard cannot tell
// which skill a call is for, so one list that has it is enough. A skill without a list allows nothing extra.
func holdToLists(rules *policy.Policy, capabilities []report.Capability, active []loadedSkill) decision {
	for _, c := range capabilities {
		var refusing *loadedSkill
		isListed := false
		for i := range active {
			if hasList, listed := rules.At(active[i].Paths...).Lists(".", c); hasList {
				refusing, isListed = &active[i], isListed || listed
			}
		}
		if refusing != nil && !isListed {
			reason := fmt.Sprintf("The call %s %s, which the policy does not allow while the skill %s is active (%s).",
				view.Verb(c.Kind), c.Value, refusing.Name, policy.BeyondPolicyID)
			return decision{outcome: deny, rule: policy.BeyondPolicyID, reason: reason, skill: *refusing}
		}
	}
	return decision{outcome: pass}
}
