package crd

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/crd-ls/crd-ls/schema"
)

// mutants returns the object with each of its values replaced by one of each type.
func mutants(object schema.Object) []schema.Object {
	var all []schema.Object
	schema.Walk(object, func(at schema.Path, _ any) {
		for _, value := range []any{nil, "", "a.b", int64(-1), 0.5, true, []any{nil}, schema.Object{"a.b": schema.Object{}}} {
			mutant := copyOf(object)
			at.Set(mutant, value)
			all = append(all, mutant)
		}
	})
	return all
}

// Nothing here is guarded, so a panic fails the test.
func TestAnyShapeGetsAVerdict(t *testing.T) {
	template := widgets(t, `{type: object, oneOf: [{required: [list]}, {not: {required: [inner]}}], properties: {
		list: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id],
			items: {type: object, properties: {id: {type: string, default: a, pattern: a}}}},
		inner: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true},
		size: {type: integer, x-kubernetes-validations: [{rule: self > 0}]}}}`)
	instance := widget(t, "{name: a, labels: {a: b}}", "{list: [{id: a}], size: 1, inner: {apiVersion: v1, kind: A, metadata: {name: a}}}")
	unchecked := func(p schema.Problem) bool { return p.Code == schema.CodeInternalError }

	system := New(schema.Options{})
	for _, mutant := range mutants(template) {
		system.Outline(mutant)
		if problems := ValidateManifest(mutant, nil); slices.ContainsFunc(problems, unchecked) {
			t.Errorf("%v gives %+v", mutant, problems)
		}
		definitions, _ := system.Derive(mutant, nil)
		for _, definition := range definitions {
			for _, kind := range definition.Kinds {
				if !schema.HasErrors(definition.Faults()) {
					kind.Validate(instance, nil)
				}
			}
		}
	}

	kind := derive(t, template).Kinds[0]
	expect(t, kind.Validate(instance, nil))
	for _, mutant := range mutants(instance) {
		problems := kind.Validate(mutant, nil)
		if diff := cmp.Diff(problems, kind.Validate(mutant, nil)); diff != "" || slices.ContainsFunc(problems, unchecked) {
			t.Errorf("%v gives %+v, and then\n%s", mutant, problems, diff)
		}
	}
}
