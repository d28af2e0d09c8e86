package gatekeeper

import (
	"fmt"

	"github.com/crd-ls/crd-ls/internal/fieldchain"
)

// OPA's passes recurse into brackets, take four times as long for each
// comprehension inside another, and cubic time for a row of operators.
const (
	maxNesting        = 100
	maxComprehensions = 8
	maxOperators      = 200
)

// exceededLimit names what makes Rego too costly to compile, or returns "".
func exceededLimit(ts fieldchain.Tokens) string {
	type level struct {
		// operators are those of the current expression; inner is the deepest
		// nest of comprehensions in the brackets that were closed so far.
		operators, inner int
		comprehension    bool
	}
	open := []level{{}}
	for i, t := range ts {
		top := &open[len(open)-1]
		switch t.Text {
		case "(", "[", "{":
			if open = append(open, level{}); len(open) > maxNesting {
				return fmt.Sprintf("brackets %d deep", maxNesting)
			}
		case ")", "]", "}":
			if len(open) == 1 {
				continue
			}
			depth := top.inner
			if top.comprehension {
				depth++
			}
			if depth > maxComprehensions {
				return fmt.Sprintf("comprehensions more than %d deep", maxComprehensions)
			}
			open = open[:len(open)-1]
			outer := &open[len(open)-1]
			outer.inner = max(outer.inner, depth)
		case "+", "-", "*", "/", "%", "&", "|":
			top.comprehension = top.comprehension || t.Text == "|"
			if top.operators++; top.operators > maxOperators {
				return fmt.Sprintf("more than %d operators in a row", maxOperators)
			}
		case ",", ";", "=", ":":
			top.operators = 0
		default:
			if t.IsWord() && ts.At(i-1).IsWord() {
				top.operators = 0
			}
		}
	}
	return ""
}
