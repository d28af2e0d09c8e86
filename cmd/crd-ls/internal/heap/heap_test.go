package heap

import (
	"bytes"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestGrowth(t *testing.T) {
	p := policy{floor: 40 << 20, percent: 50}
	for live, want := range map[uint64]int{0: 900, p.floor / 4: 300, p.floor: 50, 100 * p.floor: 50} {
		if got := p.growth(live); got != want {
			t.Errorf("%d live bytes may grow by %d%%, want %d%%", live, got, want)
		}
	}
}

func TestOnlyAFullHeapIsOverdue(t *testing.T) {
	p := policy{floor: 40 << 20, percent: 100}
	if got := p.lateGrowth(10<<20, 29<<20); got <= p.growth(10<<20) {
		t.Errorf("a heap with room may grow by only %d%%", got)
	}
	if got := p.lateGrowth(10<<20, 31<<20); got != overdue {
		t.Errorf("a full heap may grow by %d%%", got)
	}
}

func TestAPauseLastsFromAnAnswerToTheNextRequest(t *testing.T) {
	for _, asksAgain := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			var paused atomic.Bool
			c := timedConnection{new(bytes.Buffer), time.AfterFunc(time.Hour, func() { paused.Store(true) })}
			if _, err := c.Write([]byte("a")); err != nil {
				t.Fatal(err)
			}
			if asksAgain {
				if _, err := c.Read(make([]byte, 1)); err != nil {
					t.Fatal(err)
				}
			}
			<-time.After(2 * quiet) // on the test's own clock
			if paused.Load() == asksAgain {
				t.Errorf("with another request: %v, a pause: %v", asksAgain, paused.Load())
			}
		})
	}
}
