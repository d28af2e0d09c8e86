package crd

import (
	"maps"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// The OpenAPI form of a schema is its largest, and objects reach little of a large
// one. So the parts that have properties are converted when a value first gets there.

// A deferredSchema stands in the Example of an empty schema, which validation does not read.
type deferredSchema func() *spec.Schema

// converted returns a schema, or what it stands for.
func converted(s *spec.Schema) *spec.Schema {
	if convert, isDeferred := s.Example.(deferredSchema); isDeferred {
		return convert()
	}
	return s
}

// deferred stands for a structural schema.
func deferred(written func() *apiextensionsv1.JSONSchemaProps) *spec.Schema {
	standIn := new(spec.Schema)
	standIn.Example = deferredSchema(sync.OnceValue(func() *spec.Schema { return convertTop(written()) }))
	return standIn
}

func convertTop(written *apiextensionsv1.JSONSchemaProps) *spec.Schema {
	top := *written
	top.Properties = maps.Clone(top.Properties)
	for name, property := range top.Properties {
		if hasProperties(&property) {
			top.Properties[name] = apiextensionsv1.JSONSchemaProps{}
		}
	}
	defersItems := top.Items != nil && hasProperties(top.Items.Schema)
	if defersItems {
		top.Items = nil
	}
	s, _ := toOpenAPI(&top, func(*spec.Schema) {}) // it fails only on $ref, which is not structural
	for name, property := range written.Properties {
		if hasProperties(&property) {
			s.Properties[name] = *deferred(func() *apiextensionsv1.JSONSchemaProps { return new(written.Properties[name]) })
		}
	}
	if defersItems {
		s.Items = &spec.SchemaOrArray{Schema: deferred(func() *apiextensionsv1.JSONSchemaProps { return written.Items.Schema })}
	}
	return s
}

func hasProperties(s *apiextensionsv1.JSONSchemaProps) bool {
	return s != nil && (len(s.Properties) > 0 || s.Items != nil && hasProperties(s.Items.Schema))
}
