package gatekeeper

import (
	"slices"

	"github.com/open-policy-agent/gatekeeper/v3/pkg/util"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// Places in a constraint.
var (
	actionPath     = schema.Path{"spec", "enforcementAction"}
	scopedPath     = schema.Path{"spec", "scopedEnforcementActions"}
	parametersPath = schema.Path{"spec", "parameters"}
)

// The values that the webhook accepts. A test holds them equal to its lists.
var (
	scopedActions     = []string{string(util.Deny), string(util.Dryrun), string(util.Warn)}
	actions           = append(slices.Clone(scopedActions), string(util.Scoped))
	enforcementPoints = []string{
		util.WebhookEnforcementPoint, util.AuditEnforcementPoint, util.GatorEnforcementPoint,
		util.VAPEnforcementPoint, util.AllEnforcementPoints,
	}
	operators = []string{
		string(metav1.LabelSelectorOpIn), string(metav1.LabelSelectorOpNotIn),
		string(metav1.LabelSelectorOpExists), string(metav1.LabelSelectorOpDoesNotExist),
	}
)

// constraintProblems are the checks that the webhook adds to a constraint's schema.
func constraintProblems(constraint schema.Object) []schema.Problem {
	return slices.Concat(
		selectorProblems(constraint, schema.Path{"spec", "match", "labelSelector"}),
		selectorProblems(constraint, schema.Path{"spec", "match", "namespaceSelector"}),
		actionProblems(constraint),
	)
}

// selectorProblems asks about one label or requirement at a time, as the
// webhook's own paths name neither the selector nor the label.
func selectorProblems(constraint schema.Object, selector schema.Path) []schema.Problem {
	var problems []schema.Problem
	labels := schema.Get[schema.Object](constraint, selector.Child("matchLabels")...)
	for _, key := range schema.SortedKeys(labels) {
		at := selector.Child("matchLabels", key)
		value, isString := labels[key].(string)
		if !isString {
			continue
		}
		if errs := metavalidation.ValidateLabelName(key, field.NewPath("label")); len(errs) > 0 {
			problems = append(problems, verdict.Problem(constraint, at, errs[0]).AtKey())
		} else if errs := metavalidation.ValidateLabels(map[string]string{key: value}, field.NewPath("label")); len(errs) > 0 {
			problems = append(problems, verdict.Problem(constraint, at, errs[0]))
		}
	}
	for i, item := range schema.Get[[]any](constraint, selector.Child("matchExpressions")...) {
		at := selector.Child("matchExpressions", i)
		var requirement metav1.LabelSelectorRequirement
		if decode(item, &requirement) != nil {
			continue // the API server reports wrong types
		}
		problems = append(problems, oneOf(constraint, at.Child("operator"), operators...)...)
		options := metavalidation.LabelSelectorValidationOptions{AllowUnknownOperatorInRequirement: true}
		errs := metavalidation.ValidateLabelSelectorRequirement(requirement, options, field.NewPath(at.String()))
		problems = append(problems, verdict.Problems(constraint, errs)...)
	}
	return problems
}

func actionProblems(constraint schema.Object) []schema.Problem {
	action := schema.Get[string](constraint, actionPath...)
	scoped := schema.Get[[]any](constraint, scopedPath...)
	switch {
	case action != "" && !slices.Contains(actions, action):
		return oneOf(constraint, actionPath, actions...)
	case action != string(util.Scoped) && len(scoped) > 0:
		return []schema.Problem{schema.Warningf(schema.CodeDroppedField, scopedPath,
			`Gatekeeper ignores scopedEnforcementActions unless enforcementAction is "scoped"`).AtKey()}
	case action != string(util.Scoped):
		return nil
	case scoped == nil:
		return []schema.Problem{schema.Errorf(schema.CodeMissingField, scopedPath, `enforcementAction "scoped" needs scopedEnforcementActions`)}
	}
	var problems []schema.Problem
	for i := range scoped {
		problems = append(problems, oneOf(constraint, scopedPath.Child(i, "action"), scopedActions...)...)
		at := scopedPath.Child(i, "enforcementPoints")
		points := schema.Get[[]any](constraint, at...)
		if len(points) == 0 {
			problems = append(problems, schema.Errorf(schema.CodeMissingField, at, "a scoped action needs at least one entry in enforcementPoints"))
		}
		for j := range points {
			problems = append(problems, oneOf(constraint, at.Child(j, "name"), enforcementPoints...)...)
		}
	}
	return problems
}
