package index

import (
	"reflect"
	"strings"
	"testing"
)

func TestPackingLosesOnlyPaths(t *testing.T) {
	full := &Links{
		Namespace: "shop", Makes: []string{"a", ""},
		Uses:    []Use{{Kind: "Secret", Namespace: "other", Name: strings.Repeat("n", 300), Labels: []string{"a=b"}, Sort: Port, Part: "http", Optional: true, Quiet: true}, {Quiet: true}},
		Targets: []Target{{Kind: "Service", Name: "web", Keys: []string{"k"}, Ports: []string{"80", "http"}, Labels: []string{"c=d"}, Open: true}, {}},
	}
	for _, whole := range []any{*full, full.Uses[0], full.Targets[0]} {
		for field, value := range reflect.ValueOf(whole).Fields() {
			if value.IsZero() && !strings.HasSuffix(field.Name, "At") {
				t.Errorf("the test does not set %s", field.Name)
			}
		}
	}
	for _, links := range []*Links{full, {}} {
		if packed := links.Pack(); packed == "" || !reflect.DeepEqual(packed.Unpack(), links) {
			t.Errorf("%+v came back as %+v", links, packed.Unpack())
		}
	}
}
