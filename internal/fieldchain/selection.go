package fieldchain

import "github.com/crd-ls/crd-ls/schema"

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
