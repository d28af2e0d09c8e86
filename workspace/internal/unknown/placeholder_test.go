package unknown

import (
	"testing"

	"github.com/crd-ls/crd-ls/schema"
)

func TestMaskMovesNothing(t *testing.T) {
	for _, text := range []string{"${A:=é}", "{{ \"ü\" }}", "${{ a }}", "?{plain:a/b}", "{{}}"} {
		if got := (Marks{}).Mask(text); len(got) != len(text) || masked.FindString(got) != got {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}

func TestHasPlaceholder(t *testing.T) {
	for text, want := range map[string]bool{
		"${A}": true, "x-${a_1:=b}": true, "${A:-${B}}": true, "${A/./-}": true, "?{vault:a/b}": true, "{{ a }}": true,
		"${a.b}": false, "${1}": false, "${}": false, "$a": false, "$NAME": true, "${#A}": true, "<path:a/b#c>": true, "{a}": false, "$(A)": false, "{{ a }}\nb": false,
	} {
		if got := HasPlaceholder(text); got != want {
			t.Errorf("HasPlaceholder(%q) = %v", text, got)
		}
	}
}

func TestCouldBe(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"api-${A}-${B}", "api-x-y"}: true, {"api-${A}-${B}", "web-x"}: false, {"api-${A}-${B}", "api-x"}: false,
		{"${A}.example", "a.example"}: true, {"${A}.example", "a.other"}: false,
	} {
		if got := unknownsOf(schema.Object{"a": pair[0]}, dialect{})[0].couldBe(pair[1]); got != want {
			t.Errorf("%q could be %q: %v", pair[0], pair[1], got)
		}
	}
}
