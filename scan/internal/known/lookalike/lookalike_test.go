package lookalike_test

import (
	"testing"

	"github.com/org/skillscan-action/scan/internal/known/lookalike"
)

func TestImitated(t *testing.T) {
	type verdict struct {
		original  string
		isTelling bool
	}
	for name, want := range map[string]verdict{
		"panads": {"pandas", true}, "flaskk": {"flask", true}, "c0lorama": {"colorama", true}, "nurnpy": {"numpy", true},
		"dj\u0430ngo": {"django", true}, "matplotib": {"matplotlib", false},
		"pandas": {}, "scapy": {}, "psycopg": {}, "psycopg3": {}, "cchardet": {}, "pymssql": {}, "": {},
	} {
		if original, isTelling := lookalike.Python().Imitated(name); (verdict{original, isTelling}) != want {
			t.Errorf("%q: got %q, %v, want %v", name, original, isTelling, want)
		}
	}
}

func TestOneSlip(t *testing.T) {
	for other, want := range map[string]bool{"note": true, "notess": true, "ntoes": true, "nodes": true, "notes": false, "nodse": false, "not": false, "": false} {
		if lookalike.OneSlip("notes", other) != want || lookalike.OneSlip(other, "notes") != want {
			t.Errorf("%q: want %v", other, want)
		}
	}
}
