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
	"time"
)

// A policy lets the heap grow to floor bytes, and by at least some percent of what is live.
type policy struct{ floor, percent uint64 }

var (
	// frugal suits a server, which stays all day beside an editor.
	frugal = policy{floor: 48 << 20, percent: 20}
	// shortLived suits a worker, which keeps little and ends when it is idle.
	shortLived = policy{floor: 128 << 20, percent: 100}
	// hasty suits a command that somebody waits for.
	hasty = policy{floor: 208 << 20, percent: 90}

	hurried atomic.Bool
)

// The package imports so little that this runs before the linked systems set
// themselves up, which would otherwise take a dozen collections.
func init() {
	runtime.MemProfileRate = 0 // a linked package imports pprof, which switches the sampling on
	paceFromNowOn(struct{}{})
}

func paceFromNowOn(struct{}) {
	if isTunedByUser() || hurried.Load() {
		return
	}
	pace := frugal
	if len(os.Args) == 2 && os.Args[1] == "worker" {
		pace = shortLived
	}
	debug.SetGCPercent(pace.growth(read().live))
	runtime.AddCleanup(new(*int), paceFromNowOn, struct{}{}) // runs after the next collection
}

func isTunedByUser() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }

// Hurry spends memory to save time, for the rest of the process.
func Hurry() {
	if !isTunedByUser() && !hurried.Swap(true) {
		go collectLate()
	}
}

// collectLate starts each collection only when the heap is full, so that all goroutines stop to help. Go would start
// early and work beside them, which is smoother but slows every write and keeps all that is allocated meanwhile.
func collectLate() {
	last, percent := read(), 0
	for tick := time.Tick(3 * time.Millisecond); ; <-tick {
		now := read()
		if now.cycles != last.cycles {
			last = now
		}
		if wanted := hasty.lateGrowth(now.live, now.allocated-last.allocated); wanted != percent { // setting it stops the world
			percent = wanted
			debug.SetGCPercent(percent)
		}
	}
}

// A state has sizes in bytes. live is as of the last collection.
type state struct{ live, allocated, cycles uint64 }

func read() state {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/globals:bytes"}, {Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(samples)
	return state{samples[0].Value.Uint64() + samples[1].Value.Uint64(), samples[2].Value.Uint64(), samples[3].Value.Uint64()}
}

// smallestHeap is the least that Go takes a heap to be.
const smallestHeap = 4 << 20

// growth is in percent, as GOGC is.
func (p policy) growth(live uint64) int {
	return int(max(100+p.percent, 100*p.floor/max(live, smallestHeap)) - 100)
}

// overdue is a growth that a full heap is well past.
const overdue = 50

// lateGrowth holds a collection off until the heap has grown as far as it may. It has a bound, in case the next look is late.
func (p policy) lateGrowth(live, grown uint64) int {
	growth := p.growth(live)
	if grown > max(live, smallestHeap)*uint64(growth)/100 {
		return overdue
	}
	return 2 * growth
}
