package fieldchain

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// A Chain is a variable and the keys and indices that follow it.
type Chain struct {
	// Steps start with the variable.
	Steps []Step
	// First is the index of the variable's token, and Next that of the token after the chain.
	First, Next int
}

// A Step is a name: .name or ["name"].
type Step struct {
	Token
	// Computed means an index, or a key that is no plain string. The token then says nothing.
	Computed bool
}

// Chains returns every chain that starts at one of the named variables.
func (l Language) Chains(ts Tokens, variables ...string) []Chain {
	var chains []Chain
	closers := closingBrackets(ts)
	for i, t := range ts {
		if !slices.Contains(variables, t.Text) || ts.Match(i-1, ".") {
			continue
		}
		c := Chain{Steps: []Step{{Token: t}}, First: i, Next: i + 1}
		for l.extend(&c, ts, closers) {
		}
		chains = append(chains, c)
	}
	return chains
}

// extend adds the next step to a chain, and reports whether there is one.
func (l Language) extend(c *Chain, ts Tokens, closers map[int]int) bool {
	// In Rego a space ends a chain.
	joined := func(i int) bool { return l == CEL || ts.At(i).Start == ts.At(i-1).End }
	open, inner := c.Next, c.Next+1
	isMethod := l == CEL && ts.Match(inner+1, "(")
	closer, closed := closers[open]
	switch {
	case !joined(open):
		return false
	case ts.Match(open, ".") && ts.At(inner).IsName() && joined(inner) && !isMethod:
		c.Steps, c.Next = append(c.Steps, Step{Token: ts[inner]}), inner+1
	case closed:
		key, isLiteral := ts.At(inner).Unquoted()
		c.Steps, c.Next = append(c.Steps, Step{key, !isLiteral || closer != inner+1}), closer+1
	default:
		return false
	}
	return true
}

// closingBrackets maps the index of each "[" to that of its "]".
func closingBrackets(ts Tokens) map[int]int {
	closers := map[int]int{}
	var open []int
	for i, t := range ts {
		if t.Text == "[" {
			open = append(open, i)
		} else if last := len(open) - 1; t.Text == "]" && last >= 0 {
			closers[open[last]], open = i, open[:last]
		}
	}
	return closers
}

// A Selection is a field name that is being typed after a dot.
type Selection struct {
	// Chain is what comes before the dot.
	Chain
	// Dot is the offset of the dot.
	Dot int
	// Name may be empty, and may reach past the cursor.
	Name schema.Range
}

// SelectionAt reports whether the cursor is on a field of a chain that starts at one of the named variables.
func (l Language) SelectionAt(text string, cursor int, variables ...string) (Selection, bool) {
	if cursor < 0 || cursor > len(text) {
		return Selection{}, false
	}
	name := WordAt(text, cursor)
	ts := l.Tokenize(text[:name.Start])
	dot := len(ts) - 1
	if gap := text[ts.At(dot).End:name.Start]; !ts.Match(dot, ".") || gap != "" && gap != "?" {
		return Selection{}, false
	}
	for _, c := range l.Chains(ts[:dot], variables...) {
		if c.Next == dot {
			return Selection{c, ts[dot].Start, name}, true
		}
	}
	return Selection{}, false
}
