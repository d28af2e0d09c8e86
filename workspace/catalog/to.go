package catalog

import (
	"encoding/json"
	"fmt"
	"slices"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/schema"
)

// ToJSONSchema returns a strict draft-07 JSON Schema for a kind that a CRD
// defines. It refuses unknown fields wherever the API server does, and allows
// the nulls that the server drops. Kubernetes' own keywords stay in it, for
// the tools that know them.
func ToJSONSchema(kind *schema.Kind) (map[string]any, error) {
	if kind.Definition == nil {
		return nil, fmt.Errorf("no CRD defines %s", kind.Kind)
	}
	spec := kind.Definition.CRD.Spec
	root := anything()
	for _, version := range spec.Versions {
		if version.Name != kind.Version || version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
			continue
		}
		encoded, err := json.Marshal(version.Schema.OpenAPIV3Schema)
		if err != nil {
			return nil, err
		}
		root = nil
		if err := utiljson.Unmarshal(encoded, &root); err != nil {
			return nil, err
		}
	}
	e := exporter{closed: !spec.PreserveUnknownFields, metadata: kind.Fields().Child("metadata")}
	root["type"] = "object"
	e.addManifestFields(root)
	e.export(root, false)
	properties := schema.Get[schema.Object](root, "properties")
	properties["apiVersion"] = schema.Object{"type": "string", "enum": []any{kind.GroupVersion().String()}}
	properties["kind"] = schema.Object{"type": "string", "enum": []any{kind.Kind}}
	root["$schema"] = "http://json-schema.org/draft-07/schema#"
	declareKind(root, kind.GVK)
	return root, nil
}

type exporter struct {
	closed   bool
	metadata *schema.Field
}

// export rewrites a structural schema in place. Droppable means that the
// server treats a null here as if nothing were written.
func (e exporter) export(s schema.Object, droppable bool) {
	if s == nil {
		return
	}
	if s[embedded] == true {
		e.addManifestFields(s)
	}
	if required, ok := s["required"].([]any); ok {
		s["required"] = slices.DeleteFunc(required, func(name any) bool { return schema.Get[any](s, "properties", name, "default") != nil })
	}
	for name, property := range schema.Get[schema.Object](s, "properties") {
		e.export(schema.Get[schema.Object](property), !slices.Contains(schema.Get[[]any](s, "required"), any(name)))
	}
	items := schema.Get[schema.Object](s, "items")
	if items != nil && s[preserveUnknown] == true { // on a list, the keyword is about its items
		items[preserveUnknown] = true
	}
	e.export(items, items["default"] != nil)
	e.export(schema.Get[schema.Object](s, "additionalProperties"), true)
	if s["type"] == "object" && s["additionalProperties"] == nil {
		s["additionalProperties"] = !e.closed || s[preserveUnknown] == true
	}
	exportType(s, droppable)
	exportBounds(s)
}

func exportType(s schema.Object, droppable bool) {
	types := []any{s["type"]}
	if s[intOrString] == true {
		types = []any{"integer", "string"}
		if schema.Get[any](s, "anyOf", 0, "type") != nil {
			delete(s, "anyOf")
		}
	}
	nullable := s["nullable"] == true
	if enum, ok := s["enum"].([]any); ok && droppable && !nullable {
		s["enum"] = append(enum, nil)
	}
	if droppable || nullable {
		types = append(types, "null")
	}
	if types[0] != nil && len(types) > 1 {
		s["type"] = types
	}
}

func exportBounds(s schema.Object) {
	for exclusive, bound := range exclusiveBounds {
		if s[exclusive] != true {
			continue
		}
		delete(s, exclusive)
		if limit, ok := s[bound]; ok {
			s[exclusive] = limit
			delete(s, bound)
		}
	}
	// Combinators have no structure of their own, but they can hold bounds at any depth.
	for _, keyword := range combinators {
		schema.Walk(s[keyword], func(_ schema.Path, value any) {
			if inner, ok := value.(schema.Object); ok && (inner["exclusiveMinimum"] == true || inner["exclusiveMaximum"] == true) {
				exportBounds(inner)
			}
		})
	}
}

// addManifestFields declares what the server accepts in a manifest without being told.
func (e exporter) addManifestFields(s schema.Object) {
	properties := schema.Get[schema.Object](s, "properties")
	if properties == nil {
		properties = schema.Object{}
		s["properties"] = properties
	}
	required := schema.Get[[]any](s, "required")
	for _, name := range []string{"apiVersion", "kind"} {
		if properties[name] == nil {
			properties[name] = schema.Object{"type": "string"}
		}
		if !slices.Contains(required, any(name)) {
			required = append(required, name)
		}
	}
	s["required"] = required
	metadata := shapeOf(e.metadata)
	for _, name := range []string{"name", "generateName"} {
		if narrowed := schema.Get[schema.Object](properties, "metadata", "properties", name); narrowed != nil {
			schema.Path{"properties", name}.Set(metadata, narrowed)
		}
	}
	properties["metadata"] = metadata
}

// shapeOf gives the names and types of a field that does not hold itself.
func shapeOf(f *schema.Field) schema.Object {
	if f == nil || len(f.Types) != 1 {
		return anything()
	}
	s := schema.Object{"type": f.Types[0]}
	switch {
	case f.Items != nil:
		s["items"] = shapeOf(f.Items)
	case f.Values != nil:
		s["additionalProperties"] = shapeOf(f.Values)
	case f.Properties != nil:
		properties := schema.Object{}
		for name, property := range f.Properties {
			properties[name] = shapeOf(property)
		}
		s["properties"] = properties
	}
	return s
}
