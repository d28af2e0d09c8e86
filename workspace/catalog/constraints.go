package catalog

import (
	"regexp"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

var constraintTypes = map[string]string{
	"enum": "array", "required": "array", "format": "string", "pattern": "string",
	"minimum": "number", "maximum": "number", "multipleOf": "number",
	"exclusiveMinimum": "boolean", "exclusiveMaximum": "boolean",
	"minLength": "integer", "maxLength": "integer",
	"minItems": "integer", "maxItems": "integer",
	"minProperties": "integer", "maxProperties": "integer",
}

// exclusiveBounds pairs the flags of OpenAPI with the bounds that they qualify.
// In JSON Schema since draft 6 they are bounds themselves.
var exclusiveBounds = map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}

var combinators = []string{"allOf", "anyOf", "oneOf", "not"}

// constraints returns the keywords that limit a value without giving it a structure.
func constraints(in schema.Object) schema.Object {
	out := schema.Object{}
	copyTyped(out, in, constraintTypes)
	if value, ok := in["const"]; ok {
		out["enum"] = []any{value}
	}
	for exclusive, bound := range exclusiveBounds {
		switch in[exclusive].(type) {
		case int64, float64:
			out[bound], out[exclusive] = in[exclusive], true
		}
	}
	if pattern, ok := out["pattern"].(string); ok {
		if _, err := regexp.Compile(pattern); err != nil { // ECMAScript has more than RE2
			delete(out, "pattern")
		}
	}
	return out
}

// addCombinators keeps each allOf, anyOf, oneOf and not that a CRD can hold
// whole. Keeping a part of one could make it stricter.
func addCombinators(out, in schema.Object) {
	for _, keyword := range combinators {
		if converted, ok := combinator(in[keyword], out); ok {
			out[keyword] = converted
		}
	}
}

func combinator(value any, structure schema.Object) (any, bool) {
	list, isList := value.([]any)
	if !isList {
		return branch(value, structure)
	}
	branches := make([]any, len(list))
	for i, item := range list {
		var ok bool
		if branches[i], ok = branch(item, structure); !ok {
			return nil, false
		}
	}
	return branches, true
}

// branch converts a schema that only constrains what a structure declares.
func branch(node any, structure schema.Object) (out schema.Object, ok bool) {
	in, ok := node.(schema.Object)
	if !ok || structure == nil {
		return nil, false
	}
	out = constraints(in)
	for keyword, value := range in {
		switch {
		case slices.Contains(combinators, keyword):
			out[keyword], ok = combinator(value, structure)
		case keyword == "items":
			out[keyword], ok = branch(value, schema.Get[schema.Object](structure, "items"))
		case keyword == "properties":
			out[keyword], ok = branchProperties(schema.Get[schema.Object](value), structure)
		case keyword == "additionalProperties":
			ok = value == false && in["properties"] != nil // a catalog's addition: no CRD has it here
		default:
			ok = out[keyword] != nil || keyword == "const" || keyword == "description" || keyword == "title"
		}
		if !ok {
			return nil, false
		}
	}
	return out, true
}

func branchProperties(properties, structure schema.Object) (out schema.Object, ok bool) {
	out = schema.Object{}
	for name, property := range properties {
		if out[name], ok = branch(property, schema.Get[schema.Object](structure, "properties", name)); !ok {
			return nil, false
		}
	}
	return out, true
}
