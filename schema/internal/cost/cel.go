package cost

import (
	"fmt"

	"github.com/crd-ls/crd-ls/internal/fieldchain"
)

// MaxCEL bounds the sum of [CEL] over one object. It takes a few seconds to compile.
const MaxCEL = 10_000

// TooMuchCEL is the reason to give when MaxCEL is passed.
var TooMuchCEL = fmt.Sprintf("its CEL would take longer to compile than %d ordinary expressions", MaxCEL)

// CEL estimates the work of compiling an expression. An ordinary one costs 1.
//
// The type checker takes cubic time in the depth of brackets. And a map with a
// computed key, such as {x: x}, can double the size of a type.
func CEL(expression string) int {
	const parserDepth = 250 // deeper expressions are refused before they are checked
	tokens := fieldchain.CEL.Tokenize(expression)
	depth, deepest, doublings := 0, 0, 0
	for i, t := range tokens {
		switch t.Text {
		case "(", "[", "{":
			depth++
			deepest = min(max(deepest, depth), parserDepth)
		case ")", "]", "}":
			depth--
		}
		if t.Text == "{" && opensComputedKey(tokens, i) {
			doublings++
		}
	}
	return 1<<min(doublings, 20) + deepest*deepest*deepest/2000
}

func opensComputedKey(tokens fieldchain.Tokens, brace int) bool {
	before, key := tokens.At(brace-1), brace+1
	if tokens.Match(key, "?") {
		key++
	}
	isMessage := before.IsName() && before.Text != "in" // Object{name: value}
	isLiteral := !tokens.At(key).IsName() && tokens.Match(key+1, ":")
	return !isMessage && !isLiteral && !tokens.Match(key, "}")
}
