package crd

import (
	"errors"
	"fmt"
	"reflect"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	"k8s.io/apimachinery/pkg/version"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/crd-ls/crd-ls/schema"
)

// A validator is one served version of a CRD, compiled.
type validator struct {
	kind string
	gvk  schema.GVK
	// hasConverter means that a webhook converts between versions.
	hasConverter bool
	subresources apiextensions.CustomResourceSubresources
	// structural is nil when the schema is not structural, as v1beta1 allowed.
	structural *structuralschema.Structural
	prunes     bool
	// embeds means that the schema has an x-kubernetes-embedded-resource.
	embeds bool
	// quantities means that a rule parses quantities.
	quantities bool
	defaults   *defaultSizes
	// strategy checks metadata and the scale subresource. It is given no schema,
	// so that each of the other checks can be worded by what it is.
	strategy    rest.RESTCreateStrategy
	values      *valueValidator
	rules       func() *cel.Validator
	deprecation string
	fields      func() *schema.Field
}

func compile(crd *schema.CRD, index int, fields func() *schema.Field) (v *validator, err error) {
	if panicked := schema.Guard(func() { v, err = newValidator(crd, &crd.Spec.Versions[index]) }); panicked != nil {
		return nil, panicked
	}
	if err != nil {
		return nil, err
	}
	v.fields = fields
	return v, nil
}

// noValueValidation is shared by all fields that have none, which saves nearly half of a structural schema's memory.
var noValueValidation = new(structuralschema.ValueValidation)

func newValidator(crd *schema.CRD, served *apiextensionsv1.CustomResourceDefinitionVersion) (*validator, error) {
	var internal apiextensions.CustomResourceDefinitionVersion
	if err := apiextensionsv1.Convert_v1_CustomResourceDefinitionVersion_To_apiextensions_CustomResourceDefinitionVersion(served, &internal, nil); err != nil {
		return nil, err
	}
	v := &validator{kind: crd.Spec.Names.Kind, prunes: !crd.Spec.PreserveUnknownFields, deprecation: deprecation(crd, served)}
	if served.Schema != nil {
		var m measurement
		v.defaults = m.add(served.Schema.OpenAPIV3Schema, nil, 0)
		if excess := m.excess(); excess != "" {
			return nil, fmt.Errorf("its CRD is past a limit: %w", excess)
		}
		v.quantities = m.quantities
	}
	var props *apiextensions.JSONSchemaProps
	if internal.Schema != nil {
		props = internal.Schema.OpenAPIV3Schema
	}
	structural, err := structuralschema.NewStructural(props)
	if v.prunes {
		if err != nil {
			return nil, err
		}
		if structural == nil {
			return nil, errors.New("its version has no schema")
		}
		if err := defaulting.PruneDefaults(structural); err != nil {
			return nil, err
		}
	}
	v.structural = structural
	if structural != nil {
		(&structuralschema.Visitor{Structural: func(s *structuralschema.Structural) bool {
			v.embeds = v.embeds || s.XEmbeddedResource
			if s.ValueValidation == nil || !reflect.ValueOf(s.ValueValidation).Elem().IsZero() {
				return false
			}
			s.ValueValidation = noValueValidation
			return true
		}}).Visit(structural)
	}
	v.rules = sync.OnceValue(func() *cel.Validator { return cel.NewValidator(structural, true, celconfig.PerCallLimit) })
	if v.values, err = newValueValidator(served.Schema, structural != nil); err != nil {
		return nil, err
	}
	if internal.Subresources != nil {
		v.subresources = *internal.Subresources
	}
	v.hasConverter = crd.Spec.Conversion != nil && crd.Spec.Conversion.Strategy == apiextensionsv1.WebhookConverter
	v.gvk = schema.GVK{Group: crd.Spec.Group, Version: served.Name, Kind: crd.Spec.Names.Kind}
	namespaced := crd.Spec.Scope != apiextensionsv1.ClusterScoped
	v.strategy = customresource.NewStrategy(nil, namespaced, v.gvk, nil, nil, nil, v.subresources.Status, v.subresources.Scale, nil)
	return v, nil
}

// deprecation is the warning that the server gives for a version, if any.
func deprecation(crd *schema.CRD, used *apiextensionsv1.CustomResourceDefinitionVersion) string {
	if !used.Deprecated {
		return ""
	}
	if used.DeprecationWarning != nil {
		return *used.DeprecationWarning
	}
	message := fmt.Sprintf("%s/%s %s is deprecated", crd.Spec.Group, used.Name, crd.Spec.Names.Kind)
	best := used.Name
	for _, other := range crd.Spec.Versions {
		if other.Served && !other.Deprecated && version.CompareKubeAwareVersionStrings(other.Name, best) > 0 {
			best = other.Name
		}
	}
	if best != used.Name {
		message += fmt.Sprintf("; use %s/%s", crd.Spec.Group, best)
	}
	return message
}
