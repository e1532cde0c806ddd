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
	// smallestHeap is what the runtime applies its percentage to when less is live.
	smallestHeap = 4 << 20
)

// PaceCollector keeps the garbage collector from running all the time, as it
// would in a scan, which allocates much and keeps little. A large heap is paced
// as usual, and GOGC overrides this.
func PaceCollector() {
	if os.Getenv("GOGC") == "" {
		pace(0)
	}
}

func pace(live uint64) {
	debug.SetGCPercent(max(100, int(100*headroom/max(live, smallestHeap))))
	// The next collection finds this block dead, and so calls back.
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		pace(sample[0].Value.Uint64())
	}, struct{}{})
}
