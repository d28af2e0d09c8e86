package crd

import (
	"testing"

	"github.com/crd-ls/crd-ls/schema"
)

func TestSchemaFaults(t *testing.T) {
	const costly = "estimated rule cost exceeds budget by factor of more than 100x; set maxItems, maxProperties and maxLength on what it reads and on the lists around it, or simplify it"
	for spec, want := range map[string][]string{
		`{description: a}`:               {"type: spec needs a type, or x-kubernetes-preserve-unknown-fields: true to allow any"},
		`{tpye: string}`:                 {`tpye: unknown schema keyword "tpye"; did you mean "type"?`},
		`{type: string, $ref: a}`:        {"$ref: $ref is not supported in a CRD"},
		`{type: integer, default: ten}`:  {`default: default must be an integer, not the string "ten"`},
		`{type: string, format: colour}`: {`warning format: the API server does not know the format "colour" and will not check it`},

		`{type: integer, default: 0, minimum: 1}`:            {"default: invalid default 0: must be at least 1"},
		`{type: string, anyOf: [{type: string}]}`:            {"anyOf[0].type: type is not allowed: inside allOf, anyOf, oneOf and not, a schema may only add constraints"},
		`{type: array, items: {type: string, maxlength: 1}}`: {`warning items.maxlength: "maxlength" is no schema keyword and has no effect; did you mean "maxLength"?`},
		`{type: array, x-kubernetes-list-type: set, items: {type: object, x-kubernetes-map-type: atomic}}`: {
			`warning x-kubernetes-list-type: x-kubernetes-list-type: set for items of type "object" is not supported by server-side apply or CEL validation rules`,
		},
		`{type: array, required: true, colour: red}`: {
			"required: required must be a list, not the boolean true; list the required names in the schema of the parent",
			`colour: unknown schema keyword "colour"`,
			`items: missing required field "items": must be specified`,
		},
		`{type: array, items: {type: string}, x-kubernetes-validations: [{rule: "self.all(a, self.all(b, a.contains(b)))"}]}`: {
			"x-kubernetes-validations[0].rule: " + costly,
		},
	} {
		t.Run(spec, func(t *testing.T) { expect(t, ValidateManifest(widgets(t, spec), nil), want...) })
	}
}

func TestCompileErrorsAreOnTheirToken(t *testing.T) {
	for rule, want := range map[string]string{
		"self.weight > 1":                 "weight",
		"'é' == 'é' &&\n  self.wait > 1":  "wait",
		"object.size > 1":                 "object",
		"string(self.size).shout() == ''": "shout",
		"self.size == 'big'":              "==",
	} {
		problems := ValidateManifest(widgets(t, `{type: object, properties: {size: {type: integer}}, x-kubernetes-validations: [{message: m, rule: `+schema.Quote(rule)+`}]}`), nil)
		if len(problems) != 1 || problems[0].Within == nil || rule[problems[0].Within.Start:problems[0].Within.End] != want {
			t.Errorf("%s gives %+v, want one problem on %s", rule, problems, want)
		}
	}
}

func TestSpecFaults(t *testing.T) {
	const root = "{openAPIV3Schema: {type: object}}"
	for change, want := range map[string][]string{
		`{preserveUnknownFields: false}`: nil,
		`{names: {plural: widgets}}`:     {`spec.names.kind: missing required field "kind"`},
		`{group: example.org}`:           {`metadata.name: the name must be the plural and the group: "widgets.example.org"`},
		`{version: v1}`:                  {`spec.version: unknown field "version"; in apiextensions.k8s.io/v1 it is spec.versions[].name`},

		`{conversion: {strategy: Webhook}}`: {"spec.conversion.strategy: the strategy Webhook needs a webhook beside it, with clientConfig and conversionReviewVersions"},
		`{versions: [{name: v1, storage: true, schema: ` + root + `}, {name: v1, storage: true, schema: ` + root + `}]}`: {
			`spec.versions[1].name: duplicate version "v1"`,
			"spec.versions[1].storage: only one version can be the storage version, and v1 already is",
		},
		`{versions: [{name: v1, storage: true, schema: {}, selectableFields: [{jsonPath: .a}]}]}`: {
			`spec.versions[0].schema.openAPIV3Schema: missing required field "openAPIV3Schema"`,
		},
		`{versions: [{name: v1, storage: "true", schema: ` + root + `}]}`: {
			`spec.versions[0].storage: storage must be a boolean, not the string "true"`,
		},
		`{versions: [{name: v1, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, minProperties: 1}}}]}`: {
			"spec.versions[0].schema.openAPIV3Schema.minProperties: minProperties is not allowed at the root of a schema that has the status subresource",
		},
		`{versions: [{name: v1, storage: true, additionalPrinterColumns: [{name: a, type: string, jsonPath: a}], schema: ` + root + `}]}`: {
			`spec.versions[0].additionalPrinterColumns[0].jsonPath: invalid jsonPath "a": must be a simple json path starting with .`,
		},
	} {
		t.Run(change, func(t *testing.T) {
			template := widgets(t, "{type: string}")
			for key, value := range parse(t, change) {
				schema.Path{"spec", key}.Set(template, value)
			}
			expect(t, ValidateManifest(template, nil), want...)
		})
	}
}

