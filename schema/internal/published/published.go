// Package published gives the OpenAPI schemas of kinds as the API server publishes them, for those who check CEL against them.
package published

import (
	"maps"
	"sync"
	"weak"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	extscheme "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/scheme"
	"k8s.io/apiserver/pkg/cel/openapi/resolver"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kubernetes/pkg/generated/openapi"

	"github.com/crd-ls/crd-ls/schema"
)

// Schema returns that of any kind, or nil. The caller must not change it.
func Schema(kind *schema.Kind) *spec.Schema {
	if kind.OpenAPI == nil {
		return BuiltIn(kind)
	}
	s := Custom(kind)
	if s == nil || keepsUnknownFields(s) { // the server then publishes no fields
		return nil
	}
	for _, name := range []string{"apiVersion", "kind", "metadata"} {
		s.SetProperty(name, anyObject().Properties[name])
	}
	return s
}

// anyObject has the fields that all kinds have.
var anyObject = sync.OnceValue(func() *spec.Schema {
	s, _ := builtinResolver().ResolveSchema(schema.GVK{Version: "v1", Kind: "ConfigMap"}) // it is linked
	return s
})

func keepsUnknownFields(s *spec.Schema) bool {
	keeps, _ := s.Extensions.GetBool("x-kubernetes-preserve-unknown-fields")
	return keeps
}

// builtIn has a *spec.Schema for each GVK. One release is emulated for the whole process.
var builtIn sync.Map

// BuiltIn returns the schema of a kind that no CRD serves, or nil. The caller must not change it.
func BuiltIn(kind *schema.Kind) *spec.Schema {
	cached, ok := builtIn.Load(kind.GVK)
	if !ok {
		newest, err := builtinResolver().ResolveSchema(kind.GVK)
		if err != nil {
			return nil
		}
		cached, _ = builtIn.LoadOrStore(kind.GVK, new(restricted(*newest, kind.Fields())))
	}
	return cached.(*spec.Schema)
}

// lastResolver is weak because a resolver holds every definition, 8 MB, and is asked once for each of a few kinds.
var lastResolver struct {
	sync.Mutex
	weak.Pointer[resolver.DefinitionsSchemaResolver]
}

func builtinResolver() resolver.SchemaResolver {
	lastResolver.Lock()
	defer lastResolver.Unlock()
	r := lastResolver.Value()
	if r == nil {
		r = resolver.NewDefinitionsSchemaResolver(openapi.GetOpenAPIDefinitions, clientscheme.Scheme, extscheme.Scheme)
		lastResolver.Pointer = weak.Make(r)
	}
	return r
}

// restricted returns s without the fields that the emulated release lacks.
func restricted(s spec.Schema, f *schema.Field) spec.Schema {
	if f == nil {
		return s
	}
	if s.Items != nil && s.Items.Schema != nil {
		s.Items = &spec.SchemaOrArray{Schema: new(restricted(*s.Items.Schema, f.Items))}
	}
	if len(f.Properties) > 0 {
		s.Properties = maps.Clone(s.Properties)
		for name, property := range s.Properties {
			if child := f.Properties[name]; child != nil {
				s.Properties[name] = restricted(property, child)
			} else {
				delete(s.Properties, name)
			}
		}
	}
	return s
}

// Custom returns what a CRD says of a kind, or nil if that is not structural.
func Custom(kind *schema.Kind) *spec.Schema {
	written := kind.OpenAPI()
	if written == nil || written.OpenAPIV3Schema == nil {
		return nil
	}
	var internal apiextensions.JSONSchemaProps
	if extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(written.OpenAPIV3Schema, &internal, nil) != nil {
		return nil
	}
	shape, err := structural.NewStructural(&internal)
	if err != nil || len(structural.ValidateStructural(nil, shape)) > 0 {
		return nil
	}
	return shape.Unfold().ToKubeOpenAPI()
}
