package wordlist_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

func TestHasAgreesWithSplitting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list, word := rapid.StringMatching(`[ab ]{0,12}`).Draw(t, "list"), rapid.StringMatching(`[ab ]{0,3}`).Draw(t, "word")
		if got := wordlist.Has(list, word); got != slices.Contains(strings.Fields(list), word) {
			t.Fatalf("got %v", got)
		}
	})
}
