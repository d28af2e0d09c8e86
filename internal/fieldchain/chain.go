package fieldchain

import "slices"

// A Chain is a value and the keys and indices that follow it.
type Chain struct {
	// Steps start with the variable. For any other value the first is Computed.
	Steps []Step
	// First is the index of its first token, and Next that of the token after it.
	First, Next int
	// Escapes means that its value goes on whole to code that may read any part of it.
	Escapes bool
	// Origin is nil for a variable from outside the text.
	Origin *Origin
}

// A Step is a name: .name or ["name"].
type Step struct {
	Token
	Bracketed bool
	// Computed means an index, or a key that is no plain string. The token then says nothing.
	Computed bool
}

// An Origin says where the text itself gets the value that a chain starts with.
type Origin struct {
	// Chain is nil if the value is not known.
	Chain *Chain
	Part  Part
}

// A Part is what is taken from the value of a chain.
type Part int

const (
	// Itself is the whole value.
	Itself Part = iota
	// ItemsOrKeys are some of the items of a list, or of the keys of a map.
	ItemsOrKeys
	// Element is an item of a list, or a value of a map.
	Element
	// ItemOrKey is an item of a list, or a key of a map.
	ItemOrKey
)

// AllChains returns every chain, each after the one that it comes from. If the text
// is one value and nothing else, whole is the chain that gives it.
func (l Language) AllChains(ts Tokens) (chains []*Chain, whole *Chain) {
	r := &reader{Language: l, Tokens: ts}
	whole = r.operand(nil)
	for r.next < len(ts) {
		whole = nil
		r.group(nil)
	}
	return r.chains, whole
}

// Chains returns the chains that start at one of the named variables.
func (l Language) Chains(ts Tokens, variables ...string) (chains []Chain) {
	all, _ := l.AllChains(ts)
	for _, c := range all {
		if c.Origin == nil && slices.Contains(variables, c.Steps[0].Text) {
			chains = append(chains, *c)
		}
	}
	return chains
}
