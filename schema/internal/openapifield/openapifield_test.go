package openapifield

import (
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/generated/openapi"

	"github.com/crd-ls/crd-ls/schema"
)

func TestField(t *testing.T) {
	const v1 = "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1."
	set := New(openapi.GetOpenAPIDefinitions, func(name string, f *schema.Field) *schema.Field {
		if name == "apiextensions.JSONSchemaProps.default" {
			f = new(*f)
			f.Description = "amended"
		}
		return f
	})
	crd := set.Field(v1 + "CustomResourceDefinition")
	if crd != set.Field(v1+"CustomResourceDefinition") || set.Field("absent") != nil {
		t.Error("a definition must give one field, and an unknown name none")
	}
	if !crd.Child("spec").Requires("group") {
		t.Error("a zero default hides that spec.group is required")
	}
	deep := crd.At(schema.Path{"spec", "versions", 0, "schema", "openAPIV3Schema", "not", "properties", "x", "not"})
	if !deep.Child("type").Is("string") || !deep.Child("default").Open {
		t.Errorf("a cyclic definition is incomplete: %+v", deep)
	}
	if got := deep.Child("default").Description; got != "amended" {
		t.Errorf("a reference has lost its amendment: %q", got)
	}
	if quantity := set.Field("io.k8s.apimachinery.pkg.api.resource.Quantity"); !quantity.Fits(0.5) || !quantity.Fits("1Gi") {
		t.Errorf("a quantity is %+v", quantity)
	}
}
