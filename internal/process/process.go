// Package process holds what both programs do as they start.
package process

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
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

// heapFloor is about how much may be allocated between two collections, however little is live.
const heapFloor = 48 << 20

// Main runs a program and exits with the code that it returns. An interrupt
// cancels its context, and a second one ends it at once.
func Main(run func(context.Context) int) {
	// A scan makes much garbage and keeps little, so the collector would run all
	// the time. It counts this block as live; never touched, the block takes no memory.
	ballast := make([]byte, heapFloor)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	code := run(ctx)
	runtime.KeepAlive(ballast)
	os.Exit(code)
}
