package builtin

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// judgeInParts finds all the faults of an object that does not decode, where
// the server would stop at the first. It asks twice: without the misfits, and
// with them mended as well as can be guessed. What shows only once comes from them.
func (v *validator) judgeInParts(object schema.Object) []schema.Problem {
	// Each misfit is compared with each other problem, and no report shows this many.
	const flood = 1000
	misfits, without, mended := v.sift(object)
	if len(misfits) > flood {
		return misfits
	}
	ask := func(sifted schema.Object) []schema.Problem {
		if typed, ok := v.decode(sifted); ok {
			return guarded(func() []schema.Problem { return v.submit(object, typed) })
		}
		return nil
	}
	others := ask(without)
	if len(misfits) == 0 || len(others) == 0 {
		return append(misfits, others...)
	}
	for i := range misfits {
		findHome(&misfits[i], others)
	}
	second := ask(mended)
	return append(misfits, slices.DeleteFunc(others, func(p schema.Problem) bool {
		return slices.ContainsFunc(misfits, func(misfit schema.Problem) bool { return explains(misfit, p, without) }) ||
			!slices.ContainsFunc(second, func(q schema.Problem) bool { return p.Message == q.Message && p.Path.Equal(q.Path) })
	})...)
}

// findHome points an unknown field to a place where a field of its name is missing.
func findHome(misfit *schema.Problem, others []schema.Problem) {
	if misfit.Code != schema.CodeUnknownField || intendedPlace(*misfit) != nil {
		return
	}
	for _, p := range others {
		if p.Code == schema.CodeMissingField && len(p.Path) > 1 && p.Path.Key() == misfit.Path.Key() {
			misfit.Message += "; it belongs under " + p.Path.Parent().String()
			misfit.Related = []schema.Related{{Path: p.Path, Message: "it belongs here"}}
			return
		}
	}
}

// explains reports whether a problem may be due to leaving a misfit out of the object.
func explains(misfit, p schema.Problem, without schema.Object) bool {
	touches := func(place schema.Path) bool { return p.Path.HasPrefix(place...) || place.HasPrefix(p.Path...) }
	if slices.ContainsFunc(p.Related, func(related schema.Related) bool { return misfit.Path.HasPrefix(related.Path...) }) {
		return true
	}
	if misfit.Code != schema.CodeUnknownField {
		return touches(misfit.Path)
	}
	if home := intendedPlace(misfit); home != nil && (p.Path.HasPrefix(home...) || p.Code == schema.CodeMissingField && touches(home)) {
		return true
	}
	return p.Path.Equal(misfit.Path.Parent()) && len(schema.Get[schema.Object](without, p.Path...)) == 0
}

// intendedPlace returns where an unknown field was probably meant to be, if that is known.
func intendedPlace(p schema.Problem) schema.Path {
	switch {
	case p.Code != schema.CodeUnknownField:
		return nil
	case p.Suggestion != "":
		return p.Path.Parent().Child(p.Suggestion)
	case len(p.Related) > 0:
		return p.Related[0].Path
	}
	return nil
}
