package crd

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// withoutEchoes drops the problems that only come from leaving out what could
// not be decoded: an ill-typed value, or a misspelt or misplaced key.
func withoutEchoes(problems, undecoded []schema.Problem) []schema.Problem {
	if len(undecoded) == 0 {
		return problems
	}
	absent, parents := pathSet{}, pathSet{}
	for _, cause := range undecoded {
		if at := meant(cause); at != nil {
			absent.add(at)
			parents.add(at.Parent())
		}
	}
	return slices.DeleteFunc(problems, func(p schema.Problem) bool {
		return absent.covers(p.Path) || p.Code == schema.CodeRuleFailed && parents.has(p.Path)
	})
}

// withinSoundTypes drops what is said of the enum, bounds or keys of a value that has the wrong type.
func withinSoundTypes(problems []schema.Problem) []schema.Problem {
	illTyped := pathSet{}
	for _, p := range problems {
		if p.Code == schema.CodeWrongType {
			illTyped.add(p.Path)
		}
	}
	return slices.DeleteFunc(problems, func(p schema.Problem) bool {
		return p.Code != schema.CodeWrongType && illTyped.covers(p.Path)
	})
}

// onePerToken keeps the first of the problems that several checks find in one key or value.
func onePerToken(problems []schema.Problem) []schema.Problem {
	keys, values := pathSet{}, pathSet{}
	return slices.DeleteFunc(problems, func(p schema.Problem) bool {
		seen := values
		if p.OnKey {
			seen = keys
		}
		repeated := seen.has(p.Path)
		seen.add(p.Path)
		return repeated
	})
}

// meant is where the author wanted an undecoded value to be, if that is known.
func meant(cause schema.Problem) schema.Path {
	switch {
	case cause.Severity != schema.Error:
		return nil
	case cause.Code != schema.CodeUnknownField:
		return cause.Path
	case cause.Suggestion != "":
		return cause.Path.Parent().Child(cause.Suggestion)
	case len(cause.Related) > 0:
		return cause.Related[0].Path
	}
	return nil
}

type pathSet map[string]bool

func (s pathSet) add(at schema.Path)      { s[at.String()] = true }
func (s pathSet) has(at schema.Path) bool { return s[at.String()] }

// covers reports whether a path is in the set, or below one that is.
func (s pathSet) covers(at schema.Path) bool {
	for end := range len(at) + 1 {
		if s.has(at[:end]) {
			return true
		}
	}
	return false
}
