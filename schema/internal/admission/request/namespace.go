package request

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/schema"
)

// A Namespace is that of a request, as far as it is known.
type Namespace struct {
	*corev1.Namespace
	// Item is its first copy. It has no object if there is none.
	Item Item
	// HasName is false if the name is a stand-in.
	HasName bool
	unknown []schema.Path
}

// NewNamespace returns what some copies of a Namespace agree on. Without any, only the name is known.
func NewNamespace(name string, hasName bool, copies []Item) *Namespace {
	n := &Namespace{Namespace: &corev1.Namespace{}, HasName: hasName}
	if len(copies) == 0 {
		n.Name, n.Labels, n.unknown = name, map[string]string{corev1.LabelMetadataName: name}, []schema.Path{nil}
		return n
	}
	n.Item = copies[0]
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(n.Item.Object, n.Namespace) // the server has accepted it
	for _, other := range copies {
		if n.unknown = append(n.unknown, other.Unknown...); other.IsUncertain {
			n.unknown = append(n.unknown, schema.Path{"metadata", "annotations"})
		}
		labels := schema.Get[schema.Object](other.Object, LabelsPath...)
		for _, key := range slices.Concat(schema.SortedKeys(labels), schema.SortedKeys(n.Labels)) {
			if labels[key] != schema.Get[any](n.Item.Object, LabelsPath.Child(key)...) {
				n.unknown = append(n.unknown, LabelsPath.Child(key))
			}
		}
	}
	return n
}

// IsKnown reports whether all of the Namespace is.
func (n *Namespace) IsKnown() bool { return len(n.unknown) == 0 }

// Knows reports whether the value of a label, or its absence, is known.
func (n *Namespace) Knows(label string) bool {
	return label == corev1.LabelMetadataName && n.HasName || !overlaps(n.unknown, LabelsPath.Child(label))
}

// Typed returns nil for no Namespace.
func (n *Namespace) Typed() *corev1.Namespace {
	if n == nil {
		return nil
	}
	return n.Namespace
}
