// Package celrule follows the fields that the CEL rules of a schema name.
// Every system writes its rules as OpenAPI does, so they are handled here, once.
package celrule

import (
	"github.com/crd-ls/crd-ls/internal/fieldchain"
	"github.com/crd-ls/crd-ls/schema"
)

// variables stand for the value that a rule is on.
var variables = []string{"self", "oldSelf"}

// ruleOwner returns the path of the schema whose rule is the string at a path.
func ruleOwner(at schema.Path) (owner schema.Path, ok bool) {
	n := len(at)
	if n < 3 || at[n-3] != "x-kubernetes-validations" || at[n-1] != "rule" && at[n-1] != "messageExpression" {
		return nil, false
	}
	return at[: n-3 : n-3], true
}

// schemaOf returns the path of the schema one step below another.
func schemaOf(parent schema.Path, step fieldchain.Step) schema.Path {
	if step.Computed {
		return parent.Child("items")
	}
	return parent.Child("properties", step.Text)
}

// References returns the fields that the CEL rules of a document name through self.
func References(document any) []schema.Reference {
	var references []schema.Reference
	schema.Walk(document, func(at schema.Path, value any) {
		owner, ok := ruleOwner(at)
		rule, _ := value.(string)
		if !ok {
			return
		}
		for _, chain := range fieldchain.CEL.Chains(fieldchain.CEL.Tokenize(rule), variables...) {
			declared := owner
			for _, step := range chain.Steps[1:] {
				declared = schemaOf(declared, step)
				if _, exists := declared.Find(document); exists && !step.Computed {
					references = append(references, schema.Reference{Path: at.Child(), Within: step.Range, Target: declared})
				}
			}
		}
	})
	return references
}
