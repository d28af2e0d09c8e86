// Package cascade drops the problems that only follow from another, so that one mistake is reported once.
//
// These filters go by codes and paths alone. What follows from one system's own
// rules is in that system's cascade.go. Like [slices.DeleteFunc], a filter changes its first argument.
package cascade

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// Intended returns where an unknown field was probably meant to be, or nil.
func Intended(p schema.Problem) schema.Path {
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

// Lost returns the place that lacks its value because of a decoding error, or nil if that is not known.
func Lost(p schema.Problem) schema.Path {
	switch {
	case p.Severity != schema.Error:
		return nil
	case p.Code == schema.CodeUnknownField:
		return Intended(p)
	}
	return p.Path
}

// DropUndecoded drops what comes from leaving out the values that could not be
// decoded: the problems in their places, and the failed rules of their parents.
func DropUndecoded(problems, decodeErrors []schema.Problem) []schema.Problem {
	if len(decodeErrors) == 0 {
		return problems
	}
	lost, parents := PathSet{}, PathSet{}
	for _, cause := range decodeErrors {
		if at := Lost(cause); at != nil {
			lost.Add(at)
			parents.Add(at.Parent())
		}
	}
	return slices.DeleteFunc(problems, func(p schema.Problem) bool {
		return lost.covers(p.Path) || p.Code == schema.CodeRuleFailed && parents.Has(p.Path)
	})
}

// DropBelowWrongTypes drops what is said of the enum, bounds or keys of a value that has the wrong type.
func DropBelowWrongTypes(problems []schema.Problem) []schema.Problem {
	illTyped := PathSet{}
	for _, p := range problems {
		if p.Code == schema.CodeWrongType {
			illTyped.Add(p.Path)
		}
	}
	return slices.DeleteFunc(problems, func(p schema.Problem) bool {
		return p.Code != schema.CodeWrongType && illTyped.covers(p.Path)
	})
}

// DropBelow drops the problems at or below an error that an earlier check found.
func DropBelow(problems, earlier []schema.Problem) []schema.Problem {
	return dropBelow(problems, earlier, func(p schema.Problem) schema.Path { return p.Path })
}

// DropBelowIntended drops the problems at or below the place that an unknown field was meant for.
func DropBelowIntended(problems, earlier []schema.Problem) []schema.Problem {
	return dropBelow(problems, earlier, Intended)
}

func dropBelow(problems, earlier []schema.Problem, place func(schema.Problem) schema.Path) []schema.Problem {
	faulty := PathSet{}
	for _, p := range earlier {
		if at := place(p); p.Severity == schema.Error && len(at) > 0 {
			faulty.Add(at)
		}
	}
	return slices.DeleteFunc(problems, func(p schema.Problem) bool { return faulty.covers(p.Path) })
}

// DropOutsideSchemas is for a template that is laid out like a CRD. If the API server refuses
// it, the derived CRD adds nothing new but the faults in the schemas, which the server does not read.
func DropOutsideSchemas(crdFaults, ofTemplate []schema.Problem) []schema.Problem {
	if !schema.HasErrors(ofTemplate) {
		return crdFaults
	}
	return slices.DeleteFunc(crdFaults, func(p schema.Problem) bool {
		return p.Code != schema.CodeLimitExceeded && !p.Path.HasPrefix("spec", "versions", schema.Any, "schema", "openAPIV3Schema", schema.Any)
	})
}

// Merge appends to known the problems of places that have no error yet.
func Merge(known, further []schema.Problem) []schema.Problem {
	faulty := PathSet{}
	for _, p := range known {
		if p.Severity == schema.Error {
			faulty.Add(p.Path)
		}
	}
	for _, p := range further {
		if !faulty.Has(p.Path) {
			known = append(known, p)
		}
	}
	return known
}

// OnePerToken keeps the first of the problems that several checks find in one key or value.
func OnePerToken(problems []schema.Problem) []schema.Problem {
	keys, values := PathSet{}, PathSet{}
	return slices.DeleteFunc(problems, func(p schema.Problem) bool {
		seen := values
		if p.OnKey {
			seen = keys
		}
		repeated := seen.Has(p.Path)
		seen.Add(p.Path)
		return repeated
	})
}

// KeepCommon keeps the problems that a variant of the same object has too.
func KeepCommon(problems, ofVariant []schema.Problem) []schema.Problem {
	return slices.DeleteFunc(problems, func(p schema.Problem) bool {
		return !slices.ContainsFunc(ofVariant, func(q schema.Problem) bool { return p.Message == q.Message && p.Path.Equal(q.Path) })
	})
}
