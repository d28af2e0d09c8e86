package crd

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/crd-ls/crd-ls/schema"
)

func widget(t testing.TB, metadata, spec string) schema.Object {
	return parse(t, "{apiVersion: example.com/v1, kind: Widget, metadata: "+metadata+", spec: "+spec+"}")
}

func TestResourceValues(t *testing.T) {
	const sizes = `{type: object, required: [min], x-kubernetes-validations: [{rule: self.min <= self.max, message: min is above max}],
		properties: {min: {type: integer}, max: {type: integer, default: 5}, tier: {type: string, enum: [basic, gold]}}}`
	const embedded = `{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}`
	for _, c := range []struct {
		name, schema, spec string
		want               []string
	}{
		{"defaults feed rules", sizes, `{min: 6, max: null}`, []string{"spec: min is above max"}},
		{"a rule that reads other fields still runs", sizes, `{min: 6, tier: gld}`,
			[]string{"spec: min is above max", `spec.tier: unsupported tier "gld"; did you mean "gold"?`}},
		{"a wrong type has no echo", sizes, `{min: {a: 1}}`, []string{"spec.min: min must be an integer, not a mapping"}},
		{"a misspelt key has no echo", sizes, `{mni: 1}`, []string{`spec.mni: unknown field "mni"; did you mean "min"?`}},
		{"anything fits an untyped open field", `{x-kubernetes-preserve-unknown-fields: true}`, `[1, {a: b}]`, nil},
		{"keys with dots", `{type: object, additionalProperties: {type: integer, minimum: 1}}`, `{a.b/c: 0}`,
			[]string{"spec[a.b/c]: invalid a.b/c 0: must be at least 1"}},
		{"pattern", `{type: string, pattern: "^a+$"}`, `b`, []string{`spec: invalid spec "b": must match '^a+$'`}},
		{"format", `{type: string, format: ipv4}`, `b`, []string{`spec: invalid spec "b": must be an IPv4 address`}},
		{"range", `{type: integer, format: int32}`, `3000000000`, []string{`spec: invalid spec 3000000000: must fit in int32`}},
		{"numeric enum", `{type: integer, enum: [1, 2]}`, `3`, []string{`spec: unsupported spec 3; use 1 or 2`}},
		{"int or string", `{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}`, `0.5`,
			[]string{"spec: spec must be an integer or a string, not the number 0.5"}},
		{"oneOf beside another fault", `{type: object, oneOf: [{required: [a]}, {required: [b]}], properties: {a: {type: string}, b: {type: string}, c: {type: string}}}`,
			`{c: 1}`, []string{`spec: spec must have exactly one of "a" or "b"`, "spec.c: c must be a string, not the integer 1"}},
		{"oneOf twice", `{type: string, oneOf: [{minLength: 1}, {maxLength: 9}]}`, `a`,
			[]string{"spec: spec fits several of its 2 allowed forms, but must fit exactly one"}},
		{"anyOf", `{type: string, anyOf: [{minLength: 3}, {pattern: x}]}`, `a`,
			[]string{`spec: spec fits none of its 2 allowed forms; for the closest: invalid spec "a": must be at least 3 characters long`}},
		{"allOf", `{type: string, allOf: [{minLength: 1}, {maxLength: 2}]}`, `abc`, []string{`spec: invalid spec "abc": must be at most 2 characters long`}},
		{"not", `{type: string, not: {enum: [root]}}`, `root`, []string{`spec: spec must not be "root"`}},
		{"set", `{type: array, x-kubernetes-list-type: set, items: {type: string}}`, `[a, a]`, []string{`spec[1]: duplicate spec[1] "a"`}},
		{"rule without a message", `{type: integer, x-kubernetes-validations: [{rule: self > 1}]}`, `1`, []string{"spec: spec must satisfy the rule self > 1"}},
		{"rule reads an absent field", `{type: object, properties: {a: {type: integer}}, x-kubernetes-validations: [{rule: self.a > 1, message: too low}]}`,
			`{}`, []string{`spec: too low (the rule reads "a", which is not set)`}},
		{"embedded manifest", embedded, `{apiVersion: 1, kind: Pod, metadata: {nmae: a, labels: {a: 1, b: true}}}`, []string{
			"spec.apiVersion: apiVersion must be a string, not the integer 1",
			"spec.metadata.labels.a: a must be a string, not the integer 1",
			"spec.metadata.labels.b: b must be a string, not the boolean true",
			`spec.metadata.nmae: unknown field "nmae"; did you mean "name"?`,
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			definition := derive(t, widgets(t, c.schema))
			expect(t, definition.Faults())
			object := widget(t, "{name: a}", c.spec)
			expect(t, definition.Kinds[0].Validate(object, nil), c.want...)
			if diff := cmp.Diff(widget(t, "{name: a}", c.spec), object); diff != "" {
				t.Errorf("Validate changed its object:\n%s", diff)
			}
		})
	}
}