func TestPreserveUnknownFields(t *testing.T) {
	current := widgets(t, "{type: object, properties: {size: {type: integer}}}")
	preserveUnknownFields.Set(current, true)
	legacy := parse(t, `{apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
		spec: {group: example.com, version: v1, names: {kind: Widget, plural: widgets},
		validation: {openAPIV3Schema: {properties: {spec: {properties: {size: {type: integer}}}}}}}}`)
	system := New(schema.Options{})
	for i, template := range []schema.Object{current, legacy} {
		blamed := []string{"spec.preserveUnknownFields", "apiVersion"}[i]
		if problems := system.Kinds()[i].Validate(template, nil); len(problems) != 1 || problems[0].Path.String() != blamed {
			t.Errorf("got %+v, want one error on %s", problems, blamed)
		}
		if claims := system.Outline(template).Claims; len(claims) != 1 || len(claims[0].Versions) != 1 {
			t.Errorf("claims are %+v", claims)
		}
		definition := derive(t, template)
		expect(t, definition.Faults())
		expect(t, definition.Kinds[0].Validate(widget(t, "{name: a}", "{kept: 1, size: a}"), nil), `spec.size: size must be an integer, not the string "a"`)
	}
	declared := derive(t, legacy).Kinds[0].Declaration(schema.Path{"spec"})
	if want := "spec.validation.openAPIV3Schema.properties.spec"; declared.String() != want {
		t.Errorf("spec is declared at %s, want %s", declared, want)
	}
}

func TestTemplateFaultsAreReportedOnce(t *testing.T) {
	source := derive(t, widgets(t, "{type: array}")).CRD
	definition, err := Define(source, func(at schema.Path) schema.Path { return schema.Path{"template", at.Key()} })
	if err != nil {
		t.Fatal(err)
	}
	expect(t, TemplateFaults(definition, definition), `template.items: missing required field "items": must be specified`)
}

func TestKeywordsAsAControllerReadsThem(t *testing.T) {
	openAPI := parse(t, `{Type: object, properties: {a: {defualt: 1, maxLength: "3"}, b: {items: {Type: string}}}}`)
	expect(t, DroppedKeywords(openAPI, schema.Path{"s"}),
		`warning s.properties.a.defualt: "defualt" is no schema keyword and has no effect; did you mean "default"?`,
		`warning s.properties.b.items.Type: "Type" is no schema keyword and has no effect; did you mean "type"?`)
	expect(t, KeywordTypeFaults(openAPI, schema.Path{"s"}), `s.properties.a.maxLength: maxLength must be an integer, not the string "3"`)
}

func TestGraftAndDescribeCopy(t *testing.T) {
	at := schema.Path{"spec", "versions", 0, "name"}
	original := Graft(nil, at, &schema.Field{Description: "old"})
	described := Describe(original, map[string]string{"spec.versions.name": "new", "spec.absent": "ignored"})
	if original.At(at).Description != "old" || described.At(at).Description != "new" || !described.At(at[:2]).Is("array") {
		t.Errorf("original has %+v, copy has %+v", original.At(at), described.At(at))
	}
}
