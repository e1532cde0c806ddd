package process

import "testing"

func TestPacing(t *testing.T) {
	for _, c := range []struct {
		liveMiB  int64
		percent  int
		limitMiB int64
	}{{0, 1600, 350}, {8, 800, 350}, {64, 400, 350}, {200, 400, 350}, {4000, 400, 6000}} {
		if percent, limit := pacing(c.liveMiB << 20); percent != c.percent || limit != c.limitMiB<<20 {
			t.Errorf("with %d MiB live: got %d%% and %d MiB, want %d%% and %d MiB", c.liveMiB, percent, limit>>20, c.percent, c.limitMiB)
		}
	}
}
