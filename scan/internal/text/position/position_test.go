package position

import (
	"strings"
	"testing"
)

func TestLineHashIsGitHubs(t *testing.T) {
	for _, c := range []struct {
		text   string
		offset int
		want   string
	}{
		{"", 0, "c129715d7a2bc9a3:1"},
		{" a\nb\n  \t\tc\n d", 3, "54703d4cd895b18:1"},
	} {
		x := NewIndex(c.text)
		if got := x.LineHash(x.Line(c.offset)); got != c.want {
			t.Errorf("hash at %d of %q is %s, want %s", c.offset, c.text, got, c.want)
		}
	}
}

func TestEqualLinesAreNumbered(t *testing.T) {
	x := NewIndex(strings.Repeat("the same line\n", 40))
	if got := x.LineHash(x.Line(2 * len("the same line\n"))); !strings.HasSuffix(got, ":3") {
		t.Errorf("hash of the third copy is %s", got)
	}
}

func TestColumnsCountCodePoints(t *testing.T) {
	for _, n := range []int{0, 1, 500, 5000} {
		text := "first\n" + strings.Repeat("é😀", n)
		if line, column := NewIndex(text + "x").Position(len(text)); line != 2 || column != 2*n+1 {
			t.Errorf("after %d pairs: %d:%d, want 2:%d", n, line, column, 2*n+1)
		}
	}
}
