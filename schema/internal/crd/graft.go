package crd

import (
	"maps"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// Graft returns a copy of root with a field at a path, in which an int step
// means a list's items. Missing parents are made.
func Graft(root *schema.Field, at schema.Path, field *schema.Field) *schema.Field {
	if len(at) == 0 {
		return field
	}
	key, isKey := at[0].(string)
	grafted := schema.Field{Types: []string{"object"}}
	if root != nil {
		grafted = *root
	} else if !isKey {
		grafted.Types = []string{"array"}
	}
	if !isKey {
		grafted.Items = Graft(grafted.Items, at[1:], field)
		return &grafted
	}
	properties := make(map[string]*schema.Field, len(grafted.Properties)+1)
	maps.Copy(properties, grafted.Properties)
	properties[key] = Graft(properties[key], at[1:], field)
	grafted.Properties = properties
	return &grafted
}

// Describe returns a copy of root with descriptions. A key such as
// "spec.versions.name" passes through lists and maps, and "" is root itself.
// Keys that lead nowhere are ignored.
func Describe(root *schema.Field, descriptions map[string]string) *schema.Field {
	for key, description := range descriptions {
		root = describeField(root, strings.FieldsFunc(key, func(r rune) bool { return r == '.' }), description)
	}
	return root
}

func describeField(f *schema.Field, names []string, description string) *schema.Field {
	if f == nil {
		return nil
	}
	described := *f
	switch {
	case len(names) == 0:
		described.Description = description
		described.Deprecated = f.Deprecated || schema.SaysDeprecated(description)
	case f.Properties[names[0]] != nil:
		return Graft(f, schema.Path{names[0]}, describeField(f.Properties[names[0]], names[1:], description))
	default:
		described.Items = describeField(f.Items, names, description)
		described.Values = describeField(f.Values, names, description)
	}
	return &described
}
