package crd

import (
	"fmt"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cost"
)

func listOf(n int, item string) string { return "[" + strings.Repeat(item+", ", n) + "]" }

func numbered(n int, format string) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintf(&all, format+", ", i)
	}
	return all.String()
}

// nestedDefaults expands to 10 to the power of depth objects.
func nestedDefaults(depth int) string {
	s := "{type: object}"
	for range depth {
		s = fmt.Sprintf("{type: object, properties: {list: {type: array, default: %s, items: %s}}}", listOf(10, "{}"), s)
	}
	return s
}

// expectLimit checks for nothing but one warning with the given text, or for no problem if that is empty.
func expectLimit(t *testing.T, problems []schema.Problem, want string) {
	t.Helper()
	if want == "" {
		expect(t, problems)
	} else if len(problems) != 1 || problems[0].Code != schema.CodeLimitExceeded || problems[0].Severity != schema.Warning || !strings.Contains(problems[0].Message, want) {
		t.Errorf("got %d problems, first %+v; want one warning with %q", len(problems), problems[:min(len(problems), 1)], want)
	}
}

func TestLimits(t *testing.T) {
	rule := func(expression string) string {
		return fmt.Sprintf("{type: string, maxLength: 30, x-kubernetes-validations: [{rule: %q}]}", expression)
	}
	itemsWithDefault := "{type: array, items: {type: object, properties: {a: {x-kubernetes-preserve-unknown-fields: true, default: %s}}}}"
	demanding := "items: {type: object, required: [" + numbered(200, "k%d") + "]}"
	for _, c := range []struct{ name, schema, spec, ofCRD, ofObject string }{
		{"few nested defaults", nestedDefaults(3), "{}", "", ""},
		{"nested defaults", nestedDefaults(30), "{}", "an object that gets it is not checked", "defaults would add"},
		{"nested defaults that are not used", nestedDefaults(8), "{list: []}", "an object that gets it is not checked", ""},
		{"items times a list", fmt.Sprintf(itemsWithDefault, listOf(1000, "1")), listOf(1000, "{}"), "", "defaults would add"},
		{"items times a string", fmt.Sprintf(itemsWithDefault, strings.Repeat("a", 10_000)), listOf(1000, "{}"), "", "defaults would add"},
		{"null items", "{type: array, items: {type: array, items: {type: integer}, default: " + listOf(1000, "1") + "}}", listOf(1000, "null"), "", "defaults would add"},
		{"map values", "{type: object, additionalProperties: " + nestedDefaults(4) + "}", "{" + numbered(20, "k%d: {}") + "}", "", "defaults would add"},
		{"types that double", rule("[1]" + strings.Repeat(".map(x, {x: x})", 30) + ".size() > 0"), "a", "its CEL", "its CEL"},
		{"many rules", "{type: object, properties: {" + numbered(cost.MaxCEL+1, "k%d: "+rule("true")) + "}}", "{}", "its CEL", "its CEL"},
		{"patterns", "{type: object, properties: {" + numbered(4, `k%d: {type: string, pattern: "(`+strings.Repeat("a", 1000)+`){1000}"}`) + "}}", "{}", "its patterns", "its patterns"},
		{"a quantity in the object", rule("isQuantity(self)"), `"1e-999999999"`, "", "exponent"},
		{"a quantity in the rule", rule("isQuantity('1e-999999999')"), "a", "exponent", "exponent"},
		{"a hash that is no quantity", rule("self != ''"), `"1e999999999"`, "", ""},
		{"errors", "{type: array, " + demanding + "}", listOf(1000, "{}"), "", "breaks its schema"},
		{"errors in a default", "{type: array, default: " + listOf(100, "{}") + ", " + demanding + "}", "[]", "this default breaks", ""},
		{"alternatives", "{type: array, items: {type: string, anyOf: " + listOf(1000, "{}") + "}}", listOf(1000, "a"), "", "tried against"},
	} {
		t.Run(c.name, func(t *testing.T) {
			definition := derive(t, widgets(t, c.schema))
			// An imported CRD is used without being validated.
			object := widget(t, "{name: a}", c.spec)
			expectLimit(t, definition.Kinds[0].Validate(object, nil), c.ofObject)
			if size := sizeOf(Defaulted(definition.Kinds[0], object)); size > maxDefaults {
				t.Errorf("the stored object has %d values", size)
			}
			expectLimit(t, definition.Faults(), c.ofCRD)
		})
	}
}

func TestDefaultsAreMeasuredAsUpstreamAppliesThem(t *testing.T) {
	definition := derive(t, widgets(t, nestedDefaults(3)))
	sizes := new(measurement).add(definition.CRD.Spec.Versions[0].Schema.OpenAPIV3Schema, nil, 0)
	for _, spec := range []string{"{}", "{list: []}", "{list: [{}, {list: [{}]}]}"} {
		object := widget(t, "{name: a}", spec)
		if got, want := sizes.added(object), sizeOf(Defaulted(definition.Kinds[0], object))-sizeOf(object); got != want {
			t.Errorf("%s: measured %d values, and upstream adds %d", spec, got, want)
		}
	}
}

// Upstream alone takes quadratic time over these.
func TestEveryOneOfManyErrorsIsFound(t *testing.T) {
	for _, c := range []struct {
		items, item string
		n           int
	}{
		{"{type: string}", "1", 50_000},
		{"{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}", "{apiVersion: v1, kind: A, metadata: {name: 1}}", 5000},
	} {
		kind := derive(t, widgets(t, "{type: array, items: "+c.items+"}")).Kinds[0]
		if got := len(kind.Validate(widget(t, "{name: a}", listOf(c.n, c.item)), nil)); got != c.n {
			t.Errorf("%s: got %d problems, want %d", c.item, got, c.n)
		}
	}
}
