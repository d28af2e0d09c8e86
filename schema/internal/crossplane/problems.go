package crossplane

import "github.com/crd-ls/crd-ls/schema"

func errorsOf(problems []schema.Problem) []schema.Problem {
	var errors []schema.Problem
	for _, p := range problems {
		if p.Severity == schema.Error {
			errors = append(errors, p)
		}
	}
	return errors
}
