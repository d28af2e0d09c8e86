package crd

import (
	"encoding/json"
	"errors"
	"reflect"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/schema"
)

var legacyFields = sync.OnceValue(func() *schema.Field {
	root := upstream.Field(v1beta1.CustomResourceDefinition{}.OpenAPIModelName())
	root = Graft(root, schema.Path{"spec", "validation", "openAPIV3Schema"}, Keywords())
	return Graft(root, SchemaPath(0), Keywords())
})

func validateLegacy(schema.Object, schema.Resolver) []schema.Problem {
	return []schema.Problem{schema.Errorf(schema.CodeRemovedAPI, schema.Path{"apiVersion"},
		"apiextensions.k8s.io/v1beta1 was removed in Kubernetes 1.22; use apiextensions.k8s.io/v1, and write spec.preserveUnknownFields: false there: "+
			"it defaulted to true in v1beta1, and a cluster keeps that until false is applied")}
}

// deriveLegacy defines what a cluster still serves if it got the CRD before
// v1beta1 was removed. Today's rules for CRDs never applied to it.
func deriveLegacy(object schema.Object) (*schema.Definition, error) {
	encoded, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	legacy := new(v1beta1.CustomResourceDefinition)
	if err := utiljson.Unmarshal(encoded, legacy); err != nil {
		return nil, whyUnreadable(object, reflect.TypeOf(legacy), err)
	}
	v1beta1.SetObjectDefaults_CustomResourceDefinition(legacy)
	internal, crd := new(apiextensions.CustomResourceDefinition), new(schema.CRD)
	if err := errors.Join(
		v1beta1.Convert_v1beta1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(legacy, internal, nil),
		apiextensionsv1.Convert_apiextensions_CustomResourceDefinition_To_v1_CustomResourceDefinition(internal, crd, nil),
	); err != nil {
		return nil, err
	}
	applyDefaults(crd)
	sharedSchema := legacy.Spec.Validation != nil
	origin := func(at schema.Path) schema.Path {
		if sharedSchema && at.HasPrefix("spec", "versions", schema.Any, "schema") {
			return schema.Path{"spec", "validation"}.Child(at[4:]...)
		}
		return at
	}
	return define(crd, origin, func() []schema.Problem { return nil }), nil
}
