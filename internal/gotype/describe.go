package gotype

import (
	"reflect"

	"github.com/crd-ls/crd-ls/schema"
)

// Types returns the OpenAPI types that a Go type reads. Nil means any.
func Types(t reflect.Type) []string {
	t = indirect(t)
	// Kubernetes' types that decode themselves say what they take.
	switch zero := reflect.Zero(t).Interface().(type) {
	case interface{ OpenAPIV3OneOfTypes() []string }:
		return zero.OpenAPIV3OneOfTypes()
	case interface{ OpenAPISchemaType() []string }:
		if types := zero.OpenAPISchemaType(); types != nil {
			return types
		}
	}
	switch kind := t.Kind(); {
	case kind == reflect.Struct, kind == reflect.Map:
		return []string{"object"}
	case kind == reflect.String, kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return []string{"string"}
	case kind == reflect.Slice:
		return []string{"array"}
	case kind == reflect.Bool:
		return []string{"boolean"}
	case reflect.Int <= kind && kind <= reflect.Uint64:
		return []string{"integer"}
	case kind == reflect.Float32, kind == reflect.Float64:
		return []string{"number"}
	}
	return nil
}

// Describe returns the fields of a Go type. Only those of Kubernetes' API types have descriptions.
// Each place gets a field of its own, which the caller may change; only a type inside itself is shared.
func Describe(t reflect.Type) *schema.Field { return describe(t, map[reflect.Type]*schema.Field{}) }

func describe(t reflect.Type, enclosing map[reflect.Type]*schema.Field) *schema.Field {
	t = indirect(t)
	if f := enclosing[t]; f != nil {
		return f
	}
	f := &schema.Field{Types: Types(t)}
	enclosing[t] = f
	defer delete(enclosing, t)
	switch l := layoutOf(t); {
	case l.leaf:
		f.Open = f.Types == nil || f.Is("object")
	case t.Kind() == reflect.Slice:
		f.Items = describe(t.Elem(), enclosing)
	case t.Kind() == reflect.Map:
		f.Values = describe(t.Elem(), enclosing)
	default:
		f.Properties = make(map[string]*schema.Field, len(l.members))
		for key, member := range l.members {
			f.Properties[key] = describe(member.Type, enclosing)
		}
		if documented, ok := reflect.New(t).Interface().(interface{ SwaggerDoc() map[string]string }); ok {
			for key, description := range documented.SwaggerDoc() {
				if property := f.Properties[key]; property != nil {
					property.Description = description
				}
			}
		}
	}
	return f
}