func TestResourceMetadata(t *testing.T) {
	kind := derive(t, widgets(t, `{type: string}`)).Kinds[0]
	for metadata, want := range map[string][]string{
		`{generateName: a-, uid: x, resourceVersion: "1", creationTimestamp: null}`: nil,
		`null`:                                {"metadata.name"},
		`{generateName: A-}`:                  {"metadata.generateName"},
		`{name: 1}`:                           {"metadata.name"},
		`text`:                                {"metadata"},
		`{name: a, creationTimestamp: today}`: {"metadata.creationTimestamp"},
		`{name: A, labels: {a: 1, b: x y}}`:   {"metadata.labels.a", "metadata.labels.b", "metadata.name"},
	} {
		var got []string
		for _, p := range kind.Validate(widget(t, metadata, "a"), nil) {
			got = append(got, p.Path.String())
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got)\n%s", metadata, diff)
		}
	}
}

func TestDefaulted(t *testing.T) {
	kind := derive(t, widgets(t, `{type: object, properties: {size: {type: integer, default: 1}}}`)).Kinds[0]
	got := Defaulted(kind, widget(t, "{name: a}", "{extra: 1}"))
	if diff := cmp.Diff(widget(t, "{name: a}", "{size: 1}"), got); diff != "" {
		t.Error(diff)
	}
}

func TestBundled(t *testing.T) {
	kinds := Bundled([]byte(`[{"spec": {"group": "example.com", "scope": "Cluster", "names": {"kind": "Widget", "plural": "widgets"}, "versions": [
		{"name": "v0"},
		{"name": "v1", "served": true, "deprecated": true, "schema": {"openAPIV3Schema": {"type": "object"}}},
		{"name": "v2", "served": true}]}}]`))
	if len(kinds) != 2 || !kinds[0].Deprecated || kinds[0].Namespaced || kinds[0].Fields().At(schema.Path{"metadata", "name"}) == nil {
		t.Fatalf("kinds are %+v", kinds)
	}
	expect(t, kinds[0].Validate(widget(t, "{name: a, namespace: b}", "1"), nil),
		`spec: unknown field "spec"`, "warning apiVersion: example.com/v1 Widget is deprecated; use example.com/v2")
}

func BenchmarkValidResource(b *testing.B) {
	kind := derive(b, widgets(b, `{type: object, x-kubernetes-validations: [{rule: self.min <= self.max}],
		properties: {min: {type: integer}, max: {type: integer, default: 5}, tags: {type: array, items: {type: string, pattern: "^[a-z]+$"}}}}`)).Kinds[0]
	object := widget(b, "{name: a, labels: {app: a}}", "{min: 1, tags: [a, b, c]}")
	for b.Loop() {
		if problems := kind.Validate(object, nil); len(problems) > 0 {
			b.Fatal(problems)
		}
	}
}

