package unknown

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// ruleReads reports whether the CEL rule that failed may have read the value at a path.
func (t *trial) ruleReads(p schema.Problem, at schema.Path) bool {
	for depth := min(len(p.Path), len(at)); depth >= 0; depth-- {
		scope := t.root.At(p.Path[:depth])
		if scope == nil || !at.HasPrefix(p.Path[:depth]...) {
			continue
		}
		for _, rule := range scope.Rules {
			if mayHaveFailed := p.Rule == "" || p.Rule == rule.Expression; mayHaveFailed && reads(rule.Expression, scope, at[depth:]) {
				return true
			}
		}
	}
	return false
}

// reads follows a path through the names in an expression. It stops at a value
// that is used whole, and so reads all that is below it.
func reads(expression string, f *schema.Field, path schema.Path) bool {
	for _, step := range path {
		key, _ := step.(string)
		if f == nil {
			break
		}
		// A key that CEL has to escape cannot be found by its name.
		if f.Properties[key] != nil && !strings.ContainsAny(key, "./-") && !strings.Contains(expression, key) {
			return !slices.ContainsFunc(f.Names(), func(name string) bool { return strings.Contains(expression, name) })
		}
		f = f.Child(step)
	}
	return true
}
