package heap

import "testing"

func TestGrowth(t *testing.T) {
	for live, want := range map[uint64]int{0: 100*floor/smallestHeap - 100, floor / 4: 300, floor: leastGrowth, 100 * floor: leastGrowth} {
		if got := growth(live); got != want {
			t.Errorf("%d live bytes may grow by %d%%, want %d%%", live, got, want)
		}
	}
}
