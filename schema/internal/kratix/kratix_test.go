package kratix

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/crd-ls/crd-ls/schema"
)

var kratix = New(schema.Options{})

// example reads a file of examples/kratix, after replacing a text in it.
func example(t *testing.T, file, old, replacement string) schema.Object {
	t.Helper()
	text, err := os.ReadFile("../../../examples/kratix/" + file)
	if err != nil || !strings.Contains(string(text), old) {
		t.Fatalf("no %q in %s: %v", old, file, err)
	}
	var object schema.Object
	if err := yaml.Unmarshal([]byte(strings.Replace(string(text), old, replacement, 1)), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

// verdict gives each problem as its severity, code and last key.
func verdict(kind *schema.Kind, object schema.Object) string {
	var found []string
	for _, p := range schema.Distinct(kind.Validate(object, nil)) {
		found = append(found, fmt.Sprint(p.Severity, " ", p.Code, " ", p.Path.Key()))
	}
	return strings.Join(found, ", ")
}

func TestPromise(t *testing.T) {
	const (
		spec     = "                spec:\n"
		pipeline = "      configure:\n"
	)
	for _, c := range []struct{ old, replacement, want string }{
		{"", "", ""},
		{"  workflows:\n", "  workflows:\n    config: {pipelineNamespace: a}\n", ""},
		{"  workflows:", "  workflow:", "error unknown-field workflow"},
		{"scope: Namespaced", "scope: Cluster", "error invalid-template scope"},
		{"minimum: 1", "minimum: one", "error wrong-type minimum"},
		{"minimum: 1", "minimun: 1", "warning dropped-field minimun"},
		{"minimum: 1", "Minimum: 1", ""},
		{"default: delete", "default: keep", "error invalid-schema default"},
		{spec, "                status: {type: object, properties: {url: {type: string}}}\n" + spec, "warning dropped-field status"},
		{spec, "                status: {type: array}\n" + spec, "error invalid-schema items"},
		{"served: true", "served: true\n          subresources: {scale: {specReplicasPath: .spec.a, statusReplicasPath: .status.a}}", "warning dropped-field scale"},
		{"kind: Pipeline", "kind: Job", "error invalid-template kind"},
		{"- apiVersion: platform.kratix.io/v1alpha1", "- apiVersion: v1", "error invalid-template apiVersion"},
		{pipeline, pipeline + "        - {apiVersion: platform.kratix.io/v1alpha1, kind: Pipeline, metadata: {name: render}}\n", "error duplicate-value name"},
		{"name: render", "name: " + strings.Repeat("a", 35), ""},
		{"name: render", "name: " + strings.Repeat("a", 36), "error invalid-value name"},
	} {
		if got := verdict(kratix.Kinds()[0], example(t, "promise.yaml", c.old, c.replacement)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.replacement, got, c.want)
		}
	}
}

func TestRequest(t *testing.T) {
	promise := example(t, "promise.yaml", "", "")
	definitions, err := kratix.Derive(promise, nil)
	if err != nil {
		t.Fatal(err)
	}
	kind, claim := definitions[0].Kinds[0], kratix.Outline(promise).Claims[0]
	if claim.WithVersion(claim.Versions[0]) != kind.GVK || !claim.Path.Equal(kind.Declaration(nil)) {
		t.Errorf("claimed %v, derived %v", claim, kind.GVK)
	}
	if got := schema.Get[string](promise, kind.Declaration(schema.Path{"spec", "partitions"}).Child("type")...); got != "integer" {
		t.Errorf("partitions is declared as %q", got)
	}
	for _, c := range []struct{ old, replacement, want string }{
		{"", "", ""},
		{"spec:", "status: {anything: 1}\nspec:", ""},
		{"12", "0", "error invalid-value partitions"},
		{"cleanup", "cleanUp", "error unknown-field cleanUp"},
		{"orders", strings.Repeat("a", 64), "error invalid-value name"},
	} {
		if got := verdict(kind, example(t, "topic.yaml", c.old, c.replacement)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.replacement, got, c.want)
		}
	}
}

// Whatever is put wherever, nothing panics, and a claimed kind is derived or refused.
func TestMutatedExample(t *testing.T) {
	original := example(t, "promise.yaml", "", "")
	schema.Walk(original, func(at schema.Path, _ any) {
		for _, replacement := range []any{nil, "", []any{nil}, schema.Object{}} {
			promise := runtime.DeepCopyJSON(original)
			at.Set(promise, replacement)
			problems := kratix.Kinds()[0].Validate(promise, nil)
			definitions, err := kratix.Derive(promise, nil)
			if err != nil && !schema.HasErrors(problems) || err == nil && len(definitions) < len(kratix.Outline(promise).Claims) {
				t.Errorf("%v = %v: %d definitions, error %v, problems %v", at, replacement, len(definitions), err, problems)
			}
		}
	})
}
