package composition

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// baseGVK returns the kind of a resource, or nothing if a patch decides it.
func baseGVK(composition schema.Object, resource schema.Path) schema.GVK {
	owners := []schema.Path{resource}
	for _, patch := range items(composition, resource, "patches") {
		for at, set := range items(composition, resource.Parent().Parent(), "patchSets") {
			if patchType(patch) == patchSetType && schema.Get[string](set, "name") == schema.Get[string](patch, "patchSetName") {
				owners = append(owners, at)
			}
		}
	}
	for _, owner := range owners {
		for _, patch := range items(composition, owner, "patches") {
			if to := patch["toFieldPath"]; to == "apiVersion" || to == "kind" {
				return schema.GVK{}
			}
		}
	}
	return schema.GVKOf(schema.Get[any](composition, resource.Child("base")...))
}

// baseProblems checks only names and types: a base is partial until it is patched.
func baseProblems(composition schema.Object, resource schema.Path, uses []pathUse, kinds schema.Resolver) []schema.Problem {
	base := schema.Get[schema.Object](composition, resource.Child("base")...)
	check := func(root schema.Path, gvk schema.GVK) []schema.Problem {
		kind, problems := resolve(gvk, kinds)
		if kind != nil {
			problems = slices.DeleteFunc(schema.CheckShape(kind.Fields(), schema.Get[schema.Object](base, root...)), func(p schema.Problem) bool {
				return p.Code == schema.CodeWrongType && overwritten(uses, resource, root.Child(p.Path...))
			})
		}
		return schema.Below(resource.Child("base").Child(root...), problems)
	}
	problems := check(nil, baseGVK(composition, resource))
	for _, held := range Held(base) {
		if !overwritten(uses, resource, held.Path.Child("kind")) && !overwritten(uses, resource, held.Path.Child("apiVersion")) {
			problems = append(problems, check(held.Path, schema.GVKOf(schema.Get[any](base, held.Path...)))...)
		}
	}
	return problems
}

// overwritten reports whether a patch replaces a value, which then only holds its place.
func overwritten(uses []pathUse, resource, value schema.Path) bool {
	return slices.ContainsFunc(uses, func(s pathUse) bool {
		if !s.writes || !slices.ContainsFunc(s.resources, resource.Equal) {
			return false
		}
		var pattern schema.Path
		for _, segment := range split(s.text) {
			if segment.wildcard() {
				segment.step = schema.Any
			}
			pattern = append(pattern, segment.step)
		}
		return value.HasPrefix(pattern...)
	})
}
