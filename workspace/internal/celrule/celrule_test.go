package celrule

import (
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
)

func TestReferences(t *testing.T) {
	type object = schema.Object
	for rule, want := range map[string]string{
		"self.ports[0].size > oldSelf.?size":    "properties.ports properties.ports.items.properties.size properties.size",
		"self.ports[self.size - 1].size":        "properties.ports properties.ports.items.properties.size properties.size",
		"self.size() > 0 && 'self.ports' != ''": "",
		"self.undeclared.size":                  "",
	} {
		size := object{"type": "integer"}
		document := object{
			"properties":               object{"size": size, "ports": object{"items": object{"properties": object{"size": size}}}},
			"x-kubernetes-validations": []any{object{"rule": rule}},
		}
		var got []string
		for _, r := range References(document) {
			if written := rule[r.Within.Start:r.Within.End]; written != r.Target.Key() {
				t.Errorf("%s: %q refers to %s", rule, written, r.Target)
			}
			got = append(got, r.Target.String())
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%s: got %q, want %q", rule, got, want)
		}
	}
}