func TestFailedRuleIsNamed(t *testing.T) {
	const properties = `type: object, properties: {a: {type: integer}, "x.y": {type: integer}, "n": {x-kubernetes-int-or-string: true},
		m: {type: object, additionalProperties: {type: integer}}}`
	for _, c := range []struct{ name, rules, spec, want string }{
		{"no message", `{rule: self.a > 0}, {rule: " self.a > 5\n"}`, `{a: 1}`, " self.a > 5\n"},
		{"message", `{rule: self.a > 0, message: too low}, {rule: self.a > 5, message: low}`, `{a: 1}`, "self.a > 5"},
		{"same message", `{rule: self.a > 0, message: low}, {rule: self.a > 5, message: low}`, `{a: 1}`, ""},
		{"same message, other reason", `{rule: self.a > 0, message: low}, {rule: self.a > 5, message: low, reason: FieldValueForbidden}`, `{a: 1}`, "self.a > 5"},
		{"fieldPath", `{rule: self.a > 0, message: low}, {rule: self.a > 5, message: low, fieldPath: .a}`, `{a: 1}`, "self.a > 5"},
		{"fieldPath with a dot", `{rule: self.a > 5, fieldPath: "['x.y']"}`, `{a: 1, x.y: 1}`, "self.a > 5"},
		{"fieldPath of an absent entry", `{rule: self.a > 5, fieldPath: ".m['k.l']"}`, `{a: 1}`, "self.a > 5"},
		{"duplicate", `{rule: self.a > 0}, {rule: self.a > 5, reason: FieldValueDuplicate}`, `{a: 1}`, "self.a > 5"},
		{"computed message", `{rule: self.a > 0}, {rule: self.a > 5, messageExpression: "'low'"}`, `{a: 1}`, "self.a > 5"},
		{"two computed messages", `{rule: self.a > 0, messageExpression: "'zero'"}, {rule: self.a > 5, messageExpression: "'low'"}`, `{a: 1}`, ""},
		{"absent field", `{rule: "true"}, {rule: "self.a > 5", fieldPath: .a, reason: FieldValueRequired}`, `{}`, "self.a > 5"},
		{"no overload", `{rule: "true"}, {rule: self.n > 5, message: low}`, `{"n": text}`, "self.n > 5"},
	} {
		t.Run(c.name, func(t *testing.T) {
			definition := derive(t, widgets(t, "{"+properties+", x-kubernetes-validations: ["+c.rules+"]}"))
			expect(t, definition.Faults())
			problems := definition.Kinds[0].Validate(widget(t, "{name: a}", c.spec), nil)
			if len(problems) != 1 || problems[0].Code != schema.CodeRuleFailed || problems[0].Rule != c.want {
				t.Errorf("got %+v, want one failure of %q", problems, c.want)
			}
		})
	}
}

func TestFailedRuleInsideListsAndMaps(t *testing.T) {
	kind := derive(t, widgets(t, `{type: array, maxItems: 9, items: {type: object, maxProperties: 9,
		additionalProperties: {type: integer, x-kubernetes-validations: [{rule: self > 1}]}}}`)).Kinds[0]
	if problems := kind.Validate(widget(t, "{name: a}", "[{a: 2}, {a.b: 1}]"), nil); len(problems) != 1 || problems[0].Rule != "self > 1" {
		t.Errorf("got %+v", problems)
	}
}

// v1beta1 needed no structural schema, nor any schema at all.
func TestLegacySchemas(t *testing.T) {
	for validation, want := range map[string][]string{
		`null`: nil,
		`{openAPIV3Schema: {id: a, properties: {spec: {minimum: 2}}}}`: {"spec: invalid spec 1: must be at least 2"},
		`{openAPIV3Schema: {properties: {spec: {$ref: "#/a"}}}}`:       {"info kind: not checked: panic: schema references not supported: #/a"},
	} {
		kind := derive(t, parse(t, `{apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition,
			spec: {group: example.com, version: v1, names: {kind: Widget}, validation: `+validation+`}}`)).Kinds[0]
		expect(t, kind.Validate(widget(t, "{name: a}", "1"), nil), want...)
	}
}
