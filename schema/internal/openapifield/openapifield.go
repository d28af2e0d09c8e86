// Package openapifield describes Go types by their generated OpenAPI definitions.
//
// A definition is converted on first use, once. A field that has been handed
// out is never changed.
package openapifield

import (
	"path"
	"strings"
	"sync"
	"weak"

	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/crd-ls/crd-ls/schema"
)

// A Set converts the definitions of one generated package. It is safe for concurrent use.
type Set struct {
	load  func(common.ReferenceCallback) map[string]common.OpenAPIDefinition
	amend Amender

	mu sync.Mutex
	// loaded is weak because it has every definition, 6 MB, and is needed once for each of a few kinds.
	loaded weak.Pointer[definitions]
	fields map[string]*schema.Field
	// all holds the definitions during one call.
	all *definitions
	// pending completes references once their targets are whole: definitions may be cyclic.
	pending []func()
	// fresh names the definitions that are converted but not yet amended.
	fresh []string
}

type definitions = map[string]common.OpenAPIDefinition

// An Amender returns a property, or a copy that says more than OpenAPI does. Its name
// has neither the definition's domain nor its version: "core.Secret.type".
type Amender func(name string, property *schema.Field) *schema.Field

// New returns the set of a GetOpenAPIDefinitions function, which it does not call yet.
func New(load func(common.ReferenceCallback) map[string]common.OpenAPIDefinition, amend Amender) *Set {
	return &Set{load: load, amend: amend, fields: map[string]*schema.Field{}}
}

// Field describes a definition such as io.k8s.api.core.v1.Pod. It is nil if there is none.
func (s *Set) Field(definitionName string) *schema.Field {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f, isConverted := s.fields[definitionName]; isConverted {
		return f
	}
	if s.all = s.loaded.Value(); s.all == nil {
		s.all = new(s.load(func(name string) spec.Ref { return spec.MustCreateRef(name) }))
		s.loaded = weak.Make(s.all)
	}
	f := s.definition(definitionName)
	for _, complete := range s.pending {
		complete()
	}
	for _, name := range s.fresh {
		// Every reference to the definition shares this map.
		properties, prefix := s.fields[name].Properties, shortName(name)+"."
		for key, property := range properties {
			properties[key] = s.amend(prefix+key, property)
		}
	}
	s.all, s.pending, s.fresh, s.fields[definitionName] = nil, nil, nil, f
	return f
}

// shortName turns io.k8s.api.core.v1.Pod into core.Pod.
func shortName(definition string) string {
	parts := strings.Split(definition, ".")
	if n := len(parts); n >= 3 {
		return parts[n-3] + "." + parts[n-1]
	}
	return definition
}

func (s *Set) definition(name string) *schema.Field {
	if f, ok := s.fields[name]; ok {
		return f
	}
	definition, ok := (*s.all)[name]
	if !ok {
		return special(name)
	}
	f := new(schema.Field)
	s.fields[name], s.fresh = f, append(s.fresh, name)
	if known := special(name); known != nil {
		*f = *known
	} else {
		*f = *s.convert(&definition.Schema)
	}
	return f
}

// special describes the types whose JSON form their definition does not give.
func special(name string) *schema.Field {
	switch path.Ext(name) {
	case ".Quantity":
		return &schema.Field{Types: []string{"string", "number"}, Format: "quantity"}
	case ".IntOrString":
		return &schema.Field{Types: []string{"integer", "string"}}
	case ".RawExtension", ".JSON", ".FieldsV1":
		return &schema.Field{Open: true}
	}
	return nil
}

func (s *Set) convert(in *spec.Schema) *schema.Field {
	if in == nil {
		return nil
	}
	if name := in.Ref.String(); name != "" {
		return s.reference(name, in)
	}
	f := &schema.Field{
		Types:       in.Type,
		Format:      in.Format,
		Description: in.Description,
		Deprecated:  schema.SaysDeprecated(in.Description),
		Required:    in.Required,
		Enum:        in.Enum,
		Default:     meaningful(in.Default),
	}
	if keys, ok := in.Extensions["x-kubernetes-list-map-keys"].([]any); ok {
		for _, key := range keys {
			if key, ok := key.(string); ok {
				f.ListKeys = append(f.ListKeys, key)
			}
		}
	}
	if len(in.Properties) > 0 {
		f.Properties = make(map[string]*schema.Field, len(in.Properties))
		for name, property := range in.Properties {
			f.Properties[name] = s.convert(&property)
		}
	}
	if in.Items != nil {
		f.Items = s.convert(in.Items.Schema)
	}
	if in.AdditionalProperties != nil {
		f.Values = s.convert(in.AdditionalProperties.Schema)
	}
	return f
}

// reference is the named definition with the referring field's own words.
func (s *Set) reference(name string, in *spec.Schema) *schema.Field {
	target := s.definition(name)
	if target == nil {
		return &schema.Field{Description: in.Description, Open: true}
	}
	if strings.TrimSpace(in.Description) == "" {
		return target
	}
	f := new(schema.Field)
	s.pending = append(s.pending, func() {
		*f = *target
		f.Description, f.Deprecated = in.Description, schema.SaysDeprecated(in.Description)
		f.Default = meaningful(in.Default)
	})
	return f
}

// meaningful drops the zero values that the generator gives as defaults of
// every field that is no pointer, required ones too.
func meaningful(value any) any {
	switch value := value.(type) {
	case map[string]any:
		if len(value) == 0 {
			return nil
		}
	case int:
		return meaningful(int64(value))
	case string, bool, int64, float64:
		if value == "" || value == false || value == int64(0) || value == 0.0 {
			return nil
		}
	}
	return value
}
