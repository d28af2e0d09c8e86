package unknown

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// limits are the keywords of a schema that only refuse values.
var limits = []string{
	"enum", "pattern", "format", "minimum", "maximum", "multipleOf",
	"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties",
}

// Settled returns a template from which kinds can be derived whatever its
// placeholders turn out to be. A limit that is not known yet refuses nothing.
func (m Marks) Settled(kind *schema.Kind, template schema.Object) schema.Object {
	if kind == nil {
		return template
	}
	template = WithoutSOPS(template)
	var rest []unknown
	settled := template
	for _, u := range unknownsOf(template, dialect{Marks: m, ownExpressions: Interpolates(kind), literalActions: true}) {
		keyword := u.at
		if keyword.Parent().Key() == "enum" && keyword.Key() == "" {
			keyword = keyword.Parent()
		}
		inSchema := slices.Contains(u.at, any("openAPIV3Schema")) && keyword.Parent().Key() != "properties"
		switch key := keyword.Key(); {
		case u.onKey || key == "description" || key == "message":
		case u.at.Equal(schema.Path{"spec", "scope"}): // no schema lists its values
			settled = with(settled, u.at, "Namespaced").(schema.Object)
		case inSchema && slices.Contains(limits, key):
			settled = with(settled, keyword, absent{}).(schema.Object)
		case inSchema && key == "rule":
			settled = with(settled, keyword, "true").(schema.Object)
		case inSchema && key == "default":
			settled = u.settleDefault(settled)
		default:
			rest = append(rest, u)
		}
	}
	if len(rest) == 0 {
		return settled
	}
	return withStandIns(settled, kind.Fields(), rest)
}

// settleDefault keeps the default, since a required field that has one may be left out.
func (u unknown) settleDefault(template schema.Object) schema.Object {
	at := u.at.Parent()
	property := schema.Get[schema.Object](template, at...)
	f := &schema.Field{Types: []string{schema.Get[string](property, "type")}, Enum: schema.Get[[]any](property, "enum")}
	if f.Enum == nil && f.Is("string") && property["pattern"] == nil && property["format"] == nil && property["maxLength"] == nil {
		return template
	}
	for _, limit := range limits {
		if limit != "enum" {
			template = with(template, at.Child(limit), absent{}).(schema.Object)
		}
	}
	return with(template, u.at, u.standIn(f)).(schema.Object)
}
