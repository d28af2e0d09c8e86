package flux

import (
	"strings"
	"testing"
)

func FuzzExpressions(f *testing.F) {
	f.Add(`a: ${b:=${c}} $${d} ${#e} ${f/g/h} ${i`)
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, e := range expressionsIn(text) {
			if e.Start < end || e.End > len(text) || !strings.HasPrefix(text[e.Start:e.End], "${") {
				t.Fatalf("it gives %+v, after one that ends at %d", e, end)
			}
			end = e.End
		}
	})
}
