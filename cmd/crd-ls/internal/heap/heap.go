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
	"sync/atomic"
)

// A policy lets the heap grow to floor bytes, and by at least some percent of what is live.
type policy struct{ floor, percent uint64 }

var (
	// frugal suits a server, which stays all day beside an editor.
	frugal = policy{floor: 64 << 20, percent: 35}
	// hasty suits a command that somebody waits for.
	hasty = policy{floor: 256 << 20, percent: 85}

	hurried atomic.Bool
)

// The package imports so little that this runs before the linked systems set
// themselves up, which would otherwise take a dozen collections.
func init() { paceFromNowOn(struct{}{}) }

// Hurry spends memory to save time.
func Hurry() {
	hurried.Store(true)
	pace()
}

func paceFromNowOn(struct{}) {
	pace()
	runtime.AddCleanup(new(*int), paceFromNowOn, struct{}{}) // runs after the next collection
}

func pace() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	chosen := frugal
	if hurried.Load() {
		chosen = hasty
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(chosen.growth(live[0].Value.Uint64() + live[1].Value.Uint64()))
}

// growth is in percent, as GOGC is.
func (p policy) growth(live uint64) int {
	const smallestHeap = 4 << 20 // Go takes no heap to be smaller
	return int(max(100+p.percent, 100*p.floor/max(live, smallestHeap)) - 100)
}
