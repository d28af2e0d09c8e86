package crossplane

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cascade"
	"github.com/crd-ls/crd-ls/schema/internal/crossplane/composition"
)

// compositionInV1 adds the checks of Crossplane 1's webhook to the API server's.
func compositionInV1(server validator) validator {
	return func(object schema.Object, kinds schema.Resolver) []schema.Problem {
		stripped, warnings := withoutEnvironment(object)
		return cascade.Merge(server(stripped, kinds), slices.Concat(
			modeFaults(object), resourceNameFaults(object), credentialFaults(object),
			composition.RecipeFaults(object, schema.Path{"spec"}), warnings))
	}
}

// standInPatchTypes have the same fields as the patch types that went with spec.environment.
var standInPatchTypes = map[string]string{
	"FromEnvironmentFieldPath": "FromCompositeFieldPath",
	"ToEnvironmentFieldPath":   "ToCompositeFieldPath",
	"CombineFromEnvironment":   "CombineFromComposite",
	"CombineToEnvironment":     "CombineToComposite",
}

// withoutEnvironment takes out what Crossplane 1 had until 1.17, and warns about
// it once: the bundled schema is of a later release, but the user's may not be.
func withoutEnvironment(object schema.Object) (schema.Object, []schema.Problem) {
	object = runtime.DeepCopyJSON(object)
	var uses []schema.Path
	spec := schema.Get[schema.Object](object, "spec")
	if _, written := spec["environment"]; written {
		delete(spec, "environment")
		uses = append(uses, schema.Path{"spec", "environment"})
	}
	for _, list := range []string{"patchSets", "resources"} {
		for i, owner := range schema.Get[[]any](spec, list) {
			for j, patch := range schema.Get[[]any](owner, "patches") {
				if standIn, removed := standInPatchTypes[schema.Get[string](patch, "type")]; removed {
					at := schema.Path{"spec", list, i, "patches", j, "type"}
					at.Set(object, standIn)
					uses = append(uses, at)
				}
			}
		}
	}
	if uses == nil {
		return object, nil
	}
	warning := schema.Warningf(schema.CodeLegacyComposition, uses[0],
		"Crossplane 1.18 and later have no built-in environment; use mode: Pipeline with function-environment-configs and function-patch-and-transform")
	warning.OnKey = uses[0].Key() == "environment"
	return object, []schema.Problem{warning}
}

func modeFaults(object schema.Object) []schema.Problem {
	var needed string
	switch mode := schema.Get[any](object, "spec", "mode"); {
	case mode == "Pipeline":
		needed = "pipeline"
	case mode != nil && mode != "Resources":
		return nil
	case schema.Get[any](object, "spec", "resources") == nil && schema.Get[any](object, "spec", "pipeline") != nil:
		return []schema.Problem{schema.Errorf(schema.CodeInvalidValue, schema.Path{"spec", "mode"},
			"Crossplane 1 runs a pipeline only with mode: Pipeline")}
	default:
		needed = "resources"
	}
	at := schema.Path{"spec", needed}
	value, written := at.Find(object)
	if !written {
		return []schema.Problem{schema.MissingField(at)}
	}
	if list, isList := value.([]any); value == nil || isList && len(list) == 0 {
		return []schema.Problem{schema.Errorf(schema.CodeInvalidValue, at, "%s must not be empty", needed)}
	}
	return nil
}

// resourceNameFaults holds resources to distinct names, which only all of them may go without.
func resourceNameFaults(object schema.Object) []schema.Problem {
	resources := schema.Get[[]any](object, "spec", "resources")
	named := len(schema.Get[[]any](object, "spec", "pipeline")) > 0 ||
		slices.ContainsFunc(resources, func(resource any) bool { return schema.Get[string](resource, "name") != "" })
	var problems []schema.Problem
	seen := map[string]bool{}
	for i, resource := range resources {
		at, name := schema.Path{"spec", "resources", i, "name"}, schema.Get[string](resource, "name")
		switch {
		case name == "" && named:
			problems = append(problems, schema.Errorf(schema.CodeMissingField, at,
				"this resource needs a name, since others have one or there is a pipeline"))
		case name != "" && seen[name]:
			problems = append(problems, schema.Errorf(schema.CodeDuplicateValue, at,
				"an earlier resource is also named %s", schema.Quote(name)))
		}
		seen[name] = true
	}
	return problems
}

func credentialFaults(object schema.Object) []schema.Problem {
	var problems []schema.Problem
	for i, step := range schema.Get[[]any](object, "spec", "pipeline") {
		for j, credential := range schema.Get[[]any](step, "credentials") {
			if schema.Get[string](credential, "source") == "Secret" && schema.Get[any](credential, "secretRef") == nil {
				problems = append(problems, schema.MissingField(schema.Path{"spec", "pipeline", i, "credentials", j, "secretRef"}))
			}
		}
	}
	return problems
}
