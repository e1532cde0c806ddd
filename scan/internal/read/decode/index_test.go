package decode

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestIndexAgreesWithPatterns(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	searches := map[*regexp.Regexp]func(*index, int) int{
		regexp.MustCompile(`\d`): (*index).nextDigit, regexp.MustCompile(`[\x00-\x08\x0b-\x1f]`): (*index).nextControl,
		regexp.MustCompile(`[-\w+/]{20}`): (*index).nextBlock, regexp.MustCompile(`[^-\w+/]`): (*index).blockEnd,
	}
	words := []string{"g", "Word", "abcdefghi", "7", "_/+-", "abcdefghi", " ", "\n", "\x01", "\x1f", "~"}
	for range 300 {
		var built strings.Builder
		for range random.IntN(90) {
			built.WriteString(words[random.IntN(1+random.IntN(len(words)))])
		}
		text := built.String()
		x := newIndex(text)
		for pattern, next := range searches {
			for at := range len(text) + 1 {
				want := len(text)
				if match := pattern.FindStringIndex(text[at:]); match != nil {
					want = at + match[0]
				}
				if got := next(x, at); got != want {
					t.Fatalf("%s from %d in %q: got %d, want %d", pattern, at, text, got, want)
				}
			}
		}
		x.release()
	}
}

func TestRotatedLinkAtAnyOffset(t *testing.T) {
	for offset := range 2 * chunkSize {
		if runs := Runs(strings.Repeat(" ", offset) + "uggc://qebc.rknzcyr"); len(runs) != 1 {
			t.Errorf("at %d: got %v", offset, runs)
		}
	}
}
