package prefilter

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "400")
	os.Exit(m.Run())
}

// unfiltered is what Find must equal: every pattern run on every line.
func unfiltered(patterns []string, text string) (matches []Match) {
	for i, pattern := range patterns {
		re, start := regexp.MustCompile(pattern), 0
		for line := range strings.SplitSeq(text, "\n") {
			for _, at := range re.FindAllStringIndex(line, -1) {
				if at[0] < at[1] {
					matches = append(matches, Match{i, start + at[0], start + at[1]})
				}
			}
			start += len(line) + 1
		}
	}
	return matches
}

func found(t rapid.TB, patterns []string, text string) []Match {
	set, err := New(patterns)
	if err != nil {
		t.Fatal(err)
	}
	matches := set.Find(text, NewSieve(NewWords([]string{"tmp"}), set.Words()).Sift(text))
	slices.SortStableFunc(matches, func(a, b Match) int { return a.Pattern - b.Pattern })
	return matches
}

func expression(depth int) *rapid.Generator[string] {
	atom := rapid.SampledFrom([]string{"curl", "Tmp", "ab", "x", "-d ", "é", "пароль", "密码", "[ab]", "[0-2]", `\s`, `\w`, ".", `\b`, "^", "$"})
	if depth == 0 {
		return atom
	}
	return rapid.Custom(func(t *rapid.T) string {
		parts := rapid.SliceOfN(rapid.OneOf(atom, expression(depth-1)), 1, 4).Draw(t, "parts")
		return rapid.SampledFrom([]string{"(?:", "(?i:", "("}).Draw(t, "group") +
			strings.Join(parts, rapid.SampledFrom([]string{"", "", "|"}).Draw(t, "join")) + ")" +
			rapid.SampledFrom([]string{"", "", "", "?", "+", "*", "{2,3}"}).Draw(t, "repeat")
	})
}

func TestLosesNoMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		patterns := rapid.SliceOfN(expression(3), 1, 4).Draw(t, "patterns")
		pieces := []*rapid.Generator[string]{rapid.SampledFrom([]string{"\n", " ", "CURL", "cur", "É", "ПАРОЛЬ", "a"})}
		for _, pattern := range patterns {
			if !strings.ContainsAny(pattern, `^$`) && !strings.Contains(pattern, `\b`) {
				pieces = append(pieces, rapid.StringMatching(pattern))
			}
		}
		text := strings.Join(rapid.SliceOfN(rapid.OneOf(pieces...), 0, 8).Draw(t, "text"), "")
		if got, want := found(t, patterns, text), unfiltered(patterns, text); len(text) <= Reach && !slices.Equal(got, want) {
			t.Fatalf("found %v, want %v", got, want)
		}
	})
}

func TestWordsFindsEveryOccurrenceOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		literals := rapid.SliceOfN(rapid.StringMatching(`[ab@]{3,6}`), 1, 5).Draw(t, "literals")
		text := rapid.StringMatching("[abAB@`]{0,30}").Draw(t, "text")
		got := map[[2]int]int{}
		NewWords(literals).Find(text, func(literal, start int) { got[[2]int{literal, start}]++ })
		for i, literal := range literals {
			for start := range len(text) {
				if n := got[[2]int{i, start}]; n > 1 || (n == 1) != strings.HasPrefix(strings.ToLower(text[start:]), literal) {
					t.Fatalf("%q found %d times at %d", literal, n, start)
				}
			}
		}
	})
}

func TestFindsAHitJustPastAWindow(t *testing.T) {
	for length := Reach; length < Reach+16; length++ {
		text := "key" + strings.Repeat("z", length) + "\nkey"
		if got := found(t, []string{"key$"}, text); len(got) != 1 {
			t.Errorf("after %d bytes: found %v", length, got)
		}
	}
}

func TestLosesNoMatchInALongLine(t *testing.T) {
	patterns := []string{`\bcurl .{0,900}\| sh\b`, `^wget`, `key$`}
	rapid.Check(t, func(t *rapid.T) {
		piece := rapid.OneOf(
			rapid.SampledFrom([]string{"curl ", "| sh ", "wget", "key", "\n"}),
			rapid.Map(rapid.IntRange(1, 2*Reach), func(n int) string { return strings.Repeat("z", n) + " " }))
		text := strings.Join(rapid.SliceOfN(piece, 0, 12).Draw(t, "text"), "")
		if got, want := found(t, patterns, text), unfiltered(patterns, text); !slices.Equal(got, want) {
			t.Fatalf("found %v, want %v", got, want)
		}
	})
}

func TestOnlyPatternsWithoutALiteralRunEverywhere(t *testing.T) {
	set, err := New([]string{`(?i)ignore\s+(all|any)`, `\d{16}`, `(foo|b)ar`, `ab|\w+`})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(set.unfiltered, []int{1, 3}) {
		t.Errorf("unfiltered patterns are %v, want [1 3]", set.unfiltered)
	}
}
