// Package heap paces the garbage collector, unless the user has set GOGC or GOMEMLIMIT.
//
// Validation makes much garbage and keeps little, so Go's default collects a
// small heap far too often. A memory limit would mend that, but make a large
// workspace collect without end. Here the heap may always grow to a floor, and
// above it by a share of what is live.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	floor = 112 << 20
	// leastGrowth is in percent, as GOGC is.
	leastGrowth = 70
	// smallestHeap is the least that Go takes a heap to be.
	smallestHeap = 4 << 20
)

// The package imports so little that this runs before the linked systems set
// themselves up, which would otherwise take a dozen collections.
func init() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		pace(struct{}{})
	}
}

// pace sets the growth until the next collection, and has itself called after that one.
func pace(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growth(live[0].Value.Uint64() + live[1].Value.Uint64()))
	runtime.AddCleanup(new(*int), pace, struct{}{})
}

func growth(live uint64) (percent int) {
	return max(leastGrowth, int(100*floor/max(live, smallestHeap))-100)
}
