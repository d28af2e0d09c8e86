package composition

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// SystemName is how listings name the system that derives composite kinds.
const SystemName = "Crossplane"

var typeRef = schema.Path{"spec", "compositeTypeRef"}

func compositeGVK(composition schema.Object) schema.GVK {
	return schema.GVKOf(schema.Get[any](composition, typeRef...))
}

// typeRefProblems says why no composite resource could ever use the Composition.
func typeRefProblems(composition schema.Object, kinds schema.Resolver) []schema.Problem {
	gvk := compositeGVK(composition)
	kind, unresolved := resolve(gvk, kinds)
	var problems []schema.Problem
	if kind != nil {
		problems = unreferenceable(kind)
	} else if gvk.Kind != "" && gvk.Version != "" {
		if problems = undefined(gvk, kinds); problems == nil {
			// Its XRD is broken, or may live outside the workspace.
			problems = schema.AtMost(schema.Info, unresolved)
		}
	}
	return schema.Below(typeRef, problems)
}

// hasCategory tells Crossplane's kinds apart, also when their CRD was copied from a cluster.
func hasCategory(kind *schema.Kind, category string) bool {
	return kind.Definition != nil && slices.Contains(kind.Definition.CRD.Spec.Names.Categories, category)
}

// referenceable returns the apiVersion by which Compositions must name a
// composite kind, which is its storage version, or "" for any other kind.
func referenceable(kind *schema.Kind) string {
	if kind == nil || !hasCategory(kind, "composite") {
		return ""
	}
	for _, version := range kind.Definition.CRD.Spec.Versions {
		if version.Storage {
			return kind.Group + "/" + version.Name
		}
	}
	return ""
}

func unreferenceable(kind *schema.Kind) []schema.Problem {
	right := referenceable(kind)
	switch {
	case right == "" && hasCategory(kind, "claim"):
		return []schema.Problem{schema.Warningf(schema.CodeUnresolvedReference, schema.Path{"kind"},
			"%s is a claim; name the composite kind, which is spec.names.kind of its XRD", kind.Kind)}
	case right != "" && right != kind.GroupVersion().String():
		return wrongAPIVersion(kind.GVK, right)
	}
	return nil
}

func wrongAPIVersion(written schema.GVK, right string) []schema.Problem {
	problem := schema.Warningf(schema.CodeUnresolvedReference, schema.Path{"apiVersion"},
		"%s is not the referenceable version of %s, so this Composition is never used; use %q",
		schema.Quote(written.GroupVersion().String()), written.Kind, right)
	problem.Suggestion = right
	return []schema.Problem{problem}
}

// undefined reports a kind that nothing defines, when the workspace shows that it is a slip.
func undefined(gvk schema.GVK, kinds schema.Resolver) []schema.Problem {
	if slices.ContainsFunc(kinds.Listings(), func(listed schema.Listing) bool { return listed.GVK == gvk }) {
		return nil
	}
	var neighbours []string
	for _, kind := range composites(kinds) {
		sameGroup := kind.Group == gvk.Group
		if kind.Kind == gvk.Kind && (sameGroup || gvk.Group == "" || misspelt(gvk.Group, kind.Group)) {
			return wrongAPIVersion(gvk, referenceable(kind))
		}
		if sameGroup {
			neighbours = append(neighbours, kind.Kind)
		}
	}
	if neighbours == nil {
		return nil
	}
	return []schema.Problem{schema.Warningf(schema.CodeUnresolvedReference, schema.Path{"kind"},
		"no XRD in the workspace defines %s in %s", schema.Quote(gvk.Kind), schema.Quote(gvk.GroupVersion().String())).
		Suggest(gvk.Kind, neighbours)}
}

func misspelt(written, right string) bool { return schema.Closest(written, []string{right}) != "" }

// composites returns the referenceable version of each kind that an XRD of the workspace defines.
func composites(kinds schema.Resolver) []*schema.Kind {
	var found []*schema.Kind
	for _, listed := range kinds.Listings() {
		if !listed.Derived || listed.System != SystemName {
			continue
		}
		if kind, _ := kinds.Resolve(listed.GVK); referenceable(kind) == listed.GroupVersion().String() {
			found = append(found, kind)
		}
	}
	return found
}
