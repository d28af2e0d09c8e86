// Package composition reads what the API server does not look at in a
// Composition: the kind that it composes, its bases and patches, and the Go
// templates and KCL of its steps.
//
// Crossplane 1's spec and the input of function-patch-and-transform have the
// same layout, which this package calls a recipe.
//
// Invariant: a warning is given only when it is certain. Nothing is said about
// the environment, an unknown kind, an open schema, or what follows a wildcard.
package composition

import (
	"iter"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// Parts describes the manifests and field paths inside a Composition.
func Parts() *schema.Parts {
	return &schema.Parts{Manifests: manifests, Complete: complete, References: references, IsCode: isCode, Unread: unread}
}

// Warnings reports what a cluster stores without a word and fails on later.
func Warnings(composition schema.Object, kinds schema.Resolver) []schema.Problem {
	problems := typeRefProblems(composition, kinds)
	uses := pathUses(composition)
	for _, recipe := range recipes(composition) {
		if !recipe.Equal(nativeRecipe) {
			problems = append(problems, inputProblems(composition, recipe)...)
		}
		for resource := range items(composition, recipe, "resources") {
			problems = append(problems, baseProblems(composition, resource, uses, kinds)...)
		}
	}
	problems = slices.Concat(problems, pathProblems(composition, uses, kinds), flowProblems(composition, uses, kinds))
	for at, step := range steps(composition) {
		if input := schema.Get[schema.Object](step, "input"); schema.GVKOf(input).GroupKind() == goTemplateGVK.GroupKind() {
			problems = append(problems, schema.Below(at.Child("input"), goTemplateInputProblems(input))...)
		}
	}
	for _, p := range programs(composition) {
		problems = append(problems, p.problems(composition, kinds)...)
		if kind, _ := resolve(compositeGVK(composition), kinds); referenceable(kind) != "" {
			problems = append(problems, undeclaredReads(p.reads(), kind)...)
		}
	}
	return schema.AtMost(schema.Warning, problems)
}

// nativeRecipe is where Crossplane 1 itself reads resources and patch sets.
var nativeRecipe = schema.Path{"spec"}

// recipes returns the places that may hold resources, patchSets and environment.
func recipes(composition schema.Object) []schema.Path {
	found := []schema.Path{nativeRecipe}
	for at, step := range steps(composition) {
		if patchesAndTransforms(step) {
			found = append(found, at.Child("input"))
		}
	}
	return found
}

// patchesAndTransforms tells a step by its input, since a function can be installed under any name.
func patchesAndTransforms(step schema.Object) bool {
	return schema.GVKOf(step["input"]).GroupKind() == inputGVK.GroupKind()
}

// manifests returns the functions' inputs and the bases, outer ones first.
func manifests(composition schema.Object) []schema.Path {
	var found []schema.Path
	for at := range steps(composition) {
		found = append(found, at.Child("input"))
	}
	for _, recipe := range recipes(composition) {
		for at := range items(composition, recipe, "resources") {
			found = append(found, at.Child("base"))
			for _, held := range Held(schema.Get[schema.Object](composition, at.Child("base")...)) {
				found = append(found, at.Child("base").Child(held.Path...))
			}
		}
	}
	return slices.DeleteFunc(found, func(at schema.Path) bool {
		_, written := at.Find(composition)
		return !written
	})
}

// items yields the mappings in the list under a key of parent, with their paths.
func items(root schema.Object, parent schema.Path, key string) iter.Seq2[schema.Path, schema.Object] {
	return func(yield func(schema.Path, schema.Object) bool) {
		for i, item := range schema.Get[[]any](root, parent.Child(key)...) {
			if mapping, ok := item.(schema.Object); ok && !yield(parent.Child(key, i), mapping) {
				return
			}
		}
	}
}
