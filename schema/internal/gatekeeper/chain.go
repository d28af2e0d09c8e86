package gatekeeper

// A chain is a variable and the keys and indices that follow it, such as
// input.parameters.labels[_].key.
type chain struct {
	steps []step
	// next is the index of the token after it.
	next int
	// hidden means that its value goes on to code that may read any part of it.
	hidden bool
}

// A step is a name, or an index or key that is computed.
type step struct {
	token
	computed bool
}

// chains returns every chain that starts at one of the named variables.
func (b block) chains(ts tokens, roots map[string][]string) []chain {
	var found []chain
	closers := closingBrackets(ts)
	for i, t := range ts {
		if roots[t.text] == nil || ts.spell(i-1, ".") || ts.spell(i-2, ".", "?") {
			continue
		}
		c := chain{steps: []step{{token: t}}, next: i + 1, hidden: true}
		for c.extend(ts, closers, b.engine == regoEngine) {
		}
		switch {
		case ts.spell(i-4, "object", ".", "get", "(") && ts.spell(c.next, ","):
			c.steps = append(c.steps, literalKeys(ts, c.next+1)...)
		case ts.spell(i-2, "has", "(") && ts.spell(c.next, ")") && b.engine == celEngine,
			ts.spell(c.next, "=", "=", "null"), ts.spell(c.next, "!", "=", "null"):
			c.hidden = false
		}
		found = append(found, c)
	}
	return found
}

// extend adds the next step to c, if there is one. In Rego no space may come before it.
func (c *chain) extend(ts tokens, closers map[int]int, isRego bool) bool {
	open := c.next
	joined := func(i int) bool { return !isRego || ts.at(i).Start == ts.at(i-1).End }
	inner := open + 1
	if !isRego && ts.spell(inner, "?") { // optional selection
		inner++
	}
	closer, closed := closers[open]
	switch {
	case !joined(open):
		return false
	case ts.spell(open, ".") && ts.at(inner).isName() && joined(inner) && (isRego || !ts.spell(inner+1, "(")):
		c.steps, c.next = append(c.steps, step{token: ts[inner]}), inner+1
	case ts.spell(open, "[") && closed:
		key, isLiteral := ts.at(inner).content()
		c.steps, c.next = append(c.steps, step{key, !isLiteral || closer != inner+1}), closer+1
	default:
		return false
	}
	return true
}

// closingBrackets maps the index of each "[" to that of its "]".
func closingBrackets(ts tokens) map[int]int {
	closers := map[int]int{}
	var open []int
	for i, t := range ts {
		if t.text == "[" {
			open = append(open, i)
		} else if last := len(open) - 1; t.text == "]" && last >= 0 {
			closers[open[last]], open = i, open[:last]
		}
	}
	return closers
}

// literalKeys reads the second argument of object.get: a key, or a list of keys.
func literalKeys(ts tokens, i int) []step {
	if key, ok := ts.at(i).content(); ok && ts.spell(i+1, ",") {
		return []step{{token: key}}
	}
	var keys []step
	for separator := "["; ts.spell(i, separator); i, separator = i+2, "," {
		key, ok := ts.at(i + 1).content()
		if !ok {
			return nil
		}
		keys = append(keys, step{token: key})
	}
	if !ts.spell(i, "]", ",") {
		return nil
	}
	return keys
}
