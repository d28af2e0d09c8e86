package kro

import "testing"

func FuzzScanners(f *testing.F) {
	f.Add(`a ${b["}"]} ${{"c": ${d}}} ${e`)
	f.Add(`[]string | default=["a b"] description="c \" d" required`)
	f.Fuzz(func(t *testing.T, text string) {
		ranges := scan(text).bodies
		for _, m := range markersOf(text) {
			if ranges = append(ranges, m.Range); m.value != nil {
				ranges = append(ranges, *m.value)
			}
		}
		for _, r := range ranges {
			if r.Start < 0 || r.Start > r.End || r.End > len(text) {
				t.Fatalf("it gives the range %v", r)
			}
		}
	})
}
