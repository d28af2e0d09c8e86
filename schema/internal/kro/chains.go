package kro

import (
	"maps"
	"slices"

	"github.com/crd-ls/crd-ls/internal/fieldchain"
)

// A mention is one name in a chain such as schema.spec.ports[0].name.
type mention struct {
	fieldchain.Token
	binding
	// owner is what the name is a field of. It is nil for a variable.
	owner *binding
	// escapes means that an object or a list is used whole.
	escapes bool
}

// A chain is the value so far, and the last name that led to it.
type chain struct {
	binding
	last *mention
}

// loopVariables says how many variables each of CEL's macros can declare.
var loopVariables = map[string]int{
	"map": 1, "filter": 1, "sortBy": 1,
	"all": 2, "exists": 2, "exists_one": 2, "existsOne": 2, "transformList": 2, "transformMap": 2, "transformMapEntry": 2,
}

// maxNesting is the depth of brackets at which CEL's parser gives up too.
const maxNesting = 250

// A chainReader reads the chains of an expression, however broken it is.
type chainReader struct {
	*graph
	rest     fieldchain.Tokens
	depth    int
	mentions []*mention
}

// follow returns the names among the tokens. If they are one chain, it also
// returns its binding; iterated says that a variable will stand for its items,
// so that it does not escape.
func (g *graph) follow(tokens fieldchain.Tokens, variables scope, iterated bool) ([]*mention, binding) {
	f := &chainReader{graph: g, rest: tokens}
	whole := f.operand(variables)
	if len(f.rest) > 0 || !iterated {
		whole.escape()
	}
	for len(f.rest) > 0 {
		whole = chain{}
		f.group(variables)
	}
	return f.mentions, whole.binding
}

func (c chain) escape() {
	if c.last != nil && (c.field.Is("object") || c.field.Is("array")) {
		c.last.escapes = true
	}
}

func (f *chainReader) take() fieldchain.Token {
	if len(f.rest) == 0 {
		return fieldchain.Token{}
	}
	t := f.rest[0]
	f.rest = f.rest[1:]
	return t
}

// skip takes the next token if it is one of the given ones.
func (f *chainReader) skip(texts ...string) bool {
	found := len(f.rest) > 0 && slices.Contains(texts, f.rest[0].Text)
	if found {
		f.take()
	}
	return found
}

func (f *chainReader) mention(m mention) chain {
	f.mentions = append(f.mentions, &m)
	return chain{m.binding, &m}
}

// group reads up to and including the bracket that closes the current one.
func (f *chainReader) group(variables scope) {
	for len(f.rest) > 0 && !f.skip(")", "]", "}") {
		f.operand(variables).escape()
	}
}

// operand reads one token, and the fields, indices and methods that follow it.
func (f *chainReader) operand(variables scope) chain {
	if f.depth++; f.depth > maxNesting {
		f.rest = nil
	}
	defer func() { f.depth-- }()
	var c chain
	switch t := f.take(); {
	case t.Text == "in":
		return c
	case t.IsName() && f.skip("("):
		if (t.Text == "has" || t.Text == "size") && f.rest.At(0).IsName() {
			if argument := f.operand(variables); len(f.rest) > 0 && f.rest[0].Text != ")" {
				argument.escape()
			}
		}
		f.group(variables)
	case t.IsName():
		c = f.mention(mention{Token: t, binding: variables[t.Text]})
	case t.Text == "(" || t.Text == "[" || t.Text == "{":
		f.group(variables)
	case len(t.Text) <= 1: // an operator
		return c
	}
	for {
		if f.skip("[") {
			f.group(variables)
			c.binding = c.element()
			continue
		}
		if !f.rest.Match(0, ".") || !f.rest.At(1).IsName() {
			return c
		}
		f.take()
		if name := f.take(); f.skip("(") {
			c = f.method(c, name.Text, variables)
		} else {
			c = f.mention(mention{Token: name, binding: f.member(c.binding, name.Text), owner: new(c.binding)})
		}
	}
}

// method reads the arguments of a method of c, and returns its value.
func (f *chainReader) method(c chain, name string, variables scope) chain {
	switch {
	case loopVariables[name] > 0:
		names := f.declarations(loopVariables[name])
		variables = shadowed(variables, names)
		// The only variable of a loop over a map is the key.
		if len(names) == 2 || len(names) == 1 && c.field.Is("array") {
			variables[names[len(names)-1]] = c.element()
		}
	case name == "bind" || name == "optMap" || name == "optFlatMap":
		variables = shadowed(variables, f.declarations(1))
		c.escape()
	case name != "size" && name != "hasValue" && name != "value":
		c.escape()
	}
	f.group(variables)
	if name == "orValue" || name == "value" || c.field.Is("array") && (name == "filter" || name == "sortBy") {
		return c
	}
	return chain{}
}

// declarations reads the variables at the start of a macro's arguments.
func (f *chainReader) declarations(limit int) []string {
	var names []string
	for len(names) < limit && f.rest.At(0).IsName() && f.rest.Match(1, ",") {
		names = append(names, f.take().Text)
		f.take()
	}
	return names
}

func shadowed(variables scope, names []string) scope {
	inner := maps.Clone(variables)
	for _, name := range names {
		inner[name] = binding{}
	}
	return inner
}
