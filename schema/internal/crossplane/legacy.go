package crossplane

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

const wayForward = "use mode: Pipeline with function-patch-and-transform (`crossplane beta convert pipeline-composition` rewrites it)"

// legacyFields returns the places that mark a Composition as Crossplane 1's, the most telling first.
func legacyFields(composition schema.Object) []schema.Path {
	spec := schema.Get[schema.Object](composition, "spec")
	var found []schema.Path
	for _, key := range []string{"resources", "patchSets", "environment", "publishConnectionDetailsWithStoreConfigRef"} {
		if _, written := spec[key]; written {
			found = append(found, schema.Path{"spec", key})
		}
	}
	if found != nil && spec["mode"] == "Resources" {
		found = append(found, schema.Path{"spec", "mode"})
	}
	return found
}

// legacyProblem says that Crossplane 2 lacks the field at a path, and what to do.
func legacyProblem(at schema.Path, severity schema.Severity) schema.Problem {
	advice := wayForward
	switch at.Key() {
	case "environment":
		advice = "use a pipeline step with function-environment-configs"
	case "publishConnectionDetailsWithStoreConfigRef":
		advice = "it has no external secret stores, so remove the field"
	}
	problem := schema.Errorf(schema.CodeLegacyComposition, at, "Crossplane 2 has no %s; %s", at, advice).AtKey()
	problem.Severity = severity
	return problem
}

// withLegacyWarning leaves a Composition of Crossplane 1 with exactly one warning about that.
func withLegacyWarning(problems []schema.Problem, at schema.Path) []schema.Problem {
	if slices.ContainsFunc(problems, func(p schema.Problem) bool { return p.Code == schema.CodeLegacyComposition }) {
		return problems
	}
	return append(problems, legacyProblem(at, schema.Warning))
}

// compositionInV2 folds all that follows from being written for Crossplane 1 into one error.
func compositionInV2(server validator) validator {
	return func(composition schema.Object, kinds schema.Resolver) []schema.Problem {
		problems := server(composition, kinds)
		legacy := legacyFields(composition)
		if legacy == nil {
			return problems
		}
		lacksPipeline := schema.Get[any](composition, "spec", "pipeline") == nil
		problems = slices.DeleteFunc(problems, func(p schema.Problem) bool {
			return slices.ContainsFunc(legacy, p.Path.Equal) ||
				lacksPipeline && p.Code == schema.CodeRuleFailed && p.Path.HasPrefix("spec")
		})
		return append(problems, legacyProblem(legacy[0], schema.Error))
	}
}
