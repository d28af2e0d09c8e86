package crd

import (
	"maps"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crd-ls/crd-ls/schema"
)

// Keywords describes an openAPIV3Schema, to any depth.
func Keywords() *schema.Field { return keywords() }

var keywords = sync.OnceValue(func() *schema.Field {
	root := *upstream.Field(apiextensionsv1.JSONSchemaProps{}.OpenAPIModelName())
	root.Description = "An OpenAPI v3 schema."
	root.Properties = maps.Clone(root.Properties)
	for name, original := range root.Properties {
		keyword := *original
		switch name {
		case "items", "not":
			keyword = root
		case "additionalProperties":
			keyword = root
			keyword.Types = []string{"object", "boolean"}
		case "properties":
			keyword.Values = &root
		case "allOf", "anyOf", "oneOf":
			keyword.Items = &root
		case "type":
			keyword.Enum = []any{"object", "array", "string", "integer", "number", "boolean"}
		case "x-kubernetes-list-type":
			keyword.Enum = []any{"atomic", "set", "map"}
		case "x-kubernetes-map-type":
			keyword.Enum = []any{"granular", "atomic"}
		}
		if description, ok := keywordDescriptions[name]; ok {
			keyword.Description = description
		}
		if slices.Contains(refusedKeywords, name) {
			keyword.Description, keyword.Deprecated = "The API server refuses this keyword in a CRD.", true
		}
		root.Properties[name] = &keyword
	}
	return &root
})

var refusedKeywords = []string{"$ref", "$schema", "id", "definitions", "dependencies", "patternProperties", "additionalItems"}

// keywordDescriptions covers the keywords that upstream leaves undescribed.
var keywordDescriptions = map[string]string{
	"additionalProperties": "Makes the object a map, and gives the schema of its values. It cannot stand beside properties.",
	"allOf":                "The value must fit all of these schemas. They may only add constraints, not types or defaults.",
	"anyOf":                "The value must fit at least one of these schemas. They may only add constraints, not types or defaults.",
	"description":          "What the field means. Editors and kubectl explain show it.",
	"enum":                 "The only values that are allowed.",
	"example":              "A sample value. It is not checked.",
	"exclusiveMaximum":     "Whether maximum itself is ruled out.",
	"exclusiveMinimum":     "Whether minimum itself is ruled out.",
	"externalDocs":         "A link to further documentation.",
	"items":                "The schema of each item of an array.",
	"maxItems":             "The most items that the array may have. It also lowers the estimated cost of CEL rules.",
	"maxLength":            "The most characters that the string may have. It also lowers the estimated cost of CEL rules.",
	"maxProperties":        "The most entries that the object may have.",
	"maximum":              "The highest number that is allowed.",
	"minItems":             "The fewest items that the array may have.",
	"minLength":            "The fewest characters that the string may have.",
	"minProperties":        "The fewest entries that the object may have.",
	"minimum":              "The lowest number that is allowed.",
	"multipleOf":           "The number must be a multiple of this.",
	"not":                  "The value must not fit this schema.",
	"nullable":             "Whether null is kept as a value. Otherwise a null is dropped, and the default applies.",
	"oneOf":                "The value must fit exactly one of these schemas. They may only add constraints, not types or defaults.",
	"pattern":              "A regular expression (RE2) that must match somewhere in the string. Use ^ and $ to match all of it.",
	"properties":           "The fields of an object, each with its schema.",
	"required":             "The names of the properties that must be present once defaults are applied.",
	"title":                "A short name for the field.",
	"type":                 "The type of the value.",
	"uniqueItems":          "Must not be true in a CRD. Use x-kubernetes-list-type: set.",
}

// DroppedKeywords warns of the keys in a schema that a controller ignores when
// it reads the schema with encoding/json. Its template holds it at a path.
func DroppedKeywords(openAPI any, at schema.Path) []schema.Problem {
	return droppedKeywords(openAPI, at, anyCase)
}

// DroppedExactKeywords is [DroppedKeywords] for a controller whose own API type
// holds the schema: Kubernetes' decoder also ignores a keyword in the wrong case.
func DroppedExactKeywords(openAPI any, at schema.Path) []schema.Problem {
	return droppedKeywords(openAPI, at, lenient)
}

func droppedKeywords(openAPI any, at schema.Path, how decoding) []schema.Problem {
	var problems []schema.Problem
	for _, key := range inspect(openAPI, schemaType, nil, how).dropped {
		problems = append(problems, droppedKeyword(Keywords(), openAPI, key))
	}
	return schema.Below(at, problems)
}

func droppedKeyword(root *schema.Field, object any, at schema.Path) schema.Problem {
	return suggestKeyword(schema.Warningf(schema.CodeDroppedField, at, "%s is no schema keyword and has no effect", schema.Quote(at.Key())), root, object)
}

// suggestKeyword blames a key, and offers the nearest keyword that is not written beside it.
func suggestKeyword(problem schema.Problem, root *schema.Field, object any) schema.Problem {
	at := problem.Path
	written := schema.Get[schema.Object](object, at.Parent()...)
	return problem.AtKey().Suggest(at.Key(), slices.DeleteFunc(root.At(at.Parent()).Names(), func(name string) bool {
		_, taken := written[name]
		return taken
	}))
}

// KeywordTypeFaults reports the keywords whose values keep a schema from being
// read at all, such as `required: true`. Its template holds it at a path.
func KeywordTypeFaults(openAPI any, at schema.Path) []schema.Problem {
	return withKeywordHints(inspect(openAPI, schemaType, at, anyCase).illTyped)
}

// keywordHints are for the habits that people bring from other dialects of JSON Schema.
var keywordHints = map[string]string{
	"required array":           "list the required names in the schema of the parent",
	"required object":          "put required beside properties, not inside it",
	"type string":              "give one type, and nullable: true to allow null",
	"exclusiveMinimum boolean": "put the bound in minimum",
	"exclusiveMaximum boolean": "put the bound in maximum",
}

func withKeywordHints(problems []schema.Problem) []schema.Problem {
	for i, p := range problems {
		inSchema := slices.Contains(p.Path, any("properties")) || slices.Contains(p.Path, any("openAPIV3Schema"))
		if hint, ok := keywordHints[p.Path.Key()+" "+p.Expected]; ok && inSchema {
			problems[i].Message += "; " + hint
		}
	}
	return problems
}
