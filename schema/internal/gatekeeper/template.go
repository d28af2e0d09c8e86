package gatekeeper

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/gatekeeper/v3/pkg/target"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
)

// templateProblems is all that is wrong with a template beyond its own CRD's schema.
func templateProblems(template schema.Object) []schema.Problem {
	definition, problems := define(template)
	if definition != nil {
		problems = definitionFaults(template, definition)
	}
	return slices.Concat(
		webhookProblems(template),
		problems,
		crd.DroppedExactKeywords(schema.Get[any](template, openAPIPath...), openAPIPath),
		loadProblems(template),
		policyProblems(template),
		ignoredCode(template),
		undeclaredParameters(template),
	)
}

// webhookProblems are the webhook's checks of names and targets. Upstream's are
// unexported and stop at the first fault; a test holds these equal to them.
func webhookProblems(template schema.Object) []schema.Problem {
	var problems []schema.Problem
	name, kind := schema.Get[string](template, namePath...), constraintKind(template).Kind
	if name != "" && kind != "" && !strings.EqualFold(name, kind) {
		want := strings.ToLower(kind)
		problem := schema.Errorf(schema.CodeInvalidTemplate, namePath, "a template's name must be its kind in lower case: %s", schema.Quote(want))
		problem.Suggestion = want
		problem.Related = []schema.Related{{Path: kindPath, Message: "the kind"}}
		problems = append(problems, problem)
	}

	targets := schema.Get[[]any](template, targetsPath...)
	switch {
	case schema.Get[any](template, targetsPath...) == nil:
		problems = append(problems, schema.MissingField(targetsPath))
	case len(targets) != 1:
		problems = append(problems, schema.Errorf(schema.CodeInvalidTemplate, targetsPath,
			"a template needs exactly one target, not %d", len(targets)).AtKey())
	}
	for i := range targets {
		at := targetsPath.Child(i)
		problems = append(problems, oneOf(template, at.Child("target"), target.Name)...)
		operations := schema.Get[[]any](template, at.Child("operations")...)
		if star := slices.Index(operations, any("*")); star >= 0 && len(operations) > 1 {
			problems = append(problems, schema.Errorf(schema.CodeInvalidValue, at.Child("operations", star),
				`"*" means every operation, so it must be the only one`))
		}
	}
	return problems
}
