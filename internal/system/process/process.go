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
	// smallestHeap is the size that the runtime assumes for any smaller heap when it applies the percentage.
	smallestHeap = 4 << 20
)

// PaceCollector makes the garbage collector wait for at least 64 MiB of new allocations.
// A scan allocates much and keeps little, so with Go's default the collector would run all the time.
// It changes nothing once more than 64 MiB is live, or if GOGC is set.
func PaceCollector() {
	if os.Getenv("GOGC") == "" {
		pace(0)
	}
}

func pace(live uint64) {
	debug.SetGCPercent(max(100, int(100*headroom/max(live, smallestHeap))))
	// Nothing refers to this block, so the next collection frees it and calls the function.
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		pace(sample[0].Value.Uint64())
	}, struct{}{})
}
