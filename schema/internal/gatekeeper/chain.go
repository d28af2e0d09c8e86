package gatekeeper

import (
	"github.com/crd-ls/crd-ls/internal/fieldchain"
	"github.com/crd-ls/crd-ls/schema"
)

// A chain is a way from a variable into its value, such as input.parameters.labels[_].key.
type chain struct {
	fieldchain.Chain
	// escapes means that its value goes on to code that may read any part of it.
	escapes bool
}

func (b block) language() fieldchain.Language {
	if b.engine == regoEngine {
		return fieldchain.Rego
	}
	return fieldchain.CEL
}

// chains returns every chain that may lead to the parameters.
func (b block) chains() []chain {
	var found []chain
	ts := b.language().Tokenize(b.text)
	for _, c := range b.language().Chains(ts, schema.SortedKeys(parameterRoots[b.engine])...) {
		if ts.Match(c.First-4, "object", ".", "get", "(") && ts.Match(c.Next, ",") {
			c.Steps = append(c.Steps, literalKeys(ts, c.Next+1)...)
		}
		inHas := b.engine == celEngine && ts.Match(c.First-2, "has", "(") && ts.Match(c.Next, ")")
		comparedWithNull := ts.Match(c.Next, "=", "=", "null") || ts.Match(c.Next, "!", "=", "null")
		found = append(found, chain{c, !inHas && !comparedWithNull})
	}
	return found
}

// literalKeys reads the second argument of object.get: a key, or a list of keys.
func literalKeys(ts fieldchain.Tokens, i int) []fieldchain.Step {
	if key, ok := ts.At(i).Unquoted(); ok && ts.Match(i+1, ",") {
		return []fieldchain.Step{{Token: key}}
	}
	var keys []fieldchain.Step
	for separator := "["; ts.Match(i, separator); i, separator = i+2, "," {
		key, ok := ts.At(i + 1).Unquoted()
		if !ok {
			return nil
		}
		keys = append(keys, fieldchain.Step{Token: key})
	}
	if !ts.Match(i, "]", ",") {
		return nil
	}
	return keys
}
