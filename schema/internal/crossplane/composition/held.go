package composition

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// Held returns the manifest of an Object of provider-kubernetes, whose CRD need not be known.
func Held(object schema.Object) []schema.Held {
	gvk := schema.GVKOf(object)
	if gvk.Kind != "Object" || gvk.Group != "kubernetes.crossplane.io" && gvk.Group != "kubernetes.m.crossplane.io" {
		return nil
	}
	spec := schema.Get[schema.Object](object, "spec")
	policies := schema.Get[[]any](spec, "managementPolicies")
	creates := (policies == nil || slices.Contains(policies, "*") || slices.Contains(policies, "Create")) && !slices.Contains([]any{"Observe", "ObserveDelete"}, spec["managementPolicy"])
	return []schema.Held{{
		Path: schema.Path{"spec", "forProvider", "manifest"}, Name: schema.Get[string](object, "metadata", "name"),
		Partial: !creates || spec["references"] != nil, // which may patch it
	}}
}
