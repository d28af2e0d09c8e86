package crd

import (
	"maps"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/generated/openapi"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/openapifield"
)

var upstream = openapifield.New(openapi.GetOpenAPIDefinitions, withOffers)

// describeVersion describes the objects of one version of a CRD.
func describeVersion(crd *schema.CRD, index int) *schema.Field {
	root := &schema.Field{Open: true}
	if validation := crd.Spec.Versions[index].Schema; validation != nil && validation.OpenAPIV3Schema != nil {
		root = schema.FieldOf(validation.OpenAPIV3Schema)
	}
	root.Types, root.Embedded = []string{"object"}, false
	addImplicit(root, crd.Spec.PreserveUnknownFields)
	addManifestFields(root)
	return root
}

// addImplicit adds to a fresh tree what the server accepts without being told.
func addImplicit(f *schema.Field, keepsUnknown bool) {
	if f == nil {
		return
	}
	for _, property := range f.Properties {
		addImplicit(property, keepsUnknown)
	}
	if f.Open && f.Items != nil { // on a list, the keyword is about its items
		f.Items.Open = true
	}
	addImplicit(f.Items, keepsUnknown)
	addImplicit(f.Values, keepsUnknown)
	f.Open = f.Open || keepsUnknown
	if f.Embedded {
		addManifestFields(f)
	}
}

func addManifestFields(f *schema.Field) {
	if f.Properties == nil {
		f.Properties = map[string]*schema.Field{}
	}
	for name, property := range upstream.Field(metav1.TypeMeta{}.OpenAPIModelName()).Properties {
		if f.Properties[name] == nil {
			f.Properties[name] = property
		}
	}
	metadata := upstream.Field(metav1.ObjectMeta{}.OpenAPIModelName())
	for _, name := range f.Properties["metadata"].Names() {
		// A schema can only narrow metadata, most often the name.
		if general := metadata.Properties[name]; general.Is("string") {
			narrowed := *f.Properties["metadata"].Properties[name]
			if narrowed.Description == "" {
				narrowed.Description = general.Description
			}
			metadata = Graft(metadata, schema.Path{name}, &narrowed)
		}
	}
	f.Properties["metadata"] = metadata
}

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
