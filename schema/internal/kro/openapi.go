package kro

import (
	"maps"
	"sync"
	"weak"

	krocel "github.com/kubernetes-sigs/kro/pkg/cel"
	kroschema "github.com/kubernetes-sigs/kro/pkg/graph/schema"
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

// notInferred is the description of a field whose type cannot be told offline.
// It is also how a graph that reads the field knows not to validate it.
const notInferred = "Its type depends on something that is unknown or broken in this workspace."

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

// loadSchemas gives each resource its schema as the API server publishes it, or a stand-in.
func (g *graph) loadSchemas() {
	first := map[*schema.Kind]*resource{}
	for _, r := range g.resources {
		if twin := first[r.kind]; twin != nil {
			r.openAPI, r.approximate = twin.openAPI, twin.approximate
			continue
		}
		first[r.kind] = r
		switch {
		case r.kind == nil:
		case r.kind.OpenAPI == nil:
			r.openAPI = g.system.builtinSchema(r.kind)
		default:
			r.openAPI, r.approximate = customSchema(r.kind)
		}
		if r.openAPI == nil {
			r.openAPI, r.approximate = standIn(), true
		}
	}
}

// standIn is all that is certain about an object of an unknown kind.
func standIn() *spec.Schema {
	s := new(spec.Schema).Typed("object", "")
	s.AddExtension(krocel.XKubernetesPreserveUnknownFields, true)
	addIdentity(s, kroschema.ObjectMetaSchema)
	return s
}

func addIdentity(s *spec.Schema, metadata spec.Schema) {
	s.SetProperty("apiVersion", *spec.StringProperty()).SetProperty("kind", *spec.StringProperty()).SetProperty("metadata", metadata)
}

func (s *system) builtinSchema(kind *schema.Kind) *spec.Schema {
	cached, ok := s.builtinSchemas.Load(kind)
	if !ok {
		newest, err := builtinResolver().ResolveSchema(kind.GVK)
		if err != nil {
			return nil
		}
		cached, _ = s.builtinSchemas.LoadOrStore(kind, new(restricted(*newest, kind.Fields())))
	}
	return cached.(*spec.Schema)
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

func customSchema(kind *schema.Kind) (s *spec.Schema, approximate bool) {
	written := kind.OpenAPI()
	if written == nil || written.OpenAPIV3Schema == nil {
		return nil, false
	}
	var internal apiextensions.JSONSchemaProps
	if extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(written.OpenAPIV3Schema, &internal, nil) != nil {
		return nil, false
	}
	shape, err := structural.NewStructural(&internal)
	if err != nil || len(structural.ValidateStructural(nil, shape)) > 0 {
		return nil, false
	}
	s = shape.Unfold().ToKubeOpenAPI()
	approximate = completeSchema(s)
	addIdentity(s, kroschema.ObjectMetaSchema)
	return s, approximate
}

// instanceSchema is the type of the variable schema.
func (g *graph) instanceSchema() (s *spec.Schema, approximate bool) {
	s = new(spec.Schema).Typed("object", "")
	if converted, err := kroschema.ConvertJSONSchemaPropsToSpecSchema(g.simple.openAPI); err == nil {
		approximate = completeSchema(converted)
		s.SetProperty("spec", *converted)
	}
	metadata := kroschema.ObjectMetaSchema
	if g.clusterScoped() {
		metadata = kroschema.NamespacelessObjectMetaSchema
	}
	addIdentity(s, metadata)
	return s, approximate
}

// completeSchema gives embedded objects their identity, and makes the fields that were
// not inferred dyn. It reports whether there are any of those.
func completeSchema(s *spec.Schema) (approximate bool) {
	if s.Description == notInferred {
		s.AddExtension("x-kubernetes-int-or-string", true) // the one way to spell dyn
		return true
	}
	for name, property := range s.Properties {
		approximate = completeSchema(&property) || approximate
		s.Properties[name] = property
	}
	if s.Items != nil && s.Items.Schema != nil {
		approximate = completeSchema(s.Items.Schema) || approximate
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		approximate = completeSchema(s.AdditionalProperties.Schema) || approximate
	}
	if embedded, _ := s.Extensions.GetBool("x-kubernetes-embedded-resource"); embedded {
		addIdentity(s, kroschema.ObjectMetaSchema)
	}
	return approximate
}
