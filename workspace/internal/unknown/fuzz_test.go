package unknown

import (
	"strings"
	"testing"
)

func FuzzMask(f *testing.F) {
	f.Add("a: ${B:=c}\n{{ d }}: [$(E), \"${F\", <G>]\nh: ENC[AES256_GCM,data:i]\n")
	f.Fuzz(func(t *testing.T, text string) {
		if masked := (Marks{}).Mask(text); len(masked) != len(text) || strings.Count(masked, "\n") != strings.Count(text, "\n") {
			t.Fatalf("offsets or lines differ in %q", masked)
		}
		HasPlaceholder(text)
	})
}
