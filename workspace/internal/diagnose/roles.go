package diagnose

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
)

// validate is [schema.View.Validate] for an object that may be only a part of one.
func (j judge) validate(view *schema.View, object schema.Object) (schema.Lookup, []schema.Problem) {
	if j.class.Role == classify.Patch {
		return j.validatePatch(view, object)
	}
	lookup, problems := j.send(view, object)
	lacksFields := hasCode(problems, schema.CodeMissingField)
	if lacksFields && (j.class.Role == classify.UnusedPatch || j.applied.MayBePartial || classify.IsMerged(object)) {
		problems = ofPart(problems)
	} else if lacksFields && j.class.Undeployed {
		said := problems[slices.IndexFunc(problems, func(p schema.Problem) bool { return p.Code == schema.CodeMissingField })]
		said.Severity, said.Message = schema.Info, "checked only as a part of an object, since nothing deploys this file: "+said.Message
		problems = append(ofPart(problems), said)
	}
	mayBeOldPatch := j.class.Role == classify.Beside && lacksFields
	for i, p := range problems {
		isOfShape := p.Code == schema.CodeUnknownField || p.Code == schema.CodeWrongType
		if j.class.Role == classify.UnusedPatch || mayBeOldPatch && !isOfShape { // nothing applies it as it is
			problems[i].Severity = max(p.Severity, schema.Warning)
		}
	}
	return lookup, problems
}

// ofPart returns the problems that a part of an object has, whatever the rest is.
func ofPart(problems []schema.Problem) []schema.Problem {
	return slices.DeleteFunc(problems, func(p schema.Problem) bool {
		isOneValue := p.Code == schema.CodeInvalidValue && p.Allowed != nil && p.Suggestion != ""
		return p.Code != schema.CodeUnknownField && p.Code != schema.CodeWrongType && !p.Path.HasPrefix("apiVersion") && !isOneValue
	})
}

// mayBeMended reports whether a build may make a problem go away, so that only what it builds can be judged.
func (j judge) mayBeMended(object any, p schema.Problem) bool {
	return j.renderer != nil && checkIdentity(object) == nil && j.renderer.MayMend(j.class.Role, object.(schema.Object), p)
}

// validatePatch reports the unknown fields and wrong types in a strategic-merge patch.
func (j judge) validatePatch(view *schema.View, patch schema.Object) (schema.Lookup, []schema.Problem) {
	gvk := schema.GVKOf(patch)
	if j.class.PatchedKind != "" && j.class.PatchedKind != gvk.Kind {
		return schema.Lookup{}, nil // its own kind means nothing; the build shows its faults
	}
	lookup := view.Lookup(gvk)
	if len(lookup.Choices) == 0 { // whether the kind is served is said of the object that it patches
		return lookup, slices.DeleteFunc(slices.Clone(lookup.Problems), func(p schema.Problem) bool { return p.Severity != schema.Info })
	}
	var problems []schema.Problem
	for _, choice := range lookup.Choices {
		problems = slices.DeleteFunc(schema.CheckShape(choice.Fields(), patch), func(p schema.Problem) bool {
			value, _ := p.Path.Find(patch)
			isDirective := strings.HasPrefix(p.Path.Key(), "$") || schema.Get[string](value, "$patch") != ""
			return isDirective || value == nil || j.mayBeMended(patch, p) // null removes the field
		})
		if len(problems) == 0 {
			break
		}
	}
	return lookup, problems
}

// ofFixture returns the problems that a test's data has however it is completed:
// those of its kind, its keys and its types.
func ofFixture(object schema.Object, problems []schema.Problem) []schema.Problem {
	return slices.DeleteFunc(slices.Clone(problems), func(p schema.Problem) bool {
		switch p.Code {
		case schema.CodeUnknownKind, schema.CodeBrokenTemplate, schema.CodeUnservedVersion, schema.CodeRemovedAPI:
			return false
		case schema.CodeUnknownField:
			return slices.ContainsFunc(p.Path, isAssertion)
		case schema.CodeWrongType:
			value, _ := p.Path.Find(object)
			members, _ := value.(schema.Object)
			return value == nil || isAssertion(value) || slices.ContainsFunc(p.Path, isAssertion) ||
				slices.ContainsFunc(schema.SortedKeys(members), func(key string) bool { return isAssertion(key) })
		}
		return true
	})
}

// ofSample returns, as warnings, the slips that may keep a policy from seeing what a test means to show it.
func ofSample(object schema.Object, problems []schema.Problem) []schema.Problem {
	return schema.AtMost(schema.Warning, slices.DeleteFunc(ofFixture(object, problems), func(p schema.Problem) bool { return p.Code == schema.CodeRemovedAPI }))
}

// isAssertion reports whether a key or value is one of Chainsaw's expressions, such as (length(ports)) or ~.containers.
func isAssertion(value any) bool {
	text, _ := value.(string)
	return strings.HasPrefix(text, "(") || strings.HasPrefix(text, "~") || strings.Contains(text, "->")
}
