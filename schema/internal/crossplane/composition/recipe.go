package composition

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// RecipeFaults reports what both Crossplane 1's webhook and the
// patch-and-transform function refuse in the recipe at a path. Neither can be
// linked beside Crossplane 2.
func RecipeFaults(composition schema.Object, recipe schema.Path) []schema.Problem {
	var problems []schema.Problem
	var sets []string
	for at, set := range items(composition, recipe, "patchSets") {
		sets = append(sets, schema.Get[string](set, "name"))
		for at, patch := range items(composition, at, "patches") {
			if patchType(patch) == patchSetType {
				problems = append(problems, schema.Errorf(schema.CodeInvalidValue, at.Child("type"),
					"a patch set cannot use another; list both in the resource's patches"))
			} else {
				problems = append(problems, patchFaults(composition, at, patch)...)
			}
		}
	}
	for resource := range items(composition, recipe, "resources") {
		for at, patch := range items(composition, resource, "patches") {
			problems = append(problems, patchFaults(composition, at, patch)...)
			if name, named := patch["patchSetName"].(string); named && patchType(patch) == patchSetType && !slices.Contains(sets, name) {
				problems = append(problems, schema.Errorf(schema.CodeUnresolvedReference, at.Child("patchSetName"),
					"no patch set is named %s", schema.Quote(name)).Suggest(name, sets))
			}
		}
	}
	return problems
}

// patchFaults reports the fields that a patch and its transforms need for their types.
func patchFaults(composition schema.Object, at schema.Path, patch schema.Object) []schema.Problem {
	var problems []schema.Problem
	need := func(owner schema.Path, keys ...string) {
		for _, key := range keys {
			if schema.Get[any](composition, owner.Child(key)...) == nil {
				problems = append(problems, schema.MissingField(owner.Child(key)))
			}
		}
	}
	switch flow, known := resourceFlows[patchType(patch)]; {
	case patchType(patch) == patchSetType:
		need(at, "patchSetName")
	case flow.combines:
		need(at, "combine", "toFieldPath")
	case known:
		need(at, "fromFieldPath")
	}
	for at, transform := range items(composition, at, "transforms") {
		if typ := schema.Get[string](transform, "type"); slices.Contains(transformTypes, typ) {
			need(at, typ)
		}
	}
	return problems
}
