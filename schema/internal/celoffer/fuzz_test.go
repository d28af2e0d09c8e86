package celoffer

import (
	"testing"

	"github.com/crd-ls/crd-ls/schema"
)

func FuzzComplete(f *testing.F) {
	f.Add(`self.a.map(x, x.b).filter(y, has(y.`, uint16(35))
	f.Add(`oldSelf.?a.orValue([])[0].b.startsWith("`, uint16(26))
	self := &schema.Field{Properties: map[string]*schema.Field{"a": {Items: &schema.Field{Properties: map[string]*schema.Field{"b": {}}}}}}
	environment := Rule(self, self)
	f.Fuzz(func(t *testing.T, text string, at uint16) {
		environment.TypeOf(text)
		for _, offer := range environment.Complete(text, 0, min(int(at), len(text))) {
			if r := offer.Replaces; r.Start < 0 || r.Start > r.End || r.End > len(text) {
				t.Fatalf("%s replaces %v", offer.Text, r)
			}
		}
	})
}
