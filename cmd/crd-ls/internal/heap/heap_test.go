package heap

import "testing"

func TestGrowth(t *testing.T) {
	p := policy{floor: 40 << 20, percent: 50}
	for live, want := range map[uint64]int{0: 900, p.floor / 4: 300, p.floor: 50, 100 * p.floor: 50} {
		if got := p.growth(live); got != want {
			t.Errorf("%d live bytes may grow by %d%%, want %d%%", live, got, want)
		}
	}
}
