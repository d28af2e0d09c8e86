package catalog

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/go-openapi/jsonpointer"

	"github.com/crd-ls/crd-ls/schema"
)

// approvalAnnotation is what a CRD in a *.k8s.io group cannot be created without.
const approvalAnnotation = "api-approved.kubernetes.io"

// FromJSONSchema returns an apiextensions.k8s.io/v1 CRD that serves the one
// version that a JSON Schema describes. Its kind may be in lower case: see [KindOf].
func FromJSONSchema(path string, document map[string]any) (crd map[string]any, ok bool) {
	gvk, ok := KindOf(path, document)
	if !ok {
		return nil, false
	}
	root := rootSchema(document)
	version := schema.Object{"name": gvk.Version, "served": true, "storage": true, "schema": schema.Object{"openAPIV3Schema": root}}
	// A schema does not say whether status is a subresource. If it is, values in
	// status are not checked, so assume that unless the root rules it out.
	if !slices.ContainsFunc(combinators, func(keyword string) bool { return root[keyword] != nil }) {
		version["subresources"] = schema.Object{"status": schema.Object{}}
	}
	plural, _ := meta.UnsafeGuessKindToResource(gvk)
	return schema.Object{
		"apiVersion": "apiextensions.k8s.io/v1",
		"kind":       "CustomResourceDefinition",
		"metadata": schema.Object{
			"name":        plural.Resource + "." + gvk.Group,
			"annotations": schema.Object{approvalAnnotation: "unapproved, made from a JSON Schema"},
		},
		"spec": schema.Object{
			"group":    gvk.Group,
			"scope":    "Namespaced", // also accepts every object of a cluster-scoped kind
			"names":    schema.Object{"kind": gvk.Kind, "plural": plural.Resource},
			"versions": []any{version},
		},
	}, true
}

// rootSchema adds the rules that hold only at the root of a CRD's schema.
func rootSchema(document schema.Object) schema.Object {
	c := converter{document: document, budget: maxReferencedNodes}
	root := c.convert(document, false)
	root["type"] = "object"
	for _, keyword := range []string{"nullable", "default", "enum", "minProperties", "maxProperties", "x-kubernetes-map-type", intOrString, embedded} {
		delete(root, keyword)
	}
	properties := schema.Get[schema.Object](root, "properties")
	if root["additionalProperties"] != nil {
		delete(root, "additionalProperties")
		root[preserveUnknown] = true
	} else if properties["spec"] != nil && document[preserveUnknown] != true && document["additionalProperties"] == nil {
		// Catalogs leave the root open, though the CRDs that they come from do not.
		delete(root, preserveUnknown)
		if properties["status"] == nil {
			properties["status"] = anything()
		}
	}
	for _, name := range []string{"apiVersion", "kind"} {
		if properties[name] != nil {
			properties[name] = schema.Object{"type": "string", "description": schema.Get[string](properties, name, "description")}
		}
	}
	if properties["metadata"] != nil {
		narrowed := schema.Object{}
		for _, name := range []string{"name", "generateName"} {
			if property := schema.Get[schema.Object](properties, "metadata", "properties", name); property["type"] == "string" {
				delete(property, "default")
				narrowed[name] = property
			}
		}
		properties["metadata"] = schema.Object{"type": "object", "properties": narrowed}
	}
	if required, ok := root["required"].([]any); ok {
		root["required"] = slices.DeleteFunc(slices.Clone(required), func(name any) bool { return name == "status" })
	}
	return root
}

// resolve returns the target of a reference within the document, or nil.
func resolve(document schema.Object, reference string) schema.Object {
	pointer, ok := strings.CutPrefix(reference, "#/")
	if !ok {
		return nil
	}
	var path schema.Path
	for step := range strings.SplitSeq(pointer, "/") {
		path = append(path, jsonpointer.Unescape(step))
	}
	return schema.Get[schema.Object](document, path...)
}
