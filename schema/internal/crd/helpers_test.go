package crd

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/schema"
)

func parse(t testing.TB, text string) schema.Object {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	var object schema.Object
	if err := json.Unmarshal(encoded, &object); err != nil {
		t.Fatal(err)
	}
	return object
}

// widgets returns a CRD whose spec has the given schema.
func widgets(t testing.TB, spec string) schema.Object {
	t.Helper()
	return parse(t, fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: %s}}}}
`, spec))
}

func derive(t testing.TB, template schema.Object) *schema.Definition {
	t.Helper()
	definitions, err := New(schema.Options{}).Derive(template, nil)
	if err != nil {
		t.Fatal(err)
	}
	return definitions[0]
}

// expect compares problems with lines of "path: message", whose paths start below a CRD's schema of spec.
func expect(t *testing.T, problems []schema.Problem, want ...string) {
	t.Helper()
	var got []string
	for _, p := range problems {
		path := strings.TrimPrefix(p.Path.String(), "spec.versions[0].schema.openAPIV3Schema.properties.spec.")
		if p.Severity != schema.Error {
			path = p.Severity.String() + " " + path
		}
		got = append(got, path+": "+p.Message)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
