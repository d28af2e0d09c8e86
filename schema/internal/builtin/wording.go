package builtin

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// describe makes the problem of an error at its place, in terms of what is written there.
func (l locator) describe(at schema.Path, err field.Error) schema.Problem {
	value, written := at.Find(l.object)
	if volumes := volumesOf(at, &err); volumes != nil && written {
		return l.unknownVolume(at, spell(value), volumes)
	}
	switch {
	case written && same(value, err.BadValue):
		err.BadValue = value
	case written && l.isKeyOf(at, &err):
		return verdict.Problem(l.object, at.Parent(), &err)
	case written && err.Type == field.ErrorTypeRequired && spell(value) != "":
		err.Type, err.BadValue = field.ErrorTypeInvalid, value
		if err.Detail == "" {
			err.Detail = "counts as not set, and it is required"
		}
	case written && err.BadValue == "" && value != "" && err.Type != field.ErrorTypeNotSupported:
		err.BadValue = nil
	case !written && at.Key() != "" && err.Type != field.ErrorTypeForbidden && isZero(err.BadValue):
		err.Type = field.ErrorTypeRequired
	}
	problem := verdict.Problem(l.object, at, &err)
	if list, ok := strings.CutPrefix(err.Detail, validValues); ok {
		problem = verdict.Allow(problem, verdict.Listed(list))
	}
	switch {
	case isSelectorMismatch(&err):
		problem.Message = "the template's labels do not match spec.selector"
		problem.Related = []schema.Related{{Path: schema.Path{"spec", "selector"}, Message: "the selector"}}
		problem.Selector = schema.Path{"spec", "selector", "matchLabels"}
		if schema.GVKOf(l.object).Kind == "ReplicationController" { // its selector is nothing but labels
			problem.Selector = problem.Selector.Parent()
		}
	case problem.Code == schema.CodeMissingField:
		// It is shown on the nearest parent that is written, so name it from there.
		if below := at[len(at.Existing(l.object)):]; len(below) > 1 {
			problem.Message = strings.Replace(problem.Message, schema.Quote(at.Key()), strconv.Quote(below.String()), 1)
		}
	case !written && spell(err.BadValue) != "" && problem.Code == schema.CodeInvalidValue:
		problem.Message += " (this is its default)"
		problem.Suggestion = ""
	}
	return problem
}

func isSelectorMismatch(err *field.Error) bool {
	return strings.Contains(err.Detail, selectorMismatch)
}
