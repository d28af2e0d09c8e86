package request

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/internal/policy"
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

// Favouring returns the Namespace with those labels, where they are not known, that a selector
// asks for. So what does not match it matches none. With a need, it has such labels.
func (n *Namespace) Favouring(selector *metav1.LabelSelector) (favoured *corev1.Namespace, need policy.Need) {
	if n == nil || n.IsKnown() {
		return n.Typed(), ""
	}
	favoured = new(*n.Namespace)
	favoured.Labels = maps.Clone(n.Labels)
	for _, requirement := range requirementsOf(selector) {
		if n.Knows(requirement.Key) {
			continue
		}
		switch need = policy.NeedsNamespace; requirement.Operator {
		case metav1.LabelSelectorOpIn, metav1.LabelSelectorOpExists:
			favoured.Labels[requirement.Key] = append(slices.Clip(requirement.Values), "")[0]
		default:
			delete(favoured.Labels, requirement.Key)
		}
	}
	return favoured, need
}

func requirementsOf(selector *metav1.LabelSelector) []metav1.LabelSelectorRequirement {
	if selector == nil {
		return nil
	}
	all := slices.Clone(selector.MatchExpressions)
	for key, value := range selector.MatchLabels {
		all = append(all, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{value}})
	}
	return all
}

// NeedOfSelector says whether a selector asks for a label of the object that is not known.
func (r *Request) NeedOfSelector(selector *metav1.LabelSelector) policy.Need {
	for _, requirement := range requirementsOf(selector) {
		if r.IsUnknown(LabelsPath.Child(requirement.Key)) {
			return policy.NeedsValue
		}
	}
	return ""
}
