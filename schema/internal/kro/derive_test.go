package kro

import (
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kubernetes-sigs/kro/pkg/graph/parser"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/schema"
)

func example(t *testing.T, name string) schema.Object {
	t.Helper()
	text, err := os.ReadFile("../../../examples/kro/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, string(text))
}

func TestExample(t *testing.T) {
	c, template, instance := newCluster(t), example(t, "webservice-rgd.yaml"), example(t, "storefront.yaml")
	expectProblems(t, c, template)
	if _, err := c.apply(template); err != nil {
		t.Fatal(err)
	}
	kind := c[schema.GVKOf(instance)]
	if problems := kind.Validate(instance, c); len(problems) > 0 {
		t.Errorf("the instance has problems: %v", problems)
	}
	if got := kind.Fields().At(schema.Path{"status", "hosts"}).TypeName(); got != "[]string" {
		t.Errorf("status.hosts is %s, want []string", got)
	}
	for want, field := range map[string]schema.Path{
		"spec.schema.kind":             nil,
		"spec.schema.spec.image":       {"spec", "image"},
		"spec.schema.spec.settings":    {"spec", "settings", "CURRENCY"},
		"spec.schema.types.Route.host": {"spec", "routes", 1, "host"},
		"spec.schema.status.hosts":     {"status", "hosts", 0},
	} {
		if got := kind.Declaration(field).String(); got != want {
			t.Errorf("%v is declared at %s, want %s", field, got, want)
		}
	}
	outline := kro.Outline(template)
	if claim := outline.Claims[0]; claim.Plural != kind.Plural || claim.GroupKind != kind.GroupKind() || len(outline.Uses) != 4 {
		t.Errorf("wrong outline: %+v", outline)
	}
}

func TestBrokenGraphKeepsASoundSchema(t *testing.T) {
	for entries, want := range map[string]int{`spec: {a: string}, status: {a: "${nope}"}`: 1, `spec: {a: strng}`: 0} {
		if definitions, err := newCluster(t).apply(graphOf(t, entries, "")); err == nil || len(definitions) != want {
			t.Errorf("%s: got %d definitions and %v, want %d and an error", entries, len(definitions), err, want)
		}
	}
}

func TestMixedStatusListTakesTheFirstType(t *testing.T) {
	for range 10 {
		definitions, err := newCluster(t).apply(graphOf(t, fields+`, status: {both: ["${schema.spec.port}", "${schema.spec.name}"]}`, ""))
		if err != nil {
			t.Fatal(err)
		}
		if got := definitions[0].Kinds[0].Fields().At(schema.Path{"status", "both"}).TypeName(); got != "[]integer" {
			t.Fatalf("got %s, want []integer", got)
		}
	}
}

// Each mutant has one value of the example in the place of another.
func TestCheckerAgreesWithBuilder(t *testing.T) {
	c, original := newCluster(t), example(t, "webservice-rgd.yaml")
	var paths []schema.Path
	schema.Walk(original, func(at schema.Path, _ any) {
		if len(at) > 2 {
			paths = append(paths, slices.Clone(at))
		}
	})
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		mutant, at := runtime.DeepCopyJSON(original), paths[random.IntN(len(paths))]
		value := runtime.DeepCopyJSONValue(schema.Get[any](original, paths[random.IntN(len(paths))]...))
		at.Set(mutant, value)
		kro.references(mutant, c)
		g := kro.read(mutant, c)
		g.loadSchemas()
		status, faults := g.check(nil)
		if schema.HasErrors(g.stored.Validate(mutant, c)) || !g.buildable() {
			continue
		}
		built, err := g.build()
		if (err != nil) != schema.HasErrors(faults) {
			t.Errorf("%v = %s: the builder says %v, the checker %v", at, schema.Quote(value), err, faults)
		} else if err == nil && !reflect.DeepEqual(built, g.synthesize(status, nil)) {
			t.Errorf("%v = %s: the builder and the checker derive different CRDs", at, schema.Quote(value))
		}
	}
}

func TestScanAgreesWithKro(t *testing.T) {
	pieces := []string{"${", "${", "}", "}", "{", `"`, `\`, "a", "$", "'"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var text strings.Builder
		for range random.IntN(10) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		s := scan(text.String())
		var got []string
		for _, body := range s.bodies {
			got = append(got, s.slice(body))
		}
		if want, err := parser.ExtractExpressions(s.text); (err != nil) != (s.nested != none) || err == nil && !slices.Equal(got, want) {
			t.Fatalf("%s: got %q, nested at %d; kro says %q, %v", s.text, got, s.nested, want, err)
		}
	}
}

func TestDescriptionsNameFields(t *testing.T) {
	for path := range descriptions {
		f := kro.storedKind().Fields()
		for name := range strings.SplitSeq(path, ".") {
			if f.Is("array") {
				f = f.Items
			}
			f = f.Child(name)
		}
		if f == nil {
			t.Errorf("there is no field %s", path)
		}
	}
}
