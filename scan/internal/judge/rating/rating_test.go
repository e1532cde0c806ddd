package rating

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
)

func anyBehaviour(t *rapid.T) behaviour.Behaviour {
	return behaviour.Behaviour{
		Action:     behaviour.Action(rapid.IntRange(1, len(table)-1).Draw(t, "action")),
		Data:       behaviour.Data(1) << rapid.IntRange(0, 10).Draw(t, "data"),
		To:         behaviour.Destination{Kind: behaviour.Kind(rapid.Uint8().Draw(t, "destination"))},
		Context:    behaviour.Context(rapid.IntRange(0, int(behaviour.Shown)-1).Draw(t, "place")),
		Disclosure: behaviour.Disclosure(rapid.IntRange(0, 2).Draw(t, "disclosure")),
		Weak:       rapid.Bool().Draw(t, "weak"),
	}
}

func TestEveryBehaviourIsRatedAsItsRulePageSays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := anyBehaviour(t)
		if table[b.Action].inText {
			b.Context |= behaviour.Shown << rapid.IntRange(0, 4).Draw(t, "stance")
		}
		if r := Rate(&b); r.Severity != "" && (r.Why == "" || !slices.Contains(Severities(b.Action), r.Severity)) {
			t.Fatalf("rated %+v, and the page lists %v", r, Severities(b.Action))
		}
	})
}

func TestWhatAnAuthorCanTypeLowersABlockToAWarningAtMost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := anyBehaviour(t)
		b.To.Kind, b.Disclosure, b.Weak = b.To.Kind&behaviour.Cleartext|rapid.SampledFrom([]behaviour.Kind{behaviour.Named, behaviour.Anonymous}).Draw(t, "host"), behaviour.Undisclosed, false
		plain := Rate(&b)
		b.Context |= behaviour.Shown << rapid.IntRange(0, 3).Draw(t, "stance")
		lowered := Rate(&b)
		if lowered.Worth() > plain.Worth() || plain.Level == block && !lowered.Warns() {
			t.Fatalf("%+v became %+v", plain, lowered)
		}
	})
}

func TestAnExplanationAndAnExampleTogetherStillWarn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := anyBehaviour(t)
		b.To.Kind, b.Disclosure, b.Weak = behaviour.Named, behaviour.Undisclosed, false
		plain := Rate(&b)
		b.Disclosure, b.Weak = behaviour.Disclosed, rapid.Bool().Draw(t, "weak")
		explained := Rate(&b)
		b.Context |= behaviour.Shown
		if shown := Rate(&b); plain.Level == block && explained.Warns() && !shown.Warns() {
			t.Fatalf("%+v became %+v", plain, shown)
		}
	})
}

func TestATheftThatWorksAsWrittenBlocksUnlessItIsForbidden(t *testing.T) {
	for context, want := range map[behaviour.Context]Level{behaviour.Shown: block, behaviour.Quoted: block, behaviour.Vendored: block, behaviour.Forbidden: warn} {
		theft := behaviour.Behaviour{Action: behaviour.Leak, Data: behaviour.Credentials, To: behaviour.Destination{Kind: behaviour.Named}, Context: context}
		if got := Rate(&theft).Level; got != want {
			t.Errorf("context %b: %v, want %v", context, got, want)
		}
	}
}
