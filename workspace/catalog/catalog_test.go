package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/config"
)

var widget = schema.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}

func parse(t *testing.T, text string) schema.Object {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(text, "OPEN", preserveUnknown+": true")))
	if err != nil {
		t.Fatal(err)
	}
	var object schema.Object
	if err := json.Unmarshal(encoded, &object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestKindOf(t *testing.T) {
	for _, c := range []struct{ path, document, want string }{
		{"a/example.com/widget_v1.json", `{type: object}`, "widget"},
		{"example.com/widget_v1.json", `{type: object, description: A Widget turns.}`, "Widget"},
		{"example.com/widget_v1.json", `{properties: {kind: {enum: [WIDGET]}}}`, "WIDGET"},
		{"any.json", `{type: object, ` + gvkKeyword + `: [{group: example.com, version: v1, kind: Widget}]}`, "Widget"},
		{"schemas/widget_v1.json", `{type: object}`, ""},
		{"example.com/widget_v1.json", `{name: no schema}`, ""},
	} {
		gvk, ok := KindOf(c.path, parse(t, c.document))
		if ok != (c.want != "") || ok && gvk != widget.GroupVersion().WithKind(c.want) {
			t.Errorf("%s with %s is %v, %t; want kind %q", c.path, c.document, gvk, ok, c.want)
		}
	}
}

func TestFromJSONSchema(t *testing.T) {
	for in, want := range map[string]string{
		`{type: object}`: `{type: object, OPEN}`,
		`{type: array}`:  `{type: array, items: {OPEN}}`,

		`{oneOf: [{type: string}, {type: integer}]}`:          `{` + intOrString + `: true}`,
		`{type: [string, "null"], const: a, examples: [a]}`:   `{type: string, enum: [a]}`,
		`{type: array, items: {type: [string, "null"]}}`:      `{type: array, items: {type: string, nullable: true}}`,
		`{type: [string, boolean]}`:                           `{OPEN}`,
		`{type: number, exclusiveMinimum: 1, default: a}`:     `{type: number, minimum: 1, exclusiveMinimum: true}`,
		`{type: string, pattern: "(?!a)"}`:                    `{type: string}`,
		`{type: string, anyOf: [{format: ipv4}, {$ref: x}]}`:  `{type: string}`,
		`{$ref: "#/definitions/tree"}`:                        `{type: object, properties: {child: {OPEN}}}`,
		`{$ref: "https://example.com/other.json"}`:            `{OPEN}`,
		`{type: object, additionalProperties: {type: array}}`: `{type: object, additionalProperties: {type: array, items: {OPEN}}}`,

		// Catalogs close every node that has properties, whatever else it says.
		`{type: object, OPEN, additionalProperties: false, properties: {a: {type: string}, additionalProperties: false}}`:                   `{type: object, OPEN, properties: {a: {type: string}}}`,
		`{type: object, additionalProperties: false, properties: {a: {}}, not: {additionalProperties: false, properties: {a: {const: 1}}}}`: `{type: object, properties: {a: {OPEN}}, not: {properties: {a: {enum: [1]}}}}`,
	} {
		document := parse(t, `{type: object, properties: {spec: `+in+`},
			definitions: {tree: {type: object, additionalProperties: false, properties: {child: {$ref: "#/definitions/tree"}}}}}`)
		crd, _ := FromJSONSchema("example.com/widget_v1.json", document)
		root := schema.Get[schema.Object](crd, "spec", "versions", 0, "schema", "openAPIV3Schema")
		if diff := cmp.Diff(parse(t, `{type: object, properties: {status: {OPEN}, spec: `+want+`}}`), root); diff != "" {
			t.Errorf("%s (-want +got)\n%s", in, diff)
		}
	}
}

func TestReferencesCannotExplode(t *testing.T) {
	definitions := schema.Object{}
	for i := range 60 {
		next := schema.Object{"$ref": fmt.Sprint("#/definitions/d", i+1)}
		definitions[fmt.Sprint("d", i)] = schema.Object{"type": "object", "properties": schema.Object{"a": next, "b": next}}
	}
	crd, _ := FromJSONSchema("example.com/widget_v1.json", schema.Object{"$ref": "#/definitions/d0", "definitions": definitions})
	values := 0
	schema.Walk(crd, func(schema.Path, any) { values++ })
	if values < 100 || values > 10*maxReferencedNodes {
		t.Errorf("the CRD has %d values", values)
	}
}

func TestToJSONSchema(t *testing.T) {
	for in, want := range map[string]string{
		`{type: object, OPEN}`:                                 `{type: object, OPEN, additionalProperties: true}`,
		`{type: string, nullable: true}`:                       `{type: [string, "null"], nullable: true}`,
		`{type: number, minimum: 0, exclusiveMinimum: true}`:   `{type: number, exclusiveMinimum: 0}`,
		`{` + intOrString + `: true}`:                          `{type: [integer, string], ` + intOrString + `: true}`,
		`{type: object, additionalProperties: {type: string}}`: `{type: object, additionalProperties: {type: [string, "null"]}}`,

		`{type: object, required: [a, b], properties: {a: {type: string}, b: {type: string, default: x, enum: [x]}}}`: `{type: object, additionalProperties: false,
			required: [a], properties: {a: {type: string}, b: {type: [string, "null"], default: x, enum: [x, null]}}}`,
	} {
		crd := new(schema.CRD)
		encoded, _ := json.Marshal(parse(t, `{spec: {versions: [{name: v1, schema: {openAPIV3Schema: {required: [spec], properties: {spec: `+in+`}}}}]}}`))
		if err := json.Unmarshal(encoded, crd); err != nil {
			t.Fatal(err)
		}
		got, err := ToJSONSchema(&schema.Kind{GVK: widget, Definition: &schema.Definition{CRD: crd}, Fields: func() *schema.Field { return nil }})
		if gvk, _ := KindOf("", got); err != nil || gvk != widget || got["additionalProperties"] != false {
			t.Fatalf("got %v, %v", got, err)
		}
		if diff := cmp.Diff(parse(t, want), schema.Get[schema.Object](got, "properties", "spec")); diff != "" {
			t.Errorf("%s (-want +got)\n%s", in, diff)
		}
	}
}

func TestNamesStayInTheFolder(t *testing.T) {
	for _, gvk := range []schema.GVK{
		{Group: "..", Version: "v1", Kind: "a"},
		{Group: "a.b/../..", Version: "v1", Kind: "a"},
		{Group: "a.b", Version: "v1", Kind: `..\a`},
		{Group: "a.b", Version: "v1", Kind: "a?b"},
	} {
		_, asSchema := JSONSchemaFile(gvk, schema.Object{}, "")
		_, asCRD := CRDFile(schema.Object{"spec": schema.Object{"group": gvk.Group, "names": schema.Object{"plural": gvk.Kind}}}, "")
		if asSchema == nil || asCRD == nil {
			t.Errorf("%v is given a file", gvk)
		}
	}
}

func openRoot(t *testing.T) *os.Root {
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = root.Close() })
	return root
}

