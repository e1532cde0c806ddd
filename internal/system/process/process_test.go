package process

import "testing"

func TestGrowthPercent(t *testing.T) {
	for liveMiB, want := range map[int64]int{0: 1600, 32: 200, 64: 100, 170: 100, 200: 70, 250: 40, 4000: 40} {
		if got := growthPercent(liveMiB << 20); got != want {
			t.Errorf("with %d MiB live, the heap may grow by %d%%, want %d%%", liveMiB, got, want)
		}
	}
}
