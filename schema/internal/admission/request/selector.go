package request

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crd-ls/crd-ls/internal/policy"
)

// KnownOfObject returns a selector without what it asks of labels that are not known. So what it
// does not match is surely not matched. With a need, it has lost something.
func (r *Request) KnownOfObject(selector *metav1.LabelSelector) (*metav1.LabelSelector, policy.Need) {
	return known(selector, policy.NeedsValue, func(label string) bool { return !r.IsUnknown(LabelsPath.Child(label)) })
}

// KnownOfNamespace is [Request.KnownOfObject] for a selector of namespaces.
func (r *Request) KnownOfNamespace(selector *metav1.LabelSelector) (*metav1.LabelSelector, policy.Need) {
	if r.Is("Namespace") {
		return r.KnownOfObject(selector)
	}
	return known(selector, policy.NeedsNamespace, func(label string) bool { return r.Namespace == nil || r.Namespace.Knows(label) })
}

func known(selector *metav1.LabelSelector, need policy.Need, knows func(label string) bool) (*metav1.LabelSelector, policy.Need) {
	if selector == nil || selector.Size() == 0 {
		return selector, ""
	}
	rest := selector.DeepCopy()
	maps.DeleteFunc(rest.MatchLabels, func(label, _ string) bool { return !knows(label) })
	rest.MatchExpressions = slices.DeleteFunc(rest.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool { return !knows(e.Key) })
	if rest.Size() == selector.Size() {
		return selector, ""
	}
	return rest, need
}
