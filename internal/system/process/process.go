// Package process holds what both programs do as they start.
package process

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// version is set by the linker in a release.
var version string

// Version names this build.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}

const (
	// headroom is the least that may be allocated between two collections.
	headroom = 64 << 20
	// largeHeap is the size at which saving memory starts to matter more than saving time.
	// A scan of 50,000 skills keeps over 200 MiB live at times, and should fit in 400 MB.
	largeHeap = 340 << 20
	// leastPercent is how much any heap may grow between two collections, so that their cost stays in proportion to the work.
	leastPercent = 40
	// smallestHeap is the size that the runtime assumes for any smaller heap when it applies the percentage.
	smallestHeap = 4 << 20
)

// PaceCollector makes the garbage collector wait for at least 64 MiB of new allocations.
// A scan allocates much and keeps little, so with Go's default the collector would run all the time.
// A large heap is collected sooner than by default. Setting GOGC turns all of this off.
func PaceCollector() {
	if os.Getenv("GOGC") == "" {
		pace(0)
	}
}

// growthPercent returns how much the heap may grow before the next collection. Go's default is 100.
func growthPercent(live int64) int {
	live = max(live, smallestHeap)
	growth := max(headroom, min(live, largeHeap-live))
	return max(leastPercent, int(100*growth/live))
}

func pace(live uint64) {
	debug.SetGCPercent(growthPercent(int64(live)))
	// Nothing refers to this block, so the next collection frees it and calls the function.
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		pace(sample[0].Value.Uint64())
	}, struct{}{})
}
