package kro

import (
	"strconv"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

const (
	opening = "${"
	none    = -1
)

// A scanned string knows where its expressions are. kro's scanner finds the
// same ones, but keeps their places to itself.
type scanned struct {
	text string
	// bodies are the expressions, without ${ and }.
	bodies []schema.Range
	// nested is the first ${ inside an expression, which kro refuses.
	nested int
	// unclosed is the first ${ with no end, which kro takes for plain text.
	unclosed int
}

func scan(text string) scanned {
	s := scanned{text: text, nested: none, unclosed: none}
	// Each unclosed ${ costs a pass over the rest of the text.
	for from, triesLeft := 0, 100; triesLeft > 0; {
		found := strings.Index(text[from:], opening)
		if found < 0 {
			break
		}
		start := from + found + len(opening)
		switch end := bodyEnd(text, start); {
		case end == len(text):
			if s.unclosed == none {
				s.unclosed = from + found
			}
			from = start
			triesLeft--
		case text[end] == '}':
			s.bodies = append(s.bodies, schema.Range{Start: start, End: end})
			from = end
		default:
			if s.nested == none {
				s.nested = end
			}
			from = end
		}
	}
	return s
}

// bodyEnd returns the place of the closing brace, of a nested ${, or the end
// of the text. Like kro, it knows double quotes only.
func bodyEnd(text string, start int) int {
	depth, quoted := 0, false
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == '}', strings.HasPrefix(text[i:], opening) && text[i-1] != '"':
			return i
		}
	}
	return len(text)
}

func (s scanned) slice(r schema.Range) string { return s.text[r.Start:r.End] }

// braced widens a body to its ${ and }.
func braced(body schema.Range) schema.Range {
	return schema.Range{Start: body.Start - len(opening), End: body.End + 1}
}

// standalone reports whether the string is one expression and nothing else, so
// that its value may have any type.
func (s scanned) standalone() bool {
	return len(s.bodies) == 1 && braced(s.bodies[0]) == schema.Range{End: len(s.text)}
}

// source is the CEL that kro compiles for the string: the sum of its parts.
func (s scanned) source() string {
	if s.standalone() {
		return s.slice(s.bodies[0])
	}
	var terms []string
	done := 0
	literal := func(end int) {
		if end > done {
			terms = append(terms, strconv.Quote(s.text[done:end]))
		}
	}
	for _, body := range s.bodies {
		literal(braced(body).Start)
		terms = append(terms, "("+s.slice(body)+")")
		done = braced(body).End
	}
	literal(len(s.text))
	return strings.Join(terms, " + ")
}
