package catalog

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

const (
	preserveUnknown = "x-kubernetes-preserve-unknown-fields"
	intOrString     = "x-kubernetes-int-or-string"
	embedded        = "x-kubernetes-embedded-resource"
)

// maxReferencedNodes bounds what references may expand to. Beyond it they allow anything.
const maxReferencedNodes = 50_000

// A converter turns JSON Schema into the structural schema that a CRD needs.
type converter struct {
	document  schema.Object
	expanding []string
	budget    int
}

func anything() schema.Object { return schema.Object{preserveUnknown: true} }

// convert returns a fresh schema. Optional means that the value is a property
// which may be left out, so that the server drops a null there by itself.
func (c *converter) convert(node any, optional bool) schema.Object {
	in, _ := node.(schema.Object)
	if len(c.expanding) > 0 {
		c.budget--
	}
	if reference := referenceOf(in); reference != "" {
		return c.expand(in, reference, optional)
	}
	out := constraints(in)
	copyTyped(out, in, annotationTypes)
	types := typesOf(in)
	if i := slices.Index(types, "null"); i >= 0 {
		types = slices.Delete(types, i, i+1)
		if !optional {
			out["nullable"] = true
		}
	}
	switch {
	case in[intOrString] == true || slices.Equal(types, []string{"integer", "string"}):
		out[intOrString] = true
	case len(types) == 1 && slices.Contains([]string{"object", "array", "string", "integer", "number", "boolean"}, types[0]):
		out["type"] = types[0]
	case len(types) == 0 && in["properties"] != nil && in["additionalProperties"] == false && in[preserveUnknown] != true:
		out["type"] = "object"
	default:
		out[preserveUnknown] = true
	}
	if out["type"] == "array" {
		out["items"] = c.convert(in["items"], false)
	} else if out["type"] == "object" || out[preserveUnknown] == true {
		c.addMembers(out, in)
	}
	if in[preserveUnknown] == true && out[intOrString] == nil {
		out[preserveUnknown] = true
	}
	addCombinators(out, in)
	if typ, _ := out["type"].(string); in["default"] != nil && (typ == "" || (&schema.Field{Types: []string{typ}}).Fits(in["default"])) {
		out["default"] = in["default"]
	}
	return out
}

// referenceOf also sees a reference that is wrapped in allOf to give it a description.
func referenceOf(in schema.Object) string {
	if len(schema.Get[[]any](in, "allOf")) == 1 && in["properties"] == nil && in["$ref"] == nil {
		return schema.Get[string](in, "allOf", 0, "$ref")
	}
	return schema.Get[string](in, "$ref")
}

func (c *converter) expand(in schema.Object, reference string, optional bool) schema.Object {
	out := anything()
	if target := resolve(c.document, reference); target != nil && c.budget > 0 && !slices.Contains(c.expanding, reference) {
		c.expanding = append(c.expanding, reference)
		out = c.convert(target, optional)
		c.expanding = c.expanding[:len(c.expanding)-1]
	}
	if description, ok := in["description"].(string); ok {
		out["description"] = description
	}
	return out
}

// typesOf returns a schema's types in order, also when alternatives give them.
func typesOf(in schema.Object) []string {
	names := schema.Get[[]any](in, "type")
	if in["type"] == nil {
		for _, alternative := range slices.Concat(schema.Get[[]any](in, "oneOf"), schema.Get[[]any](in, "anyOf")) {
			names = append(names, schema.Get[any](alternative, "type"))
		}
		if len(names) != 2 || !slices.Contains(names, any("integer")) || !slices.Contains(names, any("string")) {
			return nil
		}
	} else if names == nil {
		names = []any{in["type"]}
	}
	types := make([]string, len(names))
	for i, name := range names {
		types[i], _ = name.(string)
	}
	slices.Sort(types)
	return types
}

func (c *converter) addMembers(out, in schema.Object) {
	properties := schema.Object{}
	written := schema.Get[schema.Object](in, "properties")
	for _, name := range schema.SortedKeys(written) { // in order, since they share the budget
		if written[name] != false {
			properties[name] = c.convert(written[name], !slices.Contains(schema.Get[[]any](out, "required"), any(name)))
		}
	}
	if len(properties) > 0 {
		out["properties"] = properties
	}
	values, isMap := in["additionalProperties"].(schema.Object)
	switch {
	case in["patternProperties"] != nil:
		out[preserveUnknown] = true
	case isMap && len(properties) == 0:
		out["additionalProperties"] = c.convert(values, true)
	case in["additionalProperties"] != false:
		out[preserveUnknown] = true
	}
}

var annotationTypes = map[string]string{
	"description": "string", "nullable": "boolean", embedded: "boolean",
	"x-kubernetes-list-type": "string", "x-kubernetes-list-map-keys": "array",
	"x-kubernetes-map-type": "string", "x-kubernetes-validations": "array",
}

// copyTyped copies the keywords that have the type which a CRD wants of them.
func copyTyped(out, in schema.Object, types map[string]string) {
	for keyword, value := range in {
		if typ, ok := types[keyword]; ok && (&schema.Field{Types: []string{typ}}).Fits(value) {
			out[keyword] = value
		}
	}
}
