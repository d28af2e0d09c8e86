package kro

import (
	krocel "github.com/kubernetes-sigs/kro/pkg/cel"
	kroschema "github.com/kubernetes-sigs/kro/pkg/graph/schema"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/published"
)

// notInferred is the description of a field whose type cannot be told offline.
// It is also how a graph that reads the field knows not to validate it.
const notInferred = "Its type depends on something that is unknown or broken in this workspace."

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
			r.openAPI = published.BuiltIn(r.kind)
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

func customSchema(kind *schema.Kind) (s *spec.Schema, approximate bool) {
	if s = published.Custom(kind); s == nil {
		return nil, false
	}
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
