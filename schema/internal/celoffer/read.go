package celoffer

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/decls"

	"github.com/crd-ls/crd-ls/internal/fieldchain"
	"github.com/crd-ls/crd-ls/schema"
)

// maxNesting is the depth of brackets at which CEL's parser gives up too.
const maxNesting = 250

type scope = map[string]Variable

// A site is a name, and what decides which names can stand there.
type site struct {
	name fieldchain.Token
	// variables is set for a name that follows no dot.
	variables scope
	// namespace is set for the name of a function, as "sets" is in sets.contains.
	namespace string
	// Otherwise it is a member of receiver. optional means that it follows ".?".
	receiver *schema.Field
	dot      int
	optional bool
}

// A reader follows the types through an expression, however broken it is.
type reader struct {
	*Environment
	functions map[string]*decls.FunctionDecl
	text      string
	rest      fieldchain.Tokens
	depth     int
	// last is the latest name that has been read.
	last site
}

func (e *Environment) newReader(text string, start int) *reader {
	return &reader{
		Environment: e, functions: e.callable(), text: text,
		rest: fieldchain.CEL.TokenizeRange(text, schema.Range{Start: start, End: len(text)}),
	}
}

func (r *reader) take() fieldchain.Token {
	t := r.rest.At(0)
	r.rest = r.rest[min(1, len(r.rest)):]
	return t
}

func (r *reader) sees(texts ...string) bool { return slices.Contains(texts, r.rest.At(0).Text) }

func (r *reader) skip(texts ...string) bool {
	found := r.sees(texts...)
	if found {
		r.take()
	}
	return found
}

// readAll goes on past brackets that close nothing.
func (r *reader) readAll() {
	for len(r.rest) > 0 {
		r.arguments(r.Variables)
	}
}

// arguments reads up to and including the bracket that closes the current one, and returns the last value.
func (r *reader) arguments(variables scope) *schema.Field {
	last := r.expression(variables)
	for r.skip(",") {
		last = r.expression(variables)
	}
	r.take()
	return last
}

// expression reads up to a comma or a closing bracket. A sum has the
// type of its first term, and a conditional that of its first branch.
func (r *reader) expression(variables scope) *schema.Field {
	if r.depth++; r.depth > maxNesting {
		r.rest = nil
	}
	defer func() { r.depth-- }()
	var result *schema.Field
	decides, settled, afterOperand := true, false, false
	for !r.sees("", ",", ")", "]", "}") {
		if r.seesOperand() {
			before, name := r.last, r.rest.At(0)
			if value := r.operand(variables); decides {
				result = value
			}
			if afterOperand && r.last.name == name { // only an operator can stand here
				r.last = before
			}
			decides, afterOperand = false, true
			continue
		}
		switch operator := r.take().Text; {
		case settled, operator == "+":
		case operator == ":":
			settled = true
		default:
			result, decides = nil, operator == "?"
		}
		afterOperand = false
	}
	return result
}

func (r *reader) seesOperand() bool {
	t := r.rest.At(0)
	return r.sees("(", "[", "{") || t.Text != "in" && (t.IsWord() || len(t.Text) > 1)
}

// operand reads a name, a literal or a bracket, and the fields, indices and methods that follow it.
func (r *reader) operand(variables scope) *schema.Field {
	var value *schema.Field
	switch t := r.take(); {
	case t.IsName():
		value = r.named(t, variables)
	case t.IsWord():
		value = primitive("integer")
	case t.Text == "(":
		value = r.arguments(variables)
	case t.Text == "[":
		value = listOf(r.arguments(variables))
	case t.Text == "{":
		r.arguments(variables)
		value = mapOf(nil)
	default:
		value = primitive("string")
	}
	for {
		switch {
		case r.sees("["):
			optional := r.isOptional(r.take())
			key, isKey := r.rest.At(0).Unquoted()
			r.arguments(variables)
			value = selected(value, optional, func(owner *schema.Field) *schema.Field {
				if isKey {
					return owner.Child(key.Text)
				}
				return element(owner)
			})
		case r.sees(".") && r.rest.At(1).IsName():
			dot, name := r.take(), r.take()
			optional := r.isOptional(dot)
			r.last = site{name: name, receiver: value, dot: dot.Start, optional: optional}
			if r.skip("(") {
				value = r.method(value, name.Text, variables)
			} else {
				value = selected(value, optional, func(owner *schema.Field) *schema.Field { return r.property(owner, name.Text) })
			}
		default:
			return value
		}
	}
}

// isOptional reports whether a dot or a bracket has the "?" that tokens leave out.
func (r *reader) isOptional(t fieldchain.Token) bool { return strings.HasPrefix(r.text[t.End:], "?") }

// named reads a variable, or the call of a function that is no method.
func (r *reader) named(t fieldchain.Token, variables scope) *schema.Field {
	r.last = site{name: t, variables: variables}
	name := t.Text
	v, isVariable := variables[name]
	if !isVariable && r.sees(".") && r.rest.At(1).IsName() && r.isNamespace(name) {
		r.take()
		r.last = site{name: r.take(), namespace: name}
		name += "." + r.last.name.Text
	}
	switch {
	case !r.skip("("):
		return v.Field
	case name == bind:
		return r.bound(variables)
	}
	r.arguments(variables)
	return r.result(r.globalOverloads(name), nil)
}

// bound reads the arguments of cel.bind: a name, its value, and the expression that uses it.
func (r *reader) bound(variables scope) *schema.Field {
	if names := r.declarations(1); len(names) == 1 {
		variables = declare(variables, names, r.expression(variables))
	}
	return r.arguments(variables)
}

// method reads the arguments of a method or a macro, and returns its value.
func (r *reader) method(receiver *schema.Field, name string, variables scope) *schema.Field {
	m, isMacro := macros[name]
	if !isMacro {
		r.arguments(variables)
		return r.result(r.methodOverloads(name, receiver), receiver)
	}
	key, item := primitive("string"), element(receiver)
	switch r.typeName(receiver) {
	case listType:
		key = primitive("integer")
	case unknown:
		key = nil
	}
	switch names := r.declarations(m.variables); {
	case len(names) == 2:
		variables = declare(variables, names, key, item)
	case r.typeName(receiver) == mapType: // the only variable of a loop over a map is the key
		item = key
		fallthrough
	default:
		variables = declare(variables, names, item)
	}
	return m.result(item, r.arguments(variables))
}

// declarations reads the new variables at the start of a macro's arguments. The first
// argument is one even before its comma is typed, so nothing is offered for it.
func (r *reader) declarations(limit int) []string {
	var names []string
	for len(names) < limit && r.rest.At(0).IsName() && (len(names) == 0 || r.rest.Match(1, ",")) {
		names = append(names, r.take().Text)
		r.skip(",")
	}
	return names
}

func declare(outer scope, names []string, values ...*schema.Field) scope {
	inner := scope{}
	maps.Copy(inner, outer)
	for i, name := range names {
		inner[name] = Variable{Field: values[i]}
	}
	return inner
}
