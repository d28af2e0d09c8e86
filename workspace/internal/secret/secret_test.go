package secret

import (
	"fmt"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestPaths(t *testing.T) {
	for manifest, want := range map[string]string{
		"{apiVersion: v1, kind: Secret, type: a, metadata: {name: a}, data: {a: b}, dta: c}": "[data dta]",
		"{kind: Secret, metadata: {name: a, password: b}}":                                   "[metadata.password]",
		"{kind: Object, spec: {manifest: {kind: Secret, data: {a: b}}}}":                     "[spec.manifest.data]",
		"{kind: Scret, stringData: {a: b}}":                                                  "[stringData]",
		"{kind: ConfigMap, data: {a: b}}":                                                    "[]",
		"{apiVersion: aws.example/v1, kind: Secret, metadata: {}, spec: {region: a}}":        "[]",
		"{kind: Route, spec: {ref: {kind: Secret, name: a}}}":                                "[]",
	} {
		var value any
		if err := yaml.Unmarshal([]byte(manifest), &value); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(Paths(value)); got != want {
			t.Errorf("the secrets of %s are at %s, want %s", manifest, got, want)
		}
	}
}

func TestHide(t *testing.T) {
	var secrets Texts
	for _, value := range []string{"hunter2", "a", "first line\nsecond line"} {
		secrets.Add(value)
	}
	for message, want := range map[string]string{
		`"hunter2" is no "number"`:      `(hidden) is no "number"`,
		`"hunt…" is too long`:           `(hidden) is too long`,
		`bad pair x=hunter2y`:           `bad pair x=(hidden)y`,
		`cannot parse value: a`:         `cannot parse value: (hidden)`,
		`near second line`:              `near (hidden)`,
		`in first line\nsecond line`:    `in (hidden)`,
		`use '-' or '_'`:                `use '-' or '_'`,
		`invalid character 'h' in text`: `invalid character (hidden) in text`,
	} {
		if got := secrets.Hide(message); got != want {
			t.Errorf("%s becomes %s, want %s", message, got, want)
		}
	}
	if got := secrets.HideQuoted(`"a" is a hunter2`); got != "(hidden) is a (hidden)" {
		t.Errorf("with its own words the message is %s", got)
	}
	if got := secrets.Distinctive().Hide("a hunter2"); got != "a (hidden)" {
		t.Errorf("without the short secrets the message is %s", got)
	}
}
