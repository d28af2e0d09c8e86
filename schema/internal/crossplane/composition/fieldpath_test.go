package composition

import (
	"math/rand/v2"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
)

func TestSplitAgreesWithCrossplane(t *testing.T) {
	pieces := []string{"a", "é", "0", ".", ".", "[", "]", "[0]", "[a.b]", "['a']", "[*]", `"`}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		text := ""
		for range 1 + random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		got := split(text)
		for _, s := range got {
			if key, isKey := s.step.(string); isKey && text[s.Start:s.End] != key {
				t.Fatalf("%s: the range of %q holds %q", text, key, text[s.Start:s.End])
			}
		}
		want, err := fieldpath.Parse(text)
		if err != nil {
			continue
		}
		if len(got) != len(want) {
			t.Fatalf("%s: got %v, want %v", text, got, want)
		}
		for i, segment := range want {
			var step any = segment.Field
			if segment.Type == fieldpath.SegmentIndex {
				step = int(segment.Index)
			}
			if got[i].step != step {
				t.Fatalf("%s: step %d is %v, want %v", text, i, got[i].step, step)
			}
		}
	}
}
