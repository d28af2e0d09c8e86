package flux

import (
	"regexp"

	"github.com/crd-ls/crd-ls/schema"
)

// An expression is one ${...} of a text, with those inside it. Flux's parser keeps no positions.
type expression struct {
	schema.Range
	name       string
	hasDefault bool
}

var expressionStart = regexp.MustCompile(`^\$\{#?(\w*)(:?[-=+?])?`)

// expressionsIn returns the outermost expressions of a text. One that is not closed ends with the text.
func expressionsIn(text string) (found []expression) {
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "$$":
			i++
		case "${":
			end := i + len("${")
			for depth := 1; end < len(text) && depth > 0; end++ {
				if text[end] == '}' {
					depth--
				} else if text[end-1:end+1] == "${" {
					depth++
				}
			}
			start := expressionStart.FindStringSubmatch(text[i:end])
			found, i = append(found, expression{schema.Range{Start: i, End: end}, start[1], start[2] != ""}), end-1
		}
	}
	return found
}
