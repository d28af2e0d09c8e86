package engine

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/crd-ls/crd-ls/schema"
)

// FieldOf describes a compiled schema, with the properties of all its alternatives.
func FieldOf(s *jsonschema.Schema) *schema.Field { return describer{}.field(s) }

// A describer has the fields made so far, as schemas may refer to themselves.
type describer map[*jsonschema.Schema]*schema.Field

func (d describer) field(s *jsonschema.Schema) *schema.Field {
	if s == nil || d[s] != nil {
		return d[s]
	}
	d[s] = &schema.Field{Properties: map[string]*schema.Field{}}
	d.fill(d[s], s, map[*jsonschema.Schema]bool{})
	return d[s]
}

func (d describer) fill(f *schema.Field, s *jsonschema.Schema, seen map[*jsonschema.Schema]bool) {
	if s == nil || seen[s] {
		return
	}
	if seen[s] = true; f.Description == "" {
		f.Description = s.Description
	}
	if s.Types != nil {
		f.Types = slices.Compact(append(f.Types, slices.DeleteFunc(s.Types.ToStrings(), func(name string) bool { return name == "null" })...))
	}
	if s.Enum != nil {
		f.Enum = append(f.Enum, slices.DeleteFunc(slices.Clone(s.Enum.Values), func(value any) bool { _, isText := value.(string); return !isText })...)
	}
	for name, property := range s.Properties {
		f.Properties[name] = d.field(property)
	}
	if values, ok := s.AdditionalProperties.(*jsonschema.Schema); ok {
		f.Values = d.field(values)
	}
	items, _ := s.Items.(*jsonschema.Schema)
	if items == nil {
		items = s.Items2020
	}
	if f.Deprecated = f.Deprecated || s.Deprecated; items != nil {
		f.Items = d.field(items)
	}
	for _, other := range slices.Concat([]*jsonschema.Schema{s.Ref}, s.AllOf, s.AnyOf, s.OneOf) {
		d.fill(f, other, seen)
	}
}
