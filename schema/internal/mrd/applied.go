package mrd

import (
	"cmp"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// applied turns a stored MRD into the CRD that its controller applies, and
// says where each path of that came from. It follows CRDAsUnstructured, which
// is internal to Crossplane: only the name and the spec are carried over, and
// the versions are sorted by name.
func applied(stored schema.Object) (manifest schema.Object, origin func(schema.Path) schema.Path) {
	spec := schema.Get[schema.Object](stored, "spec")
	delete(spec, "state")
	delete(spec, "connectionDetails")

	written := slices.Clone(schema.Get[[]any](spec, "versions"))
	order := make([]int, len(written))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(schema.Get[string](written[a], "name"), schema.Get[string](written[b], "name"))
	})
	for i, from := range order {
		schema.Path{"versions", i}.Set(spec, written[from])
	}

	manifest = schema.Object{
		"apiVersion": "apiextensions.k8s.io/v1",
		"kind":       "CustomResourceDefinition",
		"metadata":   schema.Object{"name": schema.Get[string](stored, "metadata", "name")},
		"spec":       spec,
	}
	return manifest, func(at schema.Path) schema.Path {
		at = slices.Clone(at)
		if at.HasPrefix("spec", "versions", schema.Any) {
			if i, isIndex := at[2].(int); isIndex && i < len(order) {
				at[2] = order[i]
			}
		}
		return at
	}
}