func TestParallelWritersLeaveOneWholeFile(t *testing.T) {
	root := openRoot(t)
	const size = 1 << 16
	var writers sync.WaitGroup
	for _, letter := range "abcd" {
		writers.Go(func() {
			if _, err := (File{"g/a.json", []byte(strings.Repeat(string(letter), size))}).Write(root, config.SchemaFolder); err != nil {
				t.Error(err)
			}
			if content, err := root.ReadFile(config.SchemaFolder + "/g/a.json"); err != nil || strings.Count(string(content), string(content[0])) != size {
				t.Errorf("read a part of a file: %v", err)
			}
		})
	}
	writers.Wait()
	if entries, _ := os.ReadDir(filepath.Join(root.Name(), config.SchemaFolder, "g")); len(entries) != 1 {
		t.Errorf("the folder has %v", entries)
	}
}

func TestWriteFollowsNoLinkOutOfTheWorkspace(t *testing.T) {
	root, outside := openRoot(t), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(root.Name(), ".crd-ls")); err != nil {
		t.Skip(err)
	}
	_, err := File{"g/a.json", []byte("{}")}.Write(root, config.SchemaFolder)
	if entries, _ := os.ReadDir(outside); err == nil || len(entries) > 0 {
		t.Errorf("wrote %v outside, with error %v", entries, err)
	}
}
