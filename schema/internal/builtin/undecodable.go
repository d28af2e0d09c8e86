package builtin

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cascade"
)

// checkUndecodable finds all the problems of an object that may not decode, where the
// server would stop at the first. It validates the object without the values that
// do not decode, and with them repaired. What shows only once comes from those values.
func (v *validation) checkUndecodable(object schema.Object) []schema.Problem {
	d := v.decodePartly(object)
	if len(d.problems) > maxProblems {
		v.stoppedAtLimit()
		return d.problems
	}
	submit := func(variant schema.Object) []schema.Problem {
		if typed, ok := v.decode(variant); ok {
			return v.submit(object, typed)
		}
		return nil
	}
	others := submit(d.without)
	if len(d.problems) == 0 || len(others) == 0 {
		return append(d.problems, others...)
	}
	for i := range d.problems {
		findHome(&d.problems[i], others)
	}
	others = slices.DeleteFunc(others, func(p schema.Problem) bool {
		return slices.ContainsFunc(d.problems, func(cause schema.Problem) bool { return explains(cause, p, d.without) })
	})
	return append(d.problems, cascade.KeepCommon(others, submit(d.repaired()))...)
}

// findHome points an unknown field to a place where a field of its name is missing.
func findHome(cause *schema.Problem, others []schema.Problem) {
	if cause.Code != schema.CodeUnknownField || cascade.Intended(*cause) != nil {
		return
	}
	for _, p := range others {
		if p.Code == schema.CodeMissingField && len(p.Path) > 1 && p.Path.Key() == cause.Path.Key() {
			cause.Message += "; it belongs under " + p.Path.Parent().String()
			cause.Related = []schema.Related{{Path: p.Path, Message: "it belongs here"}}
			cause.Homes = []schema.Path{p.Path}
			return
		}
	}
}

// explains reports whether a problem may be due to leaving out a value that does not decode.
func explains(cause, p schema.Problem, without schema.Object) bool {
	touches := func(place schema.Path) bool { return p.Path.HasPrefix(place...) || place.HasPrefix(p.Path...) }
	if slices.ContainsFunc(p.Related, func(related schema.Related) bool { return cause.Path.HasPrefix(related.Path...) }) {
		return true
	}
	if cause.Code != schema.CodeUnknownField {
		return touches(cause.Path)
	}
	if home := cascade.Intended(cause); home != nil && (p.Path.HasPrefix(home...) || p.Code == schema.CodeMissingField && touches(home)) {
		return true
	}
	return p.Path.Equal(cause.Path.Parent()) && len(schema.Get[schema.Object](without, p.Path...)) == 0
}
