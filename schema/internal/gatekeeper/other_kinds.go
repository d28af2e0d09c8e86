package gatekeeper

import (
	providers "github.com/open-policy-agent/frameworks/constraint/pkg/apis/externaldata/unversioned"
	"github.com/open-policy-agent/frameworks/constraint/pkg/externaldata"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/expansion"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/mutators/assign"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/mutators/assignimage"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/mutators/assignmeta"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/mutators/modifyset"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

const mutationsGroup = "mutations.gatekeeper.sh"

// admissionChecks are the webhook's checks of Gatekeeper's other kinds.
var admissionChecks = map[schema.GroupKind]func(schema.Object) []schema.Problem{
	{Group: "config.gatekeeper.sh", Kind: "Config"}: func(config schema.Object) []schema.Problem {
		return oneOf(config, namePath, "config")
	},
	{Group: "expansion.gatekeeper.sh", Kind: "ExpansionTemplate"}: expansionProblems,
	{Group: mutationsGroup, Kind: "Assign"}:                       admit(assign.IsValidAssign, "parameters", mutatorParts("spec.a")),
	{Group: mutationsGroup, Kind: "AssignImage"}:                  admit(assignimage.IsValidAssignImage, "parameters", mutatorParts("spec.a")),
	{Group: mutationsGroup, Kind: "ModifySet"}:                    admit(modifyset.IsValidModifySet, "parameters", mutatorParts("spec.a")),
	{Group: mutationsGroup, Kind: "AssignMetadata"}:               admit(assignmeta.IsValidAssignMetadata, "parameters", mutatorParts("metadata.labels.a")),
	{Group: "externaldata.gatekeeper.sh", Kind: "Provider"}: admit(
		func(provider *providers.Provider) error { return externaldata.NewCache().Upsert(provider) },
		"caBundle", []validPart{{schema.Path{"spec", "url"}, "https://provider"}, {schema.Path{"spec", "timeout"}, int64(1)}}),
}

var admitExpansion = admit(expansion.ValidateTemplate, "generatedGVK", nil)

// expansionProblems first restates the fields that the webhook needs, as its own error names no place.
func expansionProblems(template schema.Object) []schema.Problem {
	var problems []schema.Problem
	for _, key := range []string{"applyTo", "templateSource", "generatedGVK"} {
		at := schema.Path{"spec", key}
		if value := schema.Get[any](template, at...); value == nil {
			problems = append(problems, schema.MissingField(at))
		} else if gotemplate.IsEmpty(value) {
			problems = append(problems, schema.Errorf(schema.CodeInvalidValue, at, "%s must not be empty", key))
		}
	}
	if problems != nil {
		return problems
	}
	return admitExpansion(template)
}

// A validPart is a value that the webhook accepts at a path.
type validPart struct {
	at    schema.Path
	value any
}

func mutatorParts(location string) []validPart {
	all := []any{"a"}
	return []validPart{
		{schema.Path{"spec", "applyTo"}, []any{schema.Object{"groups": all, "versions": all, "kinds": all}}},
		{schema.Path{"spec", "parameters", "pathTests"}, []any{}},
		{schema.Path{"spec", "location"}, location},
	}
}

// admit wraps one of the webhook's checks. Its error names no place, so parts
// are replaced by valid ones until the error changes; if it never does, the
// blame is on the remaining key of spec.
func admit[T any](check func(*T) error, remaining string, parts []validPart) func(schema.Object) []schema.Problem {
	refusal := func(object schema.Object) string {
		var typed T
		if decode(object, &typed) != nil {
			return "" // the API server reports wrong types
		}
		if err := guarded(func() error { return check(&typed) }); err != nil {
			return err.Error()
		}
		return ""
	}
	return func(object schema.Object) []schema.Problem {
		const longestName = 63
		name := schema.Get[string](object, namePath...)
		if len(name) > longestName {
			return []schema.Problem{schema.Errorf(schema.CodeInvalidValue, namePath, "name must have at most %d characters", longestName)}
		}
		object = runtime.DeepCopyJSON(object)
		if name == "" {
			namePath.Set(object, "generated")
		}
		message := refusal(object)
		if message == "" {
			return nil
		}
		at := schema.Path{"spec", remaining}
		for _, part := range parts {
			if part.at.Set(object, part.value); refusal(object) != message {
				at = part.at
				break
			}
		}
		return []schema.Problem{schema.Errorf(schema.CodeInvalidValue, at, "Gatekeeper refuses this: %s", verdict.Tidy(message))}
	}
}
