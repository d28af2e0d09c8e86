// Package shape builds [schema.Field] values by hand, for things that publish no schema.
package shape

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// Fields are those of an object, by name.
type Fields = map[string]*schema.Field

// Object describes a mapping with known keys.
func Object(description string, fields Fields, required ...string) *schema.Field {
	return &schema.Field{Types: []string{"object"}, Description: description, Properties: fields, Required: required}
}

// List describes a list.
func List(description string, item *schema.Field) *schema.Field {
	return &schema.Field{Types: []string{"array"}, Description: description, Items: item}
}

// Text describes a string, which must be one of the allowed ones if there are any.
func Text(description string, allowed ...string) *schema.Field {
	f := Of("string", description)
	for _, value := range allowed {
		f.Enum = append(f.Enum, value)
	}
	return f
}

// Of describes a value by only its type in JSON Schema.
func Of(typeName, description string) *schema.Field {
	return &schema.Field{Types: []string{typeName}, Description: description}
}

// IsScalar reports whether a value is a string, a number or a boolean.
func IsScalar(value any) bool {
	return !slices.Contains([]string{"object", "array", "null"}, schema.TypeOf(value))
}
