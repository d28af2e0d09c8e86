package crossplane

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

func errorsOf(problems []schema.Problem) []schema.Problem {
	var errors []schema.Problem
	for _, p := range problems {
		if p.Severity == schema.Error {
			errors = append(errors, p)
		}
	}
	return errors
}

// withFurther adds to known the problems of places that have no error yet.
func withFurther(known, further []schema.Problem) []schema.Problem {
	errors := errorsOf(known)
	for _, p := range further {
		if !slices.ContainsFunc(errors, func(e schema.Problem) bool { return e.Path.Equal(p.Path) }) {
			known = append(known, p)
		}
	}
	return known
}
