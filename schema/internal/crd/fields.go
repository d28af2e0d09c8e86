package crd

import (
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
