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
	// modestMemory is what the process tries to stay within. A scan of 50,000 skills should fit in 400 MB.
	modestMemory = 350 << 20
	// smallestHeap is the size that the runtime assumes for any smaller heap when it applies the percentage.
	smallestHeap = 4 << 20
)

// PaceCollector makes the garbage collector wait for 64 MiB of new allocations, or four times the live heap if that is more.
// A scan allocates much and keeps little, so with Go's default the collector would run all the time.
// It also sets a soft memory limit, so a large heap is collected sooner. Setting GOGC or GOMEMLIMIT turns all of this off.
func PaceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		pace(0)
	}
}

// pacing returns how much the heap may grow before the next collection, and the soft limit on all memory.
// The limit rises with the live heap, so that the collector's cost stays in proportion to the work.
func pacing(live int64) (growthPercent int, limit int64) {
	live = max(live, smallestHeap)
	return int(100 * max(headroom, 4*live) / live), max(modestMemory, live*3/2)
}

func pace(live uint64) {
	growthPercent, limit := pacing(int64(live))
	debug.SetGCPercent(growthPercent)
	debug.SetMemoryLimit(limit)
	// Nothing refers to this block, so the next collection frees it and calls the function.
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		pace(sample[0].Value.Uint64())
	}, struct{}{})
}
